//! An API as teams write them: enums, rules, defaults, a pod template and two versions.
//!
//! Both sides have the same types and constraints. Only ours converts between the versions.

use super::workspace::{Api, Side};

const OUR_KIND: &str = include_str!("ours.rs.in");
const PEERS_KIND: &str = include_str!("peer.rs.in");

/// Each kind is a module, with a group of its own.
pub fn api(side: Side, kinds: usize) -> Api {
    let kind = match side {
        Side::Ours => OUR_KIND,
        Side::Peer => PEERS_KIND,
    };
    let mut source = String::new();
    let mut crds = Vec::new();
    for index in 0..kinds {
        let name = format!("team{index}");
        let items = kind.replace("@TEAM@", &name);
        source += &format!("pub mod {name} {{\n{items}}}\n");
        crds.push(format!("api::{name}::crd()"));
    }
    Api { source, crds }
}
