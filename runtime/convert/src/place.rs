//! A place in one version whose value may be kept.

use std::fmt::Write;
use std::sync::OnceLock;

use serde_json::Value;

use crate::access::Access;
use crate::identity;
use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::shape::{Field, Item};
use crdsmith_schema::trace::Origin;
use crdsmith_schema::value;
use crdsmith_schema::with::Side;

/// The longest name that an annotation's key can have after its slash.
const MAX_NAME: usize = 63;

#[derive(Clone)]
pub(crate) enum Step {
    Field(&'static str),
    /// A flattened field, by its Rust name.
    Flat(&'static str, Access),
    /// A variant's name, where that is not a key on the wire.
    Variant(&'static str),
    Items,
    Values,
}

/// The way from a root to a value.
#[derive(Clone, Default)]
pub(crate) struct Path {
    pub(crate) steps: Vec<Step>,
    /// The innermost field on it, with its type's item and the number of steps that lead to it. Its own schema is the
    /// one to check against: in the root's, a variant's constraints are mixed with the other variants'.
    pub(crate) field: Option<(&'static Item, &'static Field, usize)>,
}

impl Path {
    /// As users write it: `spec.rules[*].weight`.
    pub(crate) fn label(&self) -> String {
        let mut label = String::new();
        for step in &self.steps {
            match step {
                Step::Field(name) | Step::Flat(name, _) => _ = write!(label, ".{name}"),
                Step::Items | Step::Values => label.push_str("[*]"),
                Step::Variant(_) => {}
            }
        }
        label.trim_start_matches('.').to_owned()
    }

    fn schema(&self) -> Option<Schema> {
        let (item, field, depth) = self.field?;
        let own = Builder::default().field(item, field).schema;
        self.steps[depth..]
            .iter()
            .try_fold(&own, |schema, step| step.follow(schema))
            .cloned()
    }
}

pub(crate) struct Place {
    pub(crate) side: Side,
    pub(crate) path: Path,
    /// What follows the slash in the annotations that hold it.
    pub(crate) name: String,
    /// The spoke's marker or field that asks for it to be kept, if one does.
    pub(crate) origin: Option<Origin>,
    schema: OnceLock<Option<Box<Schema>>>,
}

impl Place {
    pub(crate) fn new(
        side: Side,
        version: &'static str,
        path: Path,
        origin: Option<Origin>,
    ) -> Self {
        let names: Vec<_> = std::iter::once(version)
            .chain(path.steps.iter().filter_map(Step::name))
            .collect();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let mut name = names.join(".");
        let fits = name.len() <= MAX_NAME && name.ends_with(|c: char| c.is_ascii_alphanumeric());
        if !fits || !names.iter().all(|name| name.chars().all(is_plain)) {
            let short: String = name
                .chars()
                .filter(|c| is_plain(*c) || *c == '.')
                .take(MAX_NAME - 17)
                .collect();
            name = format!("{short}-{}", identity::digest(&names.into(), false));
        }
        Self {
            side,
            path,
            name,
            origin,
            schema: OnceLock::new(),
        }
    }

    pub(crate) fn schema(&self) -> Option<&Schema> {
        self.schema
            .get_or_init(|| self.path.schema().map(Box::new))
            .as_deref()
    }

    /// Whether a kept value obeys the schema here.
    pub(crate) fn admits(&self, kept: &Value) -> bool {
        self.schema()
            .is_none_or(|schema| value::check(schema, kept).findings.is_empty())
    }
}

impl Step {
    pub(crate) fn follow<'a>(&self, schema: &'a Schema) -> Option<&'a Schema> {
        match self {
            Self::Field(name) => schema.child(name),
            Self::Items => schema.items(),
            Self::Values => schema.values(),
            Self::Flat(..) | Self::Variant(_) => Some(schema),
        }
    }

    fn name(&self) -> Option<&'static str> {
        match self {
            Self::Field(name) | Self::Flat(name, _) | Self::Variant(name) => Some(name),
            Self::Items | Self::Values => None,
        }
    }
}
