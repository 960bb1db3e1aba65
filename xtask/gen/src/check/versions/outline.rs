//! One version's schema, as it is compared with another's.
//!
//! Two outlines have the nodes that go together at one JSON pointer. With no webhook, the versions'
//! own schemas do. Those of linked types are aligned first, and `names` then tells which node a
//! name on the wire means, for reading rules and list keys.

use std::collections::BTreeMap;

use crdsmith_convert::crd::{Names, Spelling};
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::property_pointer;

pub(super) const ITEMS: &str = "/items";
pub(super) const VALUES: &str = "/additionalProperties";

pub(super) struct Outline<'a> {
    pub version: &'a str,
    /// Every node, by its pointer from the root.
    pub nodes: BTreeMap<String, &'a Schema>,
    /// `None` for a version's own schema.
    pub names: Option<&'a Names>,
}

impl<'a> Outline<'a> {
    pub fn new(version: &'a str, root: &'a Schema, names: Option<&'a Names>) -> Self {
        let mut outline = Self {
            version,
            nodes: BTreeMap::new(),
            names,
        };
        outline.add(String::new(), root);
        outline
    }

    fn add(&mut self, pointer: String, node: &'a Schema) {
        for (name, field) in node.fields() {
            self.add(pointer.clone() + &property_pointer(name), field);
        }
        if let Some(items) = node.items() {
            self.add(pointer.clone() + ITEMS, items);
        }
        if let Some(values) = node.values() {
            self.add(pointer.clone() + VALUES, values);
        }
        self.nodes.insert(pointer, node);
    }

    /// The pointer of what the object at `object` has under a wire name.
    pub fn field(&self, object: &str, wire: &str) -> Option<String> {
        let node = self.nodes.get(object)?;
        for (name, _) in node.fields() {
            let pointer = format!("{object}{}", property_pointer(name));
            let found = match self.names.and_then(|names| names.spellings.get(&pointer)) {
                Some(spelling) => self.spelt(*spelling, &pointer, wire),
                None => (name == wire).then_some(pointer),
            };
            if found.is_some() {
                return found;
            }
        }
        let mut moved = self.names?.moved.get(object)?.iter();
        moved.find_map(|(spelling, pointer)| self.spelt(*spelling, pointer, wire))
    }

    /// What a wire name means, if it is that of the field at `pointer` or of one flattened from it.
    fn spelt(&self, spelling: Spelling, pointer: &str, wire: &str) -> Option<String> {
        match spelling {
            Spelling::Flattened => self.field(pointer, wire),
            Spelling::Key(key) => (key == wire).then(|| pointer.to_owned()),
        }
    }

    /// The pointer of the items of the list at `container`, or of the values of the map.
    pub fn element(&self, container: &str) -> Option<String> {
        let pointers = [ITEMS, VALUES].map(|step| format!("{container}{step}"));
        let mut candidates = pointers.into_iter();
        candidates.find(|pointer| self.nodes.contains_key(pointer))
    }

    /// Whether the value at `pointer` may be another in the other version, for all that we can tell.
    pub fn is_opaque(&self, pointer: &str) -> bool {
        self.names
            .is_some_and(|names| names.opaque.contains(pointer))
    }

    /// The marker that gave the rule at `pointer`.
    pub fn marker_of_rule(&self, pointer: &str) -> Key {
        let marker = self.names.and_then(|names| names.rule_markers.get(pointer));
        marker.copied().unwrap_or(Key::Rule)
    }

    /// Whether this is the name of a variant that the other version has no twin of.
    pub fn is_unmatched_variant(&self, text: &str) -> bool {
        self.names
            .is_some_and(|names| names.unmatched_variants.contains(text))
    }

    /// Whether the field at `pointer` is in every stored object that has its parent.
    pub fn always_has(&self, pointer: &str) -> bool {
        let Some((parent, name)) = pointer.rsplit_once("/properties/") else {
            return false;
        };
        let is_named = |required: &String| required == name;
        let parent = self.nodes.get(parent);
        parent.is_some_and(|parent| parent.required().iter().any(is_named))
    }
}
