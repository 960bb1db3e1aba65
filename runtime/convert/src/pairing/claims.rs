//! Which of a spoke's fields and markers account for one of the hub's fields.
//!
//! They may stand in the struct that is paired with the hub's, or in any struct inside that, if they
//! say `within`.

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::{eq, rsplit_once};
use crdsmith_schema::shape::{Body, Field, Item, Shape, find};

use super::items::FieldLists;
use super::lookup::{HubOnly, as_struct, within};
use super::path::{Target, below};
use super::relation::{Relation, relation};
use super::role::{HubPaths, Role};

/// How many structs deep a `within` is looked for. Only a recursive type, which is an error, has more.
const DEPTH: usize = 16;

/// One of the hub's fields, as seen from the hub's struct of a pair.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    /// The path of the struct that has it. It is empty for that of the pair.
    pub(crate) parent: &'static str,
    pub(crate) name: &'static str,
}

impl Wanted {
    pub(crate) const fn at(path: &'static str) -> Self {
        let (parent, name) = match rsplit_once(path, b'.') {
            Some(parts) => parts,
            None => ("", path),
        };
        Self { parent, name }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Claim {
    None,
    /// Only fields inside it are accounted for. This is its path.
    Parts(&'static str),
    Whole,
}

impl Claim {
    /// Adds what a marker that names `path` says of the field.
    const fn or_by(self, path: &'static str, wanted: Wanted) -> Self {
        let Some(in_parent) = below(path, wanted.parent) else {
            return self;
        };
        match (below(in_parent, wanted.name), self) {
            (None, _) | (_, Self::Whole) => self,
            (Some(inside), _) if inside.is_empty() => Self::Whole,
            (Some(inside), _) => Self::Parts(path.split_at(path.len() - inside.len() - 1).0),
        }
    }

    const fn or_by_field(mut self, field: &'static Field, role: Role, wanted: Wanted) -> Self {
        let mut paths = HubPaths::of(field, role);
        while let Some(path) = paths.take_next() {
            self = self.or_by(path, wanted);
        }
        self
    }
}

impl FieldLists {
    pub(crate) const fn claim_on(self, wanted: Wanted) -> Claim {
        // Most fields have a counterpart beside them, and the search is slow in `const` code.
        if wanted.parent.is_empty() && self.spoke_field(wanted.name).is_some() {
            return Claim::Whole;
        }
        if !self.items.is_declared {
            return Claim::None;
        }
        let mut claim = Claim::None;
        let mut markers = self.markers;
        while let [marker, later @ ..] = markers {
            if matches!(marker.key, Key::HubOnly | Key::Elsewhere) {
                claim = claim.or_by(HubOnly::of(marker).name, wanted);
            }
            markers = later;
        }
        match claim {
            Claim::Whole => claim,
            _ => self.claim_by_fields(wanted, claim),
        }
    }

    /// Adds what the spoke's fields claim, however deep they are.
    pub(crate) const fn claim_by_fields(self, wanted: Wanted, claim: Claim) -> Claim {
        let hub = self.items.hub;
        Search { hub, wanted }.among(self.spoke, true, DEPTH, claim)
    }

    /// The first of the spoke's own fields that converts to the hub's field at this path.
    pub(crate) const fn spoke_field(self, hub_path: &str) -> Option<&'static Field> {
        if self.is_newtype {
            return self.spoke.first();
        }
        let mut candidates = self.spoke;
        while let [field, later @ ..] = candidates {
            if self.converts_to(field, hub_path) {
                return Some(field);
            }
            candidates = later;
        }
        None
    }

    const fn converts_to(self, field: &'static Field, hub_path: &str) -> bool {
        if field.markers.is_empty() && !eq(field.rust, hub_path) {
            return false;
        }
        let mut paths = HubPaths::of(field, self.role(field));
        while let Some(path) = paths.take_next() {
            if eq(path, hub_path) {
                return !self.moves_out(field);
            }
        }
        false
    }

    /// One of the spoke's fields that brings the hub's field at `path` along inside its own.
    pub(crate) const fn outer_claimant(self, path: &'static str) -> Option<&'static Field> {
        let mut candidates = self.spoke;
        while let [field, later @ ..] = candidates {
            let mut paths = HubPaths::of(field, self.role(field));
            while let Some(outer) = paths.take_next() {
                if let Some(inside) = below(path, outer)
                    && !inside.is_empty()
                    && !self.moves_out(field)
                    && self.brings(field, inside)
                {
                    return Some(field);
                }
            }
            candidates = later;
        }
        None
    }

    /// The fields of the two structs that a spoke's field and its counterpart hold, if fields can
    /// move into and out of those.
    pub(crate) const fn twins(self, spoke_field: &'static Field) -> Option<Self> {
        let Some(Target { field, .. }) = self.target(spoke_field) else {
            return None;
        };
        let markers = spoke_field.markers;
        if find(markers, Key::With).is_some() || find(markers, Key::Or).is_some() {
            return None;
        }
        match relation(spoke_field.content(), field.content()) {
            Relation::Items(items) if matches!(items.spoke.body, Body::Struct(_)) => {
                items.fields(0)
            }
            _ => None,
        }
    }

    const fn brings(self, field: &'static Field, inside: &'static str) -> bool {
        match self.twins(field) {
            Some(inner) => {
                inner.spoke_field(inside).is_some() || inner.outer_claimant(inside).is_some()
            }
            None => true,
        }
    }
}

#[derive(Clone, Copy)]
struct Search {
    hub: &'static Item,
    wanted: Wanted,
}

impl Search {
    /// `is_in_scope` tells whether a field with no `within` of its own speaks of the hub.
    const fn among(
        self,
        mut fields: &'static [Field],
        is_in_scope: bool,
        depth: usize,
        mut claim: Claim,
    ) -> Claim {
        while let [field, later @ ..] = fields {
            let role = Role::of(field);
            let speaks_of_hub = match within(field.markers) {
                Some(named) => self.is_hub(named),
                None => is_in_scope,
            };
            if speaks_of_hub {
                claim = claim.or_by_field(field, role, self.wanted);
            }
            if depth > 0
                && matches!(role, Role::Paired(_) | Role::Holder(_))
                && let Some(inner) = as_struct(field.content())
            {
                let is_in_scope =
                    matches!(within(inner.markers), Some(named) if self.is_hub(named));
                claim = self.among(inner.fields(0), is_in_scope, depth - 1, claim);
            }
            fields = later;
        }
        claim
    }

    const fn is_hub(self, named: &Shape) -> bool {
        matches!(named, Shape::Item(item) if item.is(self.hub))
    }
}
