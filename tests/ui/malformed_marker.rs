//! Values of the wrong form.

use crdsmith::custom_resource;

const NEGATIVE: i32 = -1;

#[custom_resource(skip_derive(Hash), exactly_one_of(firstName, g, g))]
struct Spec {
    #[cr(max_length = "5", min_length = -1, pattern)]
    first_name: Option<String>,
    #[cr(optional = true, default = 10Gi)]
    b: String,
    #[cr(min_items = 1 max_items = 2, list_type = "Set")]
    c: Vec<String>,
    #[cr(enum_values = [a, b], rule = "self != ''")]
    d: String,
    #[cr(allow(unknown_fromat, invalid_pattern))]
    e: String,
    #[cr(max_length = NEGATIVE)]
    f: String,
    g: Option<bool>,
}

fn main() {}
