//! The types that the roots reach, and those of them that their place keeps foreign.

use std::collections::{BTreeMap, BTreeSet};

use syn::{Field, Type};

use super::declared::is_skipped;
use super::names::Target;
use super::plan::{Obstacle, Portable};
use super::sorts::Written;
use super::stand_in::StandIn;
use super::tree::{ModuleId, Tree, TypeId};

/// The types that are reached, in the order of the source.
#[derive(Default)]
pub struct Reach {
    /// Each, with those that it holds.
    holdings: BTreeMap<TypeId, BTreeSet<TypeId>>,
    keys: BTreeSet<TypeId>,
}

impl Reach {
    /// Adds the types in `ty`, which is written in `module`, and all that they hold.
    pub fn add_written(&mut self, tree: &Tree, module: ModuleId, ty: &Type) {
        for id in self.types_in(Written { tree, module, ty }) {
            self.add(tree, id);
        }
    }

    /// Adds a type, and all that it holds.
    pub fn add(&mut self, tree: &Tree, first: TypeId) {
        let mut waiting = vec![first];
        while let Some(id) = waiting.pop() {
            if !self.holdings.contains_key(&id) {
                let held = self.find_held(tree, id);
                waiting.extend(&held);
                self.holdings.insert(id, held);
            }
        }
    }

    pub fn types(&self) -> impl Iterator<Item = TypeId> {
        self.holdings.keys().copied()
    }

    pub fn held_by(&self, holder: TypeId) -> impl Iterator<Item = TypeId> {
        self.holdings[&holder].iter().copied()
    }

    /// As a shape, either would be a compile error. As a foreign type it builds, as it did.
    pub fn check_place(&self, tree: &Tree, id: TypeId) -> Portable<()> {
        let name = &tree.types[id].input.ident;
        if self.keys.contains(&id) {
            return Err(Obstacle::new(name, "it is the key of a map"));
        }
        if self.is_recursive(id) {
            return Err(Obstacle::new(name, "it contains itself"));
        }
        Ok(())
    }

    fn is_recursive(&self, id: TypeId) -> bool {
        let mut seen = BTreeSet::new();
        let mut waiting = Vec::from_iter(&self.holdings[&id]);
        while let Some(held) = waiting.pop() {
            if seen.insert(*held) {
                waiting.extend(&self.holdings[held]);
            }
        }
        seen.contains(&id)
    }

    /// What a stand-in or a function hides is not in the schema, and so is not held.
    fn find_held(&mut self, tree: &Tree, id: TypeId) -> BTreeSet<TypeId> {
        let declared = &tree.types[id];
        let of_field = |field: &&Field| match StandIn::of(&field.attrs) {
            Some(stand_in) => stand_in.ty,
            None => Some(field.ty.clone()),
        };
        let mut fields = declared.fields();
        fields.retain(|field| !is_skipped(&field.attrs));
        let types: Vec<Type> = match StandIn::of(&declared.input.attrs) {
            Some(whole) => Vec::from_iter(whole.ty),
            None => fields.iter().filter_map(of_field).collect(),
        };
        let module = declared.module;
        let mut held = BTreeSet::new();
        for ty in &types {
            let written = Written { tree, module, ty };
            held.extend(self.types_in(written));
            if written
                .with_all_parts()
                .iter()
                .any(|part| part.is_one_of("Self"))
            {
                held.insert(id);
            }
        }
        held
    }

    fn types_in(&mut self, written: Written<'_>) -> Vec<TypeId> {
        let parts = written.with_all_parts();
        let keys = parts.iter().filter_map(|part| part.key());
        self.keys
            .extend(keys.flat_map(Written::with_all_parts).filter_map(id_of));
        parts.into_iter().filter_map(id_of).collect()
    }
}

fn id_of(written: Written<'_>) -> Option<TypeId> {
    match written.target()? {
        Target::Type(id) => Some(id),
        _ => None,
    }
}
