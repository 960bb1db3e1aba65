//! Defaults, examples and enum values that break their own schema.

use crdsmith::custom_resource;

#[custom_resource]
#[serde(rename_all = "lowercase")]
enum Mode {
    Full,
}

#[custom_resource]
enum Other {
    Half,
}

#[custom_resource]
struct Retry {
    max_attempts: u8,
}

#[custom_resource]
struct Spec {
    #[cr(minimum = 1, default = 0)]
    a: i32,
    #[cr(default = "Full")]
    b: Mode,
    #[cr(default = Other::Half)]
    c: Mode,
    #[cr(default = {})]
    d: Retry,
    #[cr(default = [{"max_attempts": 1}])]
    e: Vec<Retry>,
    #[cr(example = {"maxAttempts": 256})]
    f: Retry,
    #[cr(enum_values = ["301"])]
    g: i32,
}

fn main() {}
