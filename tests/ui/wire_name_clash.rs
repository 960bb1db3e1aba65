//! Two things with one name on the wire.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", version = "v1")]
struct Backup {
    metadata: ObjectMeta,
    kind: String,
    allow_tls12: bool,
    allow_tls1_2: bool,
}

#[custom_resource]
struct Named {
    name: String,
}

#[custom_resource]
struct Spec {
    #[serde(flatten)]
    named: Named,
    name: String,
}

#[custom_resource]
#[serde(tag = "name")]
enum Tagged {
    Content(Named),
}

fn main() {}
