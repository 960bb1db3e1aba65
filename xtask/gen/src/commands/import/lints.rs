//! Finds where a CRD's slips are, so that `allow(..)` goes there and nowhere else.

use std::collections::{BTreeSet, HashMap};

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;

use super::model::{Argument, Marker};

/// The slips of one CRD, by the pointer of the schema node or the version that each is in. The CRD's own are at `""`.
#[derive(Default)]
pub struct Lints(HashMap<String, BTreeSet<(String, Problem)>>);

impl Lints {
    pub fn add(&mut self, pointer: &str, problem: Problem) {
        let steps: Vec<_> = pointer.split('/').collect();
        let mut owner = match steps.as_slice() {
            ["", "spec", "versions", _, "schema", "openAPIV3Schema", ..] => 6,
            ["", "spec", "versions", _, ..] => 4,
            _ => 1,
        };
        while owner >= 6 {
            owner += match steps[owner..] {
                ["properties", _, ..] => 2,
                ["items" | "additionalProperties", ..] => 1,
                _ => break,
            };
        }
        let keyword = steps.get(owner).copied().unwrap_or_default();
        self.0
            .entry(steps[..owner].join("/"))
            .or_default()
            .insert((keyword.to_owned(), problem));
    }

    /// The `allow` for the slips at any of `pointers` whose keyword passes `is_here`.
    pub fn allow(&self, pointers: &[&str], is_here: impl Fn(&str) -> bool) -> Option<Marker> {
        let slips = pointers
            .iter()
            .filter_map(|pointer| self.0.get(*pointer))
            .flatten();
        let names: BTreeSet<_> = slips
            .filter(|(keyword, _)| is_here(keyword))
            .map(|(_, problem)| problem.name())
            .collect();
        (!names.is_empty()).then(|| Marker {
            key: Key::Allow,
            value: Argument::Names(names.into_iter().collect()),
        })
    }
}
