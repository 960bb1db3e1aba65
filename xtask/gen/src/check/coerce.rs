//! What the server does to an object before it judges it: pruning and defaulting.

use crdsmith::__private::value::{Pointer, Schema, SchemaExt};
use crdsmith_rules::{Problem, text, verdict};
use serde_json::Value;

use super::metadata::{RESOURCE, is_implicit};
use super::{Finding, Findings};

/// Drops the fields that `schema` lacks, and the nulls that it neither allows nor has a default for. A whole object is a
/// `resource`. It returns an [`Problem::UnknownField`] for each field dropped as unknown.
pub fn prune(schema: &Schema, value: &mut Value, resource: bool) -> Vec<Finding> {
    let mut pruner = Pruner { metadata: true, out: Findings::default() };
    pruner.value(Some(schema), value, resource, false, &Pointer::Root);
    pruner.out.into_vec()
}

/// The unknown fields of a default, whose embedded `metadata` may hold anything.
pub(super) fn unknown_in_default(schema: &Schema, value: &Value, resource: bool) -> Vec<Finding> {
    let mut pruner = Pruner { metadata: false, out: Findings::default() };
    pruner.value(Some(schema), &mut value.clone(), resource, false, &Pointer::Root);
    pruner.out.into_vec()
}

struct Pruner {
    metadata: bool,
    out: Findings,
}

impl Pruner {
    /// `keep` is set for the items of a list that preserves unknown fields.
    fn value(&mut self, schema: Option<&Schema>, value: &mut Value, resource: bool, keep: bool, at: &Pointer<'_>) {
        let keep = keep || schema.is_some_and(Schema::preserves_unknown);
        let resource = resource || schema.is_some_and(Schema::is_embedded);
        match value {
            _ if keep && schema.is_none() => {}
            Value::Array(items) => {
                for (i, item) in items.iter_mut().enumerate() {
                    self.value(schema.and_then(Schema::items), item, false, keep, &at.index(i));
                }
            }
            Value::Object(fields) => fields.retain(|name, value| {
                let child = if resource && is_implicit(name) {
                    if !self.metadata {
                        return true;
                    }
                    RESOURCE.field(name)
                } else {
                    schema.and_then(|schema| schema.child(name))
                };
                if child.is_some() || schema.is_some_and(|schema| schema.additional_properties.is_some()) {
                    self.value(child, value, false, false, &at.key(name));
                    return !child
                        .is_some_and(|child| is_unwanted_null(child, value) && child.default_value().is_none());
                }
                if !keep {
                    let known = schema.into_iter().flat_map(|schema| schema.fields().map(|(name, _)| name));
                    let nearest = text::nearest_of(name, known);
                    self.out.failure(
                        &at.key(name),
                        &verdict::no_such_field(Problem::UnknownField, "the schema", name, nearest),
                    );
                }
                keep
            }),
            _ => {}
        }
    }
}

fn is_unwanted_null(schema: &Schema, value: &Value) -> bool {
    value.is_null() && schema.nullable != Some(true)
}

/// Fills in the defaults of absent fields, and of nulls where the schema allows none.
pub fn apply_defaults(schema: &Schema, value: &mut Value) {
    let child = |schema: Option<&Schema>, value: &mut Value| {
        let Some(schema) = schema else { return };
        if let Some(default) = schema.default_value().filter(|_| is_unwanted_null(schema, value)) {
            value.clone_from(default);
        }
        apply_defaults(schema, value);
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| child(schema.items(), item)),
        Value::Object(fields) => {
            for (name, default) in schema.fields().filter_map(|(name, field)| Some((name, field.default_value()?))) {
                fields.entry(name).or_insert_with(|| default.clone());
            }
            fields.iter_mut().for_each(|(name, value)| child(schema.child(name), value));
        }
        _ => {}
    }
}
