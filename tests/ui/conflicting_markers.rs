//! Markers that contradict each other, in one place or across types.

use crdsmith::custom_resource;

#[custom_resource(format = "ipv4", min_length = 7)]
struct Address(String);

#[custom_resource]
struct Spec {
    #[cr(required, optional)]
    a: String,
    #[cr(format = "ipv6")]
    b: Address,
    #[cr(max_length = 3)]
    c: Address,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    d: Vec<String>,
    #[cr(default = ["a"])]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    e: Vec<String>,
}

#[custom_resource]
pub struct DescribedTwice {
    #[cr(schema_as = String, schema_with = describe)]
    pub text: String,
}

fn main() {}
