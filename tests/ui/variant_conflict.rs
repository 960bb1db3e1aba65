//! Variants that can't share one schema.

use crdsmith::custom_resource;

#[custom_resource]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    A(String),
    B(bool),
}

#[custom_resource]
enum Mixed {
    All,
    Named(Vec<String>),
}

#[custom_resource]
#[serde(tag = "type")]
enum Internal {
    Tcp { port: i32 },
    Http { port: String },
    Text(String),
}

#[custom_resource]
#[serde(untagged)]
enum Shadowed {
    Host { host: String },
    Both { host: String, port: i32 },
}

fn main() {}
