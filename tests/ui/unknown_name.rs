//! A name that is not in scope is one error. rustc reports none beside an error of a macro's.

use crdsmith::custom_resource;

#[custom_resource]
struct UnknownType {
    ports: Vec<Nowhere>,
}

#[custom_resource]
struct UnknownFunction {
    #[serde(default = "nowhere")]
    size: i32,
}

#[custom_resource]
struct UnknownConst {
    #[cr(maximum = 2 * NOWHERE)]
    size: i32,
}

fn main() {}
