//! A spoke and its hub, restated so that what goes together is at one JSON pointer in both.
//!
//! A finished schema has wire names, spreads flattened fields, and mixes an enum's variants. An
//! aligned one has a property for each field and variant that both versions have, named after the
//! hub's. No server ever sees it: it is for `gen-crds` to compare what the two versions allow.
//!
//! `aligner` goes down both shapes and keeps one side's constraints, and `fields` gives each field
//! its place. That side's `rules` are written anew from its markers, since the CEL that a marker gives
//! depends on the type around it.

mod aligner;
mod fields;
mod model;
mod rules;

use crdsmith_rules::markers::Key;
use crdsmith_schema::registry::Root;
use crdsmith_schema::with::SIDES;

use self::aligner::align;
pub use self::model::{Aligned, Names, Spelling};
use super::assemble::Built;
use super::links::link_of;
use super::origin::marker_of;

/// Each served spoke with its hub, if that is served too. The CRD's trace must not have failed.
pub fn aligned(built: &Built) -> Vec<[Aligned; 2]> {
    let is_served = |root: &Root| {
        let is_in_crd = built.roots.iter().any(|own| own.item().is(root.item()));
        is_in_crd && marker_of(root, Key::UnservedVersion).is_none()
    };
    let mut pairs = Vec::new();
    for link in built.roots.iter().filter_map(|root| link_of(root)) {
        if SIDES.iter().all(|side| is_served(link.root(*side))) {
            pairs.push(SIDES.map(|side| align(link, side)));
        }
    }
    pairs
}
