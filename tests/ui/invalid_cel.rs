//! Rules that don't compile against the types.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", version = "v1")]
#[cr(rule(expr = "self.metadata.namespace != ''"))]
#[cr(rule(expr = "self.spec.min_size > 0"))]
#[cr(rule(expr = "self.spec.name == self.spec.minSize"))]
#[cr(rule(expr = "self.spec.maxSize > 0"))]
struct Backup {
    metadata: ObjectMeta,
    spec: Spec,
}

#[custom_resource]
struct Spec {
    name: String,
    min_size: i32,
    max_size: Option<i32>,
}

#[custom_resource]
struct Fields {
    #[cr(rule(expr = "self > 0"))]
    name: String,
    #[cr(rule(expr = "self > 0 and self < 5"))]
    min_size: i32,
    #[cr(rule(expr = "self > 0", optional_old_self, reason = "Forbidden"))]
    max_size: Option<i32>,
    #[cr(rule(expr = "size(self)"))]
    items: Vec<String>,
    #[cr(rule(expr = "self.matches('(')"))]
    unbalanced: String,
    #[cr(items(immutable))]
    unkeyed: Vec<String>,
    #[cr(rule(expr = "self != null"))]
    untyped: serde_json::Value,
}

fn main() {}
