//! The items that a list of type `set` or `map` has twice.
//!
//! The server looks for these in a pass of its own, which an update ratchets as a whole: once the
//! stored object has one anywhere, the new one may have any.

use std::collections::HashMap;

use crdsmith_rules::{Finding, Problem};
use serde_json::{Map, Value};

use super::json::canonical;
use super::wording::show;
use crate::openapi::{Schema, SchemaExt};
use crate::pointer::{InJson, Pointer};

/// A finding for each item of one list whose identity an earlier one has.
pub(super) fn in_list(
    schema: &Schema,
    items: &[Value],
    pointer: &Pointer<'_>,
) -> Vec<Finding<InJson>> {
    let is_keyed = match schema.list_type() {
        "set" => false,
        "map" => true,
        _ => return Vec::new(),
    };
    let mut findings = Vec::new();
    let mut first_indexes = HashMap::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let identity = if is_keyed {
            keys_of(item, schema.list_map_keys())
        } else {
            Some(canonical(item))
        };
        let Some(identity) = identity else {
            continue;
        };
        let first = *first_indexes.entry(identity.to_string()).or_insert(index);
        if first != index {
            let label = if is_keyed { "the key " } else { "" };
            let shown = show(&identity);
            let message = format!("{label}{shown} is already in the list, at index {first}");
            let place = &pointer.index(index);
            findings.push(Finding::new(Problem::InvalidValue, place, message, ""));
        }
    }
    findings
}

/// The keys that an item has, as an object. One with none at all is reported for lacking them.
fn keys_of(item: &Value, keys: &[String]) -> Option<Value> {
    let mut identity = Map::new();
    for key in keys {
        if let Some(value) = item.get(key) {
            identity.insert(key.clone(), canonical(value));
        }
    }
    (!identity.is_empty()).then_some(Value::Object(identity))
}

/// The repeats in all the lists of `value`, unless `old` has a list that the server faults too.
pub(super) fn in_update(schema: &Schema, value: &Value, old: &Value) -> Vec<Finding<InJson>> {
    let mut was_faulty = false;
    for_each_list(schema, old, &Pointer::Root, &mut |list, items, pointer| {
        was_faulty |= has_keyless_items(list, items) || !in_list(list, items, pointer).is_empty();
    });
    let mut findings = Vec::new();
    if !was_faulty {
        for_each_list(
            schema,
            value,
            &Pointer::Root,
            &mut |list, items, pointer| {
                findings.extend(in_list(list, items, pointer));
            },
        );
    }
    findings
}

/// Whether a list of type `map` has an item that can't have keys, or two that have none.
fn has_keyless_items(schema: &Schema, items: &[Value]) -> bool {
    if schema.list_type() != "map" {
        return false;
    }
    let is_no_object = |item: &Value| !item.is_object() && !item.is_null();
    let has_no_key = |item: &&Value| keys_of(item, schema.list_map_keys()).is_none();
    items.iter().any(is_no_object) || items.iter().filter(has_no_key).count() > 1
}

fn for_each_list(
    schema: &Schema,
    value: &Value,
    pointer: &Pointer<'_>,
    visit: &mut impl FnMut(&Schema, &[Value], &Pointer<'_>),
) {
    if let Value::Array(items) = value
        && let Some(item_schema) = schema.items()
    {
        visit(schema, items, pointer);
        for (index, item) in items.iter().enumerate() {
            for_each_list(item_schema, item, &pointer.index(index), visit);
        }
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        if let Some(child) = schema.child(name) {
            for_each_list(child, field, &pointer.key(name), visit);
        }
    }
}
