//! Every link in this program.

use std::any::Any;
use std::collections::BTreeSet;

use crdsmith_schema::registry::{Entry, entries};
use crdsmith_schema::with::Side;

use super::roots::Link;

/// One for each root with `convert(hub = ..)`.
pub(crate) fn links() -> impl Iterator<Item = &'static Link> {
    entries().iter().filter_map(|entry| match entry {
        Entry::Link(link) => (*link as &dyn Any).downcast_ref(),
        _ => None,
    })
}

/// The names of the CRDs that have a spoke, sorted.
pub fn crd_names() -> Vec<String> {
    let names: BTreeSet<String> = links()
        .map(|link| link.root(Side::Hub).names.crd_name())
        .collect();
    names.into_iter().collect()
}
