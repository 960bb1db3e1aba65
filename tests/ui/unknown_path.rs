//! Paths that lead nowhere, or to the wrong type.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", version = "v1", selectable_field = ".spec.items")]
#[cr(print_column(name = "A", path = ".spec.class_name"))]
#[cr(print_column(name = "B", path = ".spec.className", type = "integer"))]
#[cr(print_column(name = "C", path = ".spec.items[?(@.nam=='a')].name"))]
#[cr(subresource(scale(spec_path = ".spec.className", status_path = ".spec.size")))]
struct Backup {
    metadata: ObjectMeta,
    spec: Spec,
}

#[custom_resource(rule(expr = "true", field_path = ".spec.className"))]
struct Spec {
    class_name: String,
    items: Vec<Item>,
}

#[custom_resource]
struct Item {
    name: String,
}

fn main() {}
