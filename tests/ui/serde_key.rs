//! serde's keys that one schema can't follow.

use crdsmith::custom_resource;

#[custom_resource]
#[serde(rename_all = "camelcase")]
struct Spec {
    #[serde(skip_serializing)]
    a: String,
    #[serde(rename(serialize = "c"))]
    b: String,
    #[serde(alias = "old")]
    c: String,
    #[serde(flaten)]
    d: String,
}

fn main() {}
