//! Which fields two revisions of an object have, and which a client must send.

use std::collections::{BTreeSet, HashMap};

use crdsmith_schema::openapi::{RESOURCE_FIELDS, Schema, SchemaExt, SchemaMut, or_empty};

use super::side::{Side, type_name};
use super::site::Site;

/// The names of the fields that only `new` has.
pub fn added<'a>(old: &Schema, new: &'a Schema, site: &Site) -> Vec<&'a str> {
    let names = new.fields().map(|(name, _)| name);
    let is_added = |name: &&str| old.field(name).is_none() && !site.supplies(old, name);
    names.filter(is_added).collect()
}

/// The fields that a client must send only now.
pub fn newly_required<'a>(old: &'a Schema, new: &'a Schema, site: &Site) -> Vec<&'a str> {
    let had_to_send: BTreeSet<_> = old.fields_to_send().collect();
    let to_send: BTreeSet<_> = new.fields_to_send().collect();
    let names = to_send.difference(&had_to_send).copied();
    names
        .filter(|name| !is_always_sent(old, name, site))
        .collect()
}

/// Of a resource's own fields, only an embedded one's `metadata` can be left out.
pub fn is_always_sent(object: &Schema, name: &str, site: &Site) -> bool {
    site.supplies(object, name) && (site.is_root() || name != "metadata")
}

/// Whether an `object` can have more fields than the `maxProperties` of `bounded`.
pub fn may_exceed(object: Side, bounded: &Schema, site: &Site) -> bool {
    let is_open = object.others().is_some() || site.supplies(object.schema, "kind");
    let named = object.schema.fields().count() as i64;
    bounded
        .max_properties
        .is_some_and(|max| is_open || named > max)
}

/// The fields that `object` has by being a resource, and doesn't declare.
pub fn undeclared(object: &Schema, site: &Site) -> Vec<(&'static str, Schema)> {
    let mut fields = Vec::new();
    for name in RESOURCE_FIELDS {
        if site.supplies(object, name) && object.field(name).is_none() {
            let type_name = if name == "metadata" {
                "object"
            } else {
                "string"
            };
            fields.push((name, Schema::of_type(type_name)));
        }
    }
    fields
}

/// The server keeps a resource's metadata whatever the schema says, so only new constraints on it
/// matter. This is the `old` metadata, taken to have had each field of the `new`, unconstrained.
pub fn implied_metadata(old: &Schema, new: &Schema) -> Schema {
    let mut implied = old.clone();
    let fields = implied.properties.get_or_insert_default();
    for (name, field) in new.fields() {
        fields.entry(name.to_owned()).or_insert_with(|| Schema {
            type_: field.type_.clone(),
            items: field.items.clone(),
            additional_properties: field.additional_properties.clone(),
            ..Schema::default()
        });
    }
    implied
}

/// Guesses which added field is a removed one under a new name.
pub struct Renames<'a> {
    added: HashMap<Outline<'a>, &'a str>,
}

impl<'a> Renames<'a> {
    pub fn new(object: &'a Schema, added: &[&'a str]) -> Self {
        let outline = |name| Outline::of(or_empty(object.field(name)));
        Self {
            added: added.iter().map(|name| (outline(name), *name)).collect(),
        }
    }

    /// An added field of the same shape as `removed`. Each is given once.
    pub fn guess(&mut self, removed: &'a Schema) -> Option<&'a str> {
        self.added.remove(&Outline::of(removed))
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Outline<'a> {
    type_name: &'a str,
    format: &'a str,
    item_type: &'a str,
    field_names: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(field: &'a Schema) -> Self {
        let items = or_empty(field.items());
        let fields = field.fields().chain(items.fields());
        Self {
            type_name: type_name(field),
            format: field.format_name(),
            item_type: items.type_name(),
            field_names: fields.map(|(name, _)| name).collect(),
        }
    }
}
