//! Constraints that fit another type, or no value.

use crdsmith::custom_resource;

#[custom_resource]
struct Port(u16);

#[custom_resource]
struct Spec {
    #[cr(max_length = 5)]
    a: Port,
    #[cr(maximum = 70000)]
    b: Port,
    #[cr(minimum = 10, maximum = 1)]
    c: i32,
    #[cr(exclusive_minimum)]
    d: i32,
    #[cr(format = "ip-v4-address")]
    e: String,
    #[cr(pattern = "^(?!kube-)")]
    f: String,
    #[cr(type = "string")]
    g: i32,
    #[cr(nullable)]
    h: String,
}

#[custom_resource(exactly_one_of(a, b))]
struct Choice {
    a: String,
    b: Option<String>,
}

fn main() {}
