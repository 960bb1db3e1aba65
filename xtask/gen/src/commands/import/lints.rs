//! Finds where a CRD's slips are, so that `allow(..)` goes there and nowhere else.
//!
//! A finding's pointer is cut in two. The first part leads to its owner: a schema node, a version
//! or the CRD. The next step is the keyword at fault, which tells a struct's slips from its
//! field's.

use std::collections::{BTreeSet, HashMap};

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;

use crate::io::rust::marker::{Argument, Marker};

/// The slips of one CRD, by the pointer of their owner. The CRD's own are at `""`.
#[derive(Default)]
pub struct Lints(HashMap<String, Vec<Slip>>);

struct Slip {
    /// Empty if the slip is in the owner as a whole.
    keyword: String,
    problem: Problem,
}

impl Lints {
    /// Notes a slip at this pointer into the CRD.
    pub fn add(&mut self, pointer: &str, problem: Problem) {
        let steps: Vec<_> = pointer.split('/').collect();
        let below = below_owner(&steps);
        let owner = steps[..steps.len() - below.len()].join("/");
        let keyword = below.first().copied().unwrap_or_default().to_owned();
        let slips = self.0.entry(owner).or_default();
        slips.push(Slip { keyword, problem });
    }

    /// The `allow` for the slips of any of these owners.
    pub fn allow(&self, pointers: &[&str]) -> Option<Marker> {
        let owned = pointers.iter().filter_map(|pointer| self.0.get(*pointer));
        allow(owned.flatten())
    }

    /// The `allow` for those of one owner's slips whose keyword is `wanted`, and for all at or below
    /// the children that it states `verbatim`, which have no place for one of their own.
    pub fn allow_where(
        &self,
        pointer: &str,
        wanted: impl Fn(&str) -> bool,
        verbatim: &[&str],
    ) -> Option<Marker> {
        let own = self.0.get(pointer).into_iter().flatten();
        let mut slips: Vec<_> = own.filter(|slip| wanted(&slip.keyword)).collect();
        for keyword in verbatim {
            let child = format!("{pointer}/{keyword}");
            let is_below = |owner: &str| owner == child || owner.starts_with(&format!("{child}/"));
            let below = self.0.iter().filter(|(owner, _)| is_below(owner));
            slips.extend(below.flat_map(|(_, slips)| slips));
        }
        allow(slips.into_iter())
    }

    /// Whether this owner has that slip.
    pub fn has(&self, pointer: &str, problem: Problem) -> bool {
        let mut slips = self.0.get(pointer).into_iter().flatten();
        slips.any(|slip| slip.problem == problem)
    }

    /// The owners that have a slip which may hide another.
    pub fn linted(&self) -> Vec<String> {
        let is_lint = |slip: &Slip| slip.problem.level().stops();
        let linted = self.0.iter().filter(|(_, slips)| slips.iter().any(is_lint));
        linted.map(|(owner, _)| owner.clone()).collect()
    }
}

fn allow<'a>(slips: impl Iterator<Item = &'a Slip>) -> Option<Marker> {
    let names: BTreeSet<_> = slips.map(|slip| slip.problem.name()).collect();
    if names.is_empty() {
        return None;
    }
    Some(Marker {
        key: Key::Allow,
        value: Argument::Names(names.into_iter().collect()),
    })
}

/// The steps of a pointer that come after its owner. The first of `steps` is the empty one.
fn below_owner<'a>(steps: &'a [&'a str]) -> &'a [&'a str] {
    let ["", "spec", "versions", _, below_version @ ..] = steps else {
        return &steps[1..];
    };
    let Some(mut below_node) = below_version.strip_prefix(&["schema", "openAPIV3Schema"]) else {
        return below_version;
    };
    while let ["properties", _, below @ ..] | ["items" | "additionalProperties", below @ ..] =
        below_node
    {
        below_node = below;
    }
    below_node
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_belongs_to_the_deepest_node_version_or_crd() {
        let below = |pointer: &str| below_owner(&Vec::from_iter(pointer.split('/'))).join("/");
        let root = "/spec/versions/0/schema/openAPIV3Schema";
        assert_eq!(below(""), "");
        assert_eq!(below("/spec/names/kind"), "spec/names/kind");
        assert_eq!(below("/spec/versions/0/served"), "served");
        assert_eq!(below(&format!("{root}/properties/a/items")), "");
        assert_eq!(below(&format!("{root}/items/not/items")), "not/items");
    }
}
