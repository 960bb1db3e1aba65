//! A schema under construction.

use crdsmith_rules::facts::Kind;

use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::property_pointer;
use crate::reading::Reading;
use crate::shape::integer::integer_bounds;
use crate::trace::{Fault, Trace};

/// The schema of one type or field, with what its holder needs to know to take it in.
#[derive(Clone, Default)]
pub struct Draft {
    /// The schema so far.
    pub schema: Schema,
    /// The Rust type is an `Option`. Only its holder knows whether `None` is absent or null.
    pub(super) is_option: bool,
    /// Where each part of the schema came from, and what went wrong.
    pub trace: Trace,
}

impl Draft {
    pub(super) fn of_type(name: &str) -> Self {
        Schema::of_type(name).into()
    }

    /// Any JSON value.
    pub(super) fn any() -> Self {
        let mut draft = Self::default();
        draft.schema.x_kubernetes_preserve_unknown_fields = Some(true);
        draft
    }

    /// Stands in for what could not be built.
    pub(super) fn failed(fault: Fault) -> Self {
        let mut draft = Self::any();
        draft.trace.fault(fault);
        draft
    }

    /// An integer of a type with this range.
    pub(super) fn integer(min: i128, max: i128) -> Self {
        let fits_32_bits = max <= i32::MAX.into();
        let format = if fits_32_bits { "int32" } else { "int64" };
        let bounds = integer_bounds(min, max);
        let mut draft = Self::of_type("integer");
        draft.schema.format = Some(format.to_owned());
        draft.schema.minimum = bounds.minimum;
        draft.schema.maximum = bounds.maximum;
        draft
    }

    /// For a value whose `None` can't be left out, and so is written as null.
    pub(super) fn admit_none(&mut self) {
        if !self.is_option {
            return;
        }
        self.schema.nullable = Some(true);
        // The server holds a null to `enum`, which it never fits, but not to what is under `allOf`.
        if let Some(members) = self.schema.enum_.take() {
            self.schema.constrain(Schema {
                enum_: Some(members),
                ..Schema::default()
            });
        }
    }

    pub(super) fn set_items(&mut self, mut items: Self) {
        items.admit_none();
        self.schema.set_items(items.schema);
        self.trace.nest("/items", items.trace);
    }

    /// Makes a list stand for an array, if there is a length.
    pub(super) fn fix_length(&mut self, len: Option<usize>) {
        let len = len.and_then(|len| len.try_into().ok());
        self.schema.min_items = len;
        self.schema.max_items = len;
    }

    /// Makes a list stand for a Rust set. Server-side apply fails on a `set` of anything but scalars,
    /// so any other is `atomic`.
    pub(super) fn make_set(&mut self) {
        let is_scalar = |items: &Schema| {
            let kind = items.value_kind();
            !items.is_nullable() && !kind.is_open() && !kind.is_object() && kind != Kind::Array
        };
        let has_scalars = self.schema.items().is_some_and(is_scalar);
        let list_type = if has_scalars { "set" } else { "atomic" };
        self.schema.x_kubernetes_list_type = Some(list_type.to_owned());
        self.schema.x_kubernetes_list_map_keys = None;
        self.trace.read_as("", Reading::Unordered);
    }

    pub(super) fn set_values(&mut self, mut values: Self) {
        values.admit_none();
        self.schema.set_values(values.schema);
        self.trace.nest("/additionalProperties", values.trace);
    }

    pub(super) fn set_field(&mut self, name: &str, field: Self) {
        self.schema.set_field(name, field.schema);
        self.trace.nest(&property_pointer(name), field.trace);
    }

    pub(super) fn set_required_field(&mut self, name: &str, field: Self) {
        self.set_field(name, field);
        self.schema.require(name);
    }
}

impl From<Schema> for Draft {
    fn from(schema: Schema) -> Self {
        Self {
            schema,
            is_option: false,
            trace: Trace::default(),
        }
    }
}
