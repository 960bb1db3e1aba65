//! What is above a schema node, as far as the server's rules care.

use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};

/// What a node's ancestors mean for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    pub is_root: bool,
    /// In the `apiVersion`, `kind` or `metadata` of the root or of an embedded resource.
    pub in_metadata: bool,
    /// Below `additionalProperties`, where the server does not look at defaults.
    pub in_map: bool,
    /// If there can be no default here, what a message calls this part of the schema.
    pub no_defaults: Option<&'static str>,
}

impl Context {
    pub fn of_root() -> Self {
        Self {
            is_root: true,
            in_metadata: false,
            in_map: false,
            no_defaults: None,
        }
    }

    /// Whether `schema`, in this context, describes a resource.
    pub fn is_resource(self, schema: &Schema) -> bool {
        self.is_root || schema.is_embedded()
    }

    /// The context of a field of `parent`, which is in this one.
    pub fn of_field(self, parent: &Schema, name: &str) -> Self {
        let mut field = self.of_child();
        if self.is_resource(parent) && is_implicit(name) {
            field.in_metadata = true;
            if self.is_root {
                field.no_defaults = Some("the root's `apiVersion`, `kind` or `metadata`");
            }
        }
        field
    }

    /// The context of a map's values.
    pub fn of_values(self) -> Self {
        let mut values = self.of_child();
        values.in_map = true;
        if self.in_metadata && self.no_defaults.is_none() {
            values.no_defaults = Some("the values of a map in `metadata`");
        }
        values
    }

    /// What every child inherits, and all that a list's items do.
    pub fn of_child(self) -> Self {
        Self {
            is_root: false,
            ..self
        }
    }
}
