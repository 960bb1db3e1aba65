//! One schema node, old or new, as the comparison sees it.
//!
//! The server fills in defaults twice: those of the request's version on a write, and those of the
//! stored version on a read. So a side follows both schemas, which for most CRDs are the same.

use std::sync::LazyLock;

use crdsmith_schema::openapi::{Schema, SchemaExt, or_empty, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinitionVersion as Version;
use serde_json::Value;

/// The schema of a value that is kept but not described. It is known by its address.
static ANYTHING: LazyLock<Schema> = LazyLock::new(|| Schema {
    x_kubernetes_preserve_unknown_fields: Some(true),
    ..HOLLOW.clone()
});

/// The same under `additionalProperties: true`, where each object in the value loses its fields.
static HOLLOW: LazyLock<Schema> = LazyLock::new(|| Schema {
    nullable: Some(true),
    ..Schema::default()
});

/// A schema node, with what its parent adds.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// The node.
    pub schema: &'a Schema,
    /// The node at the same path in the version that objects are stored in.
    pub stored: &'a Schema,
    /// A list that keeps unknown fields passes that on to its items.
    keeps_unknown: bool,
    /// Its parent has it under `properties`. No other value is filled in when it is left out.
    is_named: bool,
}

impl<'a> Side<'a> {
    /// The root of `version`, whose objects are stored as `stored`.
    pub fn root(version: &'a Version, stored: &'a Version) -> Self {
        Self {
            stored: root_schema(stored),
            ..Self::new(root_schema(version))
        }
    }

    /// A node to which its parent adds nothing.
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            stored: schema,
            keeps_unknown: schema.preserves_unknown(),
            is_named: false,
        }
    }

    /// A node whose unknown fields are kept, whatever it says.
    pub fn open(schema: &'a Schema) -> Self {
        Self {
            keeps_unknown: true,
            ..Self::new(schema)
        }
    }

    fn part(schema: &'a Schema, stored: Option<&'a Schema>) -> Self {
        Self {
            stored: or_empty(stored),
            ..Self::new(schema)
        }
    }

    /// Whether it stands for a value that the CRD has no schema for.
    pub fn is_undescribed(self) -> bool {
        std::ptr::eq(self.schema, &*ANYTHING) || std::ptr::eq(self.schema, &*HOLLOW)
    }

    /// Whether each part that a value can have has a schema.
    pub fn is_described_throughout(self) -> bool {
        if self.is_undescribed() || self.schema.is_embedded() {
            return false;
        }
        let fields = self.schema.fields().map(|(_, field)| Self::new(field));
        let items = self.schema.items().map(|_| self.items());
        let others = self.others().filter(|_| items.is_none());
        let mut parts = fields.chain(items).chain(others);
        parts.all(Self::is_described_throughout)
    }

    /// What a write fills in, if the value is left out.
    pub fn default_on_write(self) -> Option<&'a Value> {
        self.schema.default_value().filter(|_| self.is_named)
    }

    /// What a read fills in, if the stored object lacks the value.
    pub fn default_on_read(self) -> Option<&'a Value> {
        self.stored.default_value().filter(|_| self.is_named)
    }

    /// A list's items.
    pub fn items(self) -> Self {
        let undescribed = if self.keeps_unknown {
            &ANYTHING
        } else {
            &HOLLOW
        };
        let schema = self.schema.items().unwrap_or(undescribed);
        let mut items = Self::part(schema, self.stored.items());
        items.keeps_unknown |= self.keeps_unknown;
        items
    }

    /// The fields that `properties` doesn't name, unless they are dropped or refused.
    pub fn others(self) -> Option<Self> {
        let schema = match self.schema.values() {
            Some(values) => values,
            None if self.schema.allows_other_fields() => &HOLLOW,
            None if self.keeps_unknown && !self.schema.forbids_other_fields() => &ANYTHING,
            None => return None,
        };
        Some(Self::part(schema, self.stored.values()))
    }

    /// The field of this name, declared or not, unless it is dropped.
    pub fn child(self, name: &str) -> Option<Self> {
        let Some(field) = self.schema.field(name) else {
            return self.others();
        };
        Some(Self {
            is_named: true,
            ..Self::part(field, self.stored.child(name))
        })
    }
}

/// A node's type in a sentence.
pub fn type_name(schema: &Schema) -> &str {
    if schema.is_int_or_string() {
        return "integer or string";
    }
    match schema.type_name() {
        "" => "any value",
        name => name,
    }
}
