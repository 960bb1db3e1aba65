//! One schema node, old or new, as the comparison sees it.

use std::sync::LazyLock;

use crdsmith_schema::openapi::{Schema, SchemaExt};

/// The schema of a value that is kept but not described. It is known by its address.
static ANYTHING: LazyLock<Schema> = LazyLock::new(|| Schema {
    x_kubernetes_preserve_unknown_fields: Some(true),
    ..Schema::default()
});

/// A schema node, with what its parent adds.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// The node.
    pub schema: &'a Schema,
    /// A list that keeps unknown fields passes that on to its items.
    keeps_unknown: bool,
}

impl<'a> Side<'a> {
    /// A node to which its parent adds nothing.
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            keeps_unknown: schema.preserves_unknown(),
        }
    }

    /// A node whose unknown fields are kept, whatever it says.
    pub fn open(schema: &'a Schema) -> Self {
        Self {
            schema,
            keeps_unknown: true,
        }
    }

    /// Whether it stands for a value that the CRD has no schema for.
    pub fn is_undescribed(self) -> bool {
        std::ptr::eq(self.schema, &*ANYTHING)
    }

    /// A list's items.
    pub fn items(self) -> Self {
        let mut items = Self::new(self.schema.items().unwrap_or(&ANYTHING));
        items.keeps_unknown |= self.keeps_unknown;
        items
    }

    /// The fields that `properties` doesn't name, unless they are dropped.
    pub fn others(self) -> Option<Self> {
        if let Some(values) = self.schema.values() {
            return Some(Self::new(values));
        }
        let is_open = self.keeps_unknown || self.schema.allows_other_fields();
        is_open.then(|| Self::new(&ANYTHING))
    }

    /// The field of this name, declared or not, unless it is dropped.
    pub fn child(self, name: &str) -> Option<Self> {
        match self.schema.child(name) {
            Some(child) => Some(Self::new(child)),
            None => self.others(),
        }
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
