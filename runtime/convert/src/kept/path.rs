//! The way from a version's root to one of its parts, through types and not through values.

use crdsmith_rules::path::{Step as SchemaStep, To};
use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::{Schema, Sight, follow};
use crdsmith_schema::shape::{Field, Item};

use crate::wire::FieldKeys;

#[derive(Clone)]
pub(crate) enum Step {
    /// To a key of an object.
    Key(&'static str),
    /// To a flattened field, which has only a Rust name, and these keys.
    Flattened(&'static str, FieldKeys),
    /// To a variant whose name is not a key on the wire.
    Variant(&'static str),
    /// To something about the value that is kept apart from it, such as the order of a list.
    Aspect(&'static str),
    /// To each item of a list.
    Items,
    /// To each value of a map.
    Values,
}

impl Step {
    /// The step to a field that has these keys.
    pub(crate) fn to_field(field: &Field, keys: &FieldKeys) -> Self {
        match keys.key() {
            Some(key) => Self::Key(key),
            None => Self::Flattened(field.rust, keys.clone()),
        }
    }

    /// The key that it leads to, if it leads to one.
    pub(crate) fn key(&self) -> Option<&'static str> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }

    /// What it adds to an annotation's name.
    pub(super) fn name(&self) -> Option<&'static str> {
        match self {
            Self::Key(name)
            | Self::Flattened(name, _)
            | Self::Variant(name)
            | Self::Aspect(name) => Some(name),
            Self::Items | Self::Values => None,
        }
    }

    /// The same step through a schema, unless it stays in one node.
    fn in_schema(&self) -> Option<SchemaStep> {
        let to = match self {
            Self::Key(name) => To::Field((*name).to_owned()),
            Self::Items => To::Items,
            // Any key leads to a map's values.
            Self::Values => To::Field(String::new()),
            Self::Flattened(..) | Self::Variant(_) | Self::Aspect(_) => return None,
        };
        Some(SchemaStep { to, range: 0..0 })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Path {
    pub(crate) steps: Vec<Step>,
    pub(crate) innermost: Option<InnermostField>,
}

/// The last Rust field on a path. Its own schema is the one to check a kept value against: in the
/// root's, a variant's constraints are mixed with the other variants'.
#[derive(Clone, Copy)]
pub(crate) struct InnermostField {
    /// The type that has it.
    pub(crate) item: &'static Item,
    pub(crate) field: &'static Field,
    /// How many of the path's steps lead to it.
    depth: usize,
}

impl Path {
    /// Notes that the steps so far lead to this field of `item`.
    pub(crate) fn arrive_at(&mut self, item: &'static Item, field: &'static Field) {
        let depth = self.steps.len();
        self.innermost = Some(InnermostField { item, field, depth });
    }

    /// As users write it: `spec.rules[*].weight`.
    pub(crate) fn label(&self) -> String {
        let mut label = String::new();
        for step in &self.steps {
            match step {
                Step::Key(name) | Step::Flattened(name, _) => {
                    label.push('.');
                    label.push_str(name);
                }
                Step::Items | Step::Values => label.push_str("[*]"),
                Step::Variant(_) | Step::Aspect(_) => {}
            }
        }
        label.trim_start_matches('.').to_owned()
    }

    /// The schema of what it leads to, if there is one.
    pub(crate) fn schema(&self) -> Option<Schema> {
        let InnermostField { item, field, depth } = self.innermost?;
        let field_schema = Builder::default().field(item, field).schema;
        let inside_field = &self.steps[depth..];
        let steps: Vec<_> = inside_field.iter().filter_map(Step::in_schema).collect();
        let reached = follow(&field_schema, &steps, Sight::Declared).ok()?;
        reached.cloned()
    }
}
