//! What takes the place of a type's or a field's own schema.

use crdsmith_rules::markers::Key;
use proc_macro2::Span;
use syn::{Attribute, Type};

use super::entries::{ends_in, entries_in, find};
use crate::io::rust::marker::Marker;

/// The attributes that may name one. The last two are what an earlier run has left.
const ATTRIBUTES: [&str; 4] = ["schemars", "serde", "cr", "custom_resource"];
/// Their keys for it, in the order in which schemars heeds them.
const KEYS: [&str; 5] = ["schema_with", "schema_as", "with", "from", "try_from"];

/// A type or a function.
pub struct StandIn {
    /// A function has none.
    pub ty: Option<Type>,
    pub marker: Marker,
    pub span: Span,
}

impl StandIn {
    /// A root holds its fields whatever describes it, and so has none.
    pub fn of(attributes: &[Attribute]) -> Option<Self> {
        let mut entries = Vec::new();
        for name in ATTRIBUTES {
            let named = attributes.iter().filter(|it| ends_in(it.path(), name));
            entries.extend(named.flat_map(entries_in));
        }
        if find(&entries, Key::Root.name()).is_some() {
            return None;
        }
        let entry = KEYS.iter().find_map(|key| find(&entries, key))?;
        let code = entry.code()?;
        let (key, ty) = match entry.key.as_str() {
            "schema_with" => (Key::SchemaWith, None),
            _ => (Key::SchemaAs, Some(syn::parse_str(&code).ok()?)),
        };
        Some(Self {
            ty,
            marker: Marker::code(key, &code),
            span: entry.span,
        })
    }
}
