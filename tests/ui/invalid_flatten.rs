//! What can't be spread into an object.

use crdsmith::custom_resource;

#[custom_resource]
struct Spec {
    name: String,
    #[serde(flatten)]
    labels: std::collections::BTreeMap<String, String>,
    #[serde(flatten)]
    list: Vec<String>,
}

#[custom_resource(preserve_unknown_fields)]
struct Closed {
    name: String,
}

fn main() {}
