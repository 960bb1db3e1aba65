//! Where a schema node is, and what the nodes around it ask of its type.

use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::property_pointer;

use super::words;

/// The surroundings of one node.
pub struct Site<'a> {
    /// The node's pointer in its CRD.
    pub pointer: String,
    /// The kind, then each field on the way. One that holds a list or a map is in the singular.
    pub trail: Vec<String>,
    /// Whether it is a list's item, a map's value or a root.
    pub is_bare: bool,
    /// The server keeps unknown fields here, though the node doesn't say so.
    pub keeps_unknown: bool,
    /// Whether one of the rules around it may read it.
    pub is_read: bool,
    /// The fields by which the list around it tells its items apart.
    pub list_keys: &'a [String],
    /// The rules of the nodes around it.
    rules: Vec<&'a str>,
}

impl<'a> Site<'a> {
    /// That of a version's schema.
    pub fn root(version_pointer: &str, kind: &str) -> Self {
        Self {
            pointer: format!("{version_pointer}/schema/openAPIV3Schema"),
            trail: vec![kind.to_owned()],
            is_bare: true,
            keeps_unknown: false,
            is_read: false,
            list_keys: &[],
            rules: Vec::new(),
        }
    }

    /// That of a field of `object`, which is here.
    pub fn field(&self, object: &'a Schema, name: &str) -> Self {
        let mut site = self.inside(object, self.field_pointer(name));
        site.trail.push(name.to_owned());
        site.keeps_unknown = object.is_embedded() && name == "metadata";
        if let Some(cel_name) = crdsmith_cel::escape(name) {
            site.is_read = site.rules.iter().any(|rule| rule.contains(&cel_name));
        }
        site
    }

    /// That of the items of `list`, which is here.
    pub fn items(&self, list: &'a Schema) -> Self {
        let mut site = self.element(list, "items");
        site.keeps_unknown = self.keeps_unknown || list.preserves_unknown();
        site
    }

    /// That of the values of `map`, which is here.
    pub fn values(&self, map: &'a Schema) -> Self {
        self.element(map, "additionalProperties")
    }

    /// The pointer of a field of the object here.
    pub fn field_pointer(&self, name: &str) -> String {
        self.pointer.clone() + &property_pointer(name)
    }

    fn element(&self, container: &'a Schema, keyword: &str) -> Self {
        let mut site = self.inside(container, format!("{}/{keyword}", self.pointer));
        if !self.is_bare
            && let Some(name) = site.trail.last_mut()
        {
            *name = words::singular(name);
        }
        site.is_bare = true;
        site.is_read = self.is_read || !container.rules().is_empty();
        site.list_keys = container.list_map_keys();
        site
    }

    /// What every child of `parent` inherits.
    fn inside(&self, parent: &'a Schema, pointer: String) -> Self {
        let mut rules = self.rules.clone();
        rules.extend(parent.rules().iter().map(|rule| rule.rule.as_str()));
        Self {
            pointer,
            trail: self.trail.clone(),
            is_bare: false,
            keeps_unknown: false,
            is_read: false,
            list_keys: &[],
            rules,
        }
    }
}
