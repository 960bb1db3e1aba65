//! A type with neither a shape nor a JsonSchema.

use crdsmith::custom_resource;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Plain;

#[custom_resource]
struct Spec {
    plain: Plain,
}

fn main() {}
