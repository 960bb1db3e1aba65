//! Every link in this program. The linker makes the list, so it can't go stale.

use std::collections::BTreeSet;

use crdsmith_schema::with::Side;

use super::roots::Link;

/// One for each root with `convert(hub = ..)`.
#[linkme::distributed_slice]
pub static CRDSMITH_LINKS: [&'static Link];

/// The names of the CRDs that have a spoke, sorted.
pub fn crd_names() -> Vec<String> {
    let names: BTreeSet<String> = CRDSMITH_LINKS
        .iter()
        .map(|link| link.root(Side::Hub).names.crd_name())
        .collect();
    names.into_iter().collect()
}
