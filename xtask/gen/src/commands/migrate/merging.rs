//! What a schema says of how server-side apply merges a value.

use std::sync::LazyLock;

use crdsmith_schema::openapi::{Schema, SchemaExt, or_empty};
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
    /// It is empty where the CRD says nothing.
    schema: &'a Schema,
    /// It is an object or an embedded one, and so has `metadata`.
    is_resource: bool,
}

impl<'a> Merging<'a> {
    pub(super) fn of_root(schema: &'a Schema) -> Self {
        Self {
            schema,
            is_resource: true,
        }
    }

    /// That of the value under a key, or at a list's index.
    pub(super) fn child(self, step: &str) -> Self {
        let schema = if self.is_resource && step == "metadata" {
            &*METADATA
        } else {
            or_empty(self.schema.items().or_else(|| self.schema.child(step)))
        };
        Self {
            schema,
            is_resource: schema.is_embedded(),
        }
    }

    /// The keys of a keyed list. Anything else has none.
    pub(super) fn list_keys(self) -> &'a [String] {
        self.schema.list_map_keys()
    }

    /// Whether it is owned and replaced as one. With no schema for it, a list is and an object
    /// is not.
    pub(super) fn is_atomic(self, value: &Value) -> bool {
        match value {
            Value::Array(_) => !matches!(self.schema.list_type(), "set" | "map"),
            Value::Object(_) => self.schema.is_atomic_map(),
            _ => true,
        }
    }
}
