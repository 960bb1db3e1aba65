//! The defaults that the server adds to a variant for the sake of another.
//!
//! Unless an enum is externally tagged, its variants share one schema, and the server fills in every
//! default that it finds there. Rust ignores those of other variants. Another version may have other
//! defaults, or none, and would refuse them.

use crdsmith_schema::build::{self, Builder};
use crdsmith_schema::openapi::{Schema, SchemaExt, SchemaMut};
use crdsmith_schema::shape::{Item, Payload, Ref, Shape, Tagging, Variant};
use crdsmith_schema::value::apply_defaults_within;
use serde_json::Value;

use super::layout::EnumLayout;
use crate::canonical::same;

/// One such default.
#[derive(Clone, PartialEq)]
pub(crate) struct Stray {
    /// From the enum's value to the object that gets it.
    way: Vec<Step>,
    key: String,
    default: Value,
}

#[derive(Clone, PartialEq)]
enum Step {
    Key(String),
    /// To each item of a list, or each value of a map.
    Each,
}

impl Stray {
    /// Those that each variant gets, for the enum of this shape.
    pub(crate) fn of_each_variant(shape: &'static Shape, layout: EnumLayout) -> Vec<Vec<Self>> {
        let mut each = vec![Vec::new(); layout.variants.len()];
        let Some(item) = shape.item().filter(|_| layout.tagging != Tagging::External) else {
            return each;
        };
        let shared = build::of(Ref::new(shape));
        for (variant, found) in layout.variants.iter().zip(&mut each) {
            let mut own = payload_schema(item, variant);
            if let Some(key) = layout.payload_key(variant) {
                let payload = std::mem::take(&mut own);
                own.set_field(key, payload);
            }
            collect(&shared, &own, &[], found);
        }
        each
    }

    /// Takes it out of the enum's `value`, wherever that still has the default.
    pub(crate) fn remove_from(&self, value: &mut Value) {
        self.remove_along(&self.way, value);
    }

    fn remove_along(&self, way: &[Step], value: &mut Value) {
        match (way, value) {
            ([], Value::Object(object)) => {
                object.retain(|key, found| *key != self.key || !same(found, &self.default));
            }
            ([Step::Key(key), later @ ..], Value::Object(object)) => {
                if let Some(inner) = object.get_mut(key) {
                    self.remove_along(later, inner);
                }
            }
            ([Step::Each, later @ ..], Value::Array(items)) => {
                for item in items {
                    self.remove_along(later, item);
                }
            }
            ([Step::Each, later @ ..], Value::Object(entries)) => {
                for entry in entries.values_mut() {
                    self.remove_along(later, entry);
                }
            }
            _ => {}
        }
    }
}

/// The fields that a variant has by itself.
fn payload_schema(item: &'static Item, variant: &'static Variant) -> Schema {
    let mut builder = Builder::default();
    if let Payload::Newtype(content) = variant.payload {
        return builder.field(item, content).schema;
    }
    let mut object = Schema::default();
    for field in variant.fields() {
        let mut schema = builder.field(item, field).schema;
        if !field.is_flattened() {
            object.set_field(field.wire, schema);
            continue;
        }
        if schema.preserves_unknown() || schema.values().is_some() {
            object.x_kubernetes_preserve_unknown_fields = Some(true);
        }
        for (name, inner) in schema.take_fields() {
            object.set_field(name, inner);
        }
    }
    object
}

/// Finds the defaults in `shared` of fields that `own` lacks. `way` leads to both.
fn collect(shared: &Schema, own: &Schema, way: &[Step], found: &mut Vec<Stray>) {
    let further = |step| [way, &[step]].concat();
    for (key, field) in shared.fields() {
        if let Some(own_field) = own.field(key) {
            collect(field, own_field, &further(Step::Key(key.to_owned())), found);
        } else if !own.preserves_unknown()
            && let Some(default) = field.default_value()
        {
            let mut default = default.clone();
            apply_defaults_within(field, &mut default, usize::MAX);
            found.push(Stray {
                way: way.to_vec(),
                key: key.to_owned(),
                default,
            });
        }
    }
    if let Some(shared_element) = shared.items().or(shared.values())
        && let Some(own_element) = own.items().or(own.values())
    {
        collect(shared_element, own_element, &further(Step::Each), found);
    }
}
