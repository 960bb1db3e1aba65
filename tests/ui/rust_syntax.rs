//! What rustc can't parse is its error alone, even where the type is used.

use crdsmith::custom_resource;
use crdsmith::kube::ResourceExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", version = "v1")]
#[cr(short_name = "bk")]
struct Backup {
    metadata: ObjectMeta
    spec: Spec,
}

#[custom_resource]
struct Spec {
    #[cr(max_length = 63)]
    name: String
    #[serde(rename = "Size")]
    size: i32,
}

#[custom_resource]
enum Mode {
    Fast
    Slow,
}

#[custom_resource]
struct Keyword {
    #[cr(min_length = 1)]
    type: String,
}

#[crdsmith::kube_derive::custom_resource]
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
struct Unclosed {
    ports: Option<Vec<i32>,
    pub size: i32,
}

#[custom_resource]
struct Holder {
    spec: Spec,
    mode: Mode,
    keyword: Option<Keyword>,
    unclosed: Vec<Unclosed>,
}

// An unknown attribute keeps rustc from reporting unknown types, so it stands here.
struct NoAttribute {
    #[cr(minimum = 1)]
    size: i32,
}

fn name(holder: Holder) -> String {
    Backup::new("a", holder.spec).name_any()
}

fn main() {}
