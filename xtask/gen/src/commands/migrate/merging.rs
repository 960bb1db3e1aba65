//! What a schema says of how server-side apply merges a value.

use std::sync::LazyLock;

use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde_json::{Value, json};

/// The lists in `metadata`, of which a CRD's schema says nothing.
static METADATA: LazyLock<Schema> = LazyLock::new(|| {
    let schema = json!({ "properties": {
        "finalizers": { "type": "array", "x-kubernetes-list-type": "set" },
        "ownerReferences": {
            "type": "array",
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["uid"],
            "items": { "type": "object", "x-kubernetes-map-type": "atomic" },
        },
    } });
    serde_json::from_value(schema).expect("this is a schema")
});

/// How one value merges.
#[derive(Clone, Copy)]
pub(super) struct Merging<'a> {
    /// `None` where the schema says nothing.
    schema: Option<&'a Schema>,
    /// It is an object or an embedded one, and so has `metadata`.
    is_resource: bool,
}

impl<'a> Merging<'a> {
    pub(super) fn of_root(schema: &'a Schema) -> Self {
        Self {
            schema: Some(schema),
            is_resource: true,
        }
    }

    /// That of the value under a key, or at a list's index.
    pub(super) fn child(self, step: &str) -> Self {
        let schema = match self.schema {
            Some(_) if self.is_resource && step == "metadata" => Some(&*METADATA),
            Some(parent) => parent.items().or_else(|| parent.child(step)),
            None => None,
        };
        Self {
            schema,
            is_resource: schema.is_some_and(Schema::is_embedded),
        }
    }

    /// The keys of a keyed list. Anything else has none.
    pub(super) fn list_keys(self) -> &'a [String] {
        self.schema.map(Schema::list_map_keys).unwrap_or_default()
    }

    /// Whether it is owned and replaced as one. With no schema for it, a list is and an object
    /// is not.
    pub(super) fn is_atomic(self, value: &Value) -> bool {
        let facts = self.schema.map(Schema::facts);
        match value {
            Value::Array(_) => facts.is_none_or(|facts| facts.kind != Kind::Array || facts.atomic),
            Value::Object(_) => {
                facts.is_some_and(|facts| facts.kind != Kind::Array && facts.atomic)
            }
            _ => true,
        }
    }
}
