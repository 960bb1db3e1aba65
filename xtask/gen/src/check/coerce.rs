//! What the server does to an object before it judges it: pruning and defaulting.

use crdsmith_rules::{Arg, Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use serde_json::Value;

use super::metadata::{RESOURCE, is_implicit};
use super::{Finding, Findings};

/// Drops the fields that `schema` lacks, and the nulls that it neither allows nor has a default for. A whole object is a
/// `resource`. It returns an [`Problem::UnknownField`] for each field dropped as unknown.
pub fn prune(schema: &Schema, value: &mut Value, resource: bool) -> Vec<Finding> {
    let mut pruner = Pruner {
        metadata: true,
        out: Findings::default(),
    };
    pruner.value(Some(schema), value, resource, false, &Pointer::Root);
    pruner.out.into_vec()
}

/// The unknown fields of a default, whose embedded `metadata` may hold anything.
pub(super) fn unknown_in_default(schema: &Schema, value: &Value, resource: bool) -> Vec<Finding> {
    let mut pruner = Pruner {
        metadata: false,
        out: Findings::default(),
    };
    pruner.value(
        Some(schema),
        &mut value.clone(),
        resource,
        false,
        &Pointer::Root,
    );
    pruner.out.into_vec()
}

struct Pruner {
    metadata: bool,
    out: Findings,
}

impl Pruner {
    /// `keep` is set for the items of a list that preserves unknown fields.
    fn value(
        &mut self,
        schema: Option<&Schema>,
        value: &mut Value,
        resource: bool,
        keep: bool,
        at: &Pointer<'_>,
    ) {
        let keep = keep || schema.is_some_and(Schema::preserves_unknown);
        let resource = resource || schema.is_some_and(Schema::is_embedded);
        match value {
            _ if keep && schema.is_none() => {}
            Value::Array(items) => {
                for (i, item) in items.iter_mut().enumerate() {
                    self.value(
                        schema.and_then(Schema::items),
                        item,
                        false,
                        keep,
                        &at.index(i),
                    );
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
                if child.is_some()
                    || schema.is_some_and(|schema| schema.additional_properties.is_some())
                {
                    self.value(child, value, false, false, &at.key(name));
                    return !child.is_some_and(|child| {
                        is_unwanted_null(child, value) && child.default_value().is_none()
                    });
                }
                if !keep {
                    let nearest = schema.and_then(|schema| self.out.nearest_field(name, schema));
                    self.out.failure(
                        &at.key(name),
                        &verdict::no_such_field(
                            Problem::UnknownField,
                            Arg::Words("the schema"),
                            name,
                            nearest,
                        ),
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

/// Fills in the defaults of absent fields, and of nulls where the schema allows none. It returns false, and stops, if
/// they would make more values than an object can hold: lists of defaults inside defaults multiply.
pub fn apply_defaults(schema: &Schema, value: &mut Value) -> bool {
    apply_defaults_within(schema, value, super::MAX_STORED / 3)
}

/// Like [`apply_defaults`], with room for this many new values.
pub(super) fn apply_defaults_within(schema: &Schema, value: &mut Value, mut room: usize) -> bool {
    fill(schema, value, &mut room).is_some()
}

fn fill(schema: &Schema, value: &mut Value, room: &mut usize) -> Option<()> {
    let child = |schema: Option<&Schema>, value: &mut Value, room: &mut usize| {
        let Some(schema) = schema else {
            return Some(());
        };
        if let Some(default) = schema
            .default_value()
            .filter(|_| is_unwanted_null(schema, value))
        {
            *value = copy(default, room)?;
        }
        fill(schema, value, room)
    };
    match value {
        Value::Array(items) => items
            .iter_mut()
            .try_for_each(|item| child(schema.items(), item, room)),
        Value::Object(fields) => {
            for (name, default) in schema
                .fields()
                .filter_map(|(name, field)| Some((name, field.default_value()?)))
            {
                if !fields.contains_key(name) {
                    fields.insert(name.to_owned(), copy(default, room)?);
                }
            }
            fields
                .iter_mut()
                .try_for_each(|(name, value)| child(schema.child(name), value, room))
        }
        _ => Some(()),
    }
}

fn copy(value: &Value, room: &mut usize) -> Option<Value> {
    *room = room.checked_sub(1)?;
    match value {
        Value::Array(items) => items.iter().map(|item| copy(item, room)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| Some((name, copy(value, room)?)))
            .collect(),
        _ => Some(value.clone()),
    }
}
