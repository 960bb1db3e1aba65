//! List types and keys that the server refuses.

use crdsmith::custom_resource;

#[custom_resource]
#[derive(Eq, PartialOrd, Ord)]
struct Mount {
    mount_path: String,
    alias: Option<String>,
}

#[custom_resource]
struct Spec {
    #[cr(list_type = "map", list_map_key = "alias")]
    a: Vec<Mount>,
    #[cr(list_type = "map", list_map_key = "mount_path")]
    b: Vec<Mount>,
    #[cr(list_type = "map")]
    c: Vec<Mount>,
    d: std::collections::BTreeSet<Mount>,
    #[cr(map_type = "atomic")]
    e: Vec<Mount>,
}

fn main() {}
