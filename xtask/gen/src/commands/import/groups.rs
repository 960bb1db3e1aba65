//! Sorts CRDs into their API groups, and builds the items of each.
//!
//! An item's home is the first version that uses it. The newest goes first, so that old versions
//! borrow its types and can be deleted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use kube::core::Version;

use super::build::{Builder, Items};
use super::examine::Source;
use super::model::Group;
use super::sharing;

/// The groups of `sources`, sorted by name, each with its kinds in order.
pub fn build(sources: &[Source], reuse_k8s_types: bool) -> Vec<Group> {
    let mut by_group = BTreeMap::<&str, BTreeMap<&str, &Source>>::new();
    for source in sources {
        let spec = &source.crd.spec;
        let by_kind = by_group.entry(&spec.group).or_default();
        by_kind.insert(&spec.names.kind, source);
    }
    let mut groups = Vec::new();
    for (name, by_kind) in by_group {
        let members: Vec<_> = by_kind.into_values().collect();
        groups.push(group(name, &members, reuse_k8s_types));
    }
    groups
}

fn group(name: &str, sources: &[&Source], reuse_k8s_types: bool) -> Group {
    let versions = newest_first(sources);
    let mut items = Items::default();
    for (version, version_name) in versions.iter().enumerate() {
        for source in sources {
            let mut builder = Builder {
                items: &mut items,
                version,
                lints: &source.lints,
                reuse_k8s_types,
            };
            let mut crd_versions = source.crd.spec.versions.iter();
            if let Some(index) = crd_versions.position(|other| other.name == *version_name) {
                builder.root(source.crd, index);
            }
        }
    }
    let mut group = Group {
        name: name.to_owned(),
        versions,
        items: items.list,
    };
    sharing::separate(&mut group);
    group
}

/// The name of every version that any of `sources` has.
fn newest_first(sources: &[&Source]) -> Vec<String> {
    let versions = sources.iter().flat_map(|source| &source.crd.spec.versions);
    let names: BTreeSet<_> = versions.map(|version| version.name.clone()).collect();
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| Reverse(Version::parse(name).priority()));
    names
}
