//! Markers where they would do nothing.

use crdsmith::custom_resource;

#[custom_resource(short_name = "a", optional)]
struct Spec {
    #[cr(storage_version, name(max_length = 3))]
    a: String,
    #[serde(skip)]
    #[cr(max_length = 3)]
    b: String,
    #[cr(items(max_length = 3))]
    c: std::collections::BTreeMap<String, String>,
    #[cr(values(schemaless, preserve_unknown_fields))]
    d: Vec<String>,
}

#[custom_resource(exactly_one_of(a, b))]
enum Mode {
    #[cr(default = "A")]
    A,
}

#[custom_resource]
fn function() {}

#[custom_resource]
pub struct OutsideTheDialect {
    #[cr(schema_default = u8::default)]
    pub count: u8,
}

fn main() {}
