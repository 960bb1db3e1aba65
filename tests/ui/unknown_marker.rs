//! Names that are not markers. Each is one error, and the types still work.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", version = "v1", shortName = "bk", deprecatedversion)]
#[cr(print_column(name = "A", JSONPath = ".spec.a"), subresource(stats))]
struct Backup {
    metadata: ObjectMeta,
    spec: Spec,
}

#[custom_resource]
struct Spec {
    #[cr(max_lenght = 5, MinLength = 1)]
    a: String,
    #[cr(+kubebuilder:validation:MaxItems=3, unique_items)]
    b: Vec<String>,
    #[schemars(length(min = 1))]
    c: String,
}

fn used(spec: Spec) -> String {
    serde_json::to_string(&Backup::new("a", spec.clone())).unwrap()
}

const _: fn(Spec) -> String = used;

fn main() {}
