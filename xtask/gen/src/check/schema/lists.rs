//! How server-side apply merges a value: list types, their keys, and map types.

use std::collections::HashMap;

use crdsmith_rules::facts::Facts;
use crdsmith_rules::markers::Key;
use crdsmith_rules::{Arg, Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

use crate::check::finding::Findings;

const MAP_TYPE: &str = Key::MapType.keyword();
const LIST_TYPE: &str = Key::ListType.keyword();
const LIST_MAP_KEYS: &str = Key::ListMapKey.keyword();

pub(super) fn check(schema: &Schema, pointer: &Pointer<'_>, findings: &mut Findings) {
    if let Some(map_type) = &schema.x_kubernetes_map_type {
        let verdict = verdict::map_type(map_type, schema.kind());
        findings.judge(&pointer.key(MAP_TYPE), verdict);
    }

    // An empty list type is a wrong one, and not the same as none.
    let list_type = schema.x_kubernetes_list_type.as_deref();
    if let Some(list_type) = list_type {
        let items = schema.items().map_or(Facts::UNKNOWN, Schema::facts);
        let fits_list = verdict::list_type(list_type, schema.kind());
        let fits_items = verdict::list_items(list_type, items);
        if !findings.judge(&pointer.key(LIST_TYPE), fits_list.and(fits_items)) {
            return;
        }
    }

    // Keys that are missing are the type's fault, and keys that are not wanted are their own.
    let keys = schema.list_map_keys();
    let keys_pointer = pointer.key(LIST_MAP_KEYS);
    let culprit = if keys.is_empty() {
        pointer.key(LIST_TYPE)
    } else {
        keys_pointer.index(0)
    };
    if findings.judge(&culprit, verdict::list_map_keys(list_type, keys.len()))
        && let Some(items) = schema.items()
    {
        check_keys(keys, items, pointer, findings);
    }
}

/// Holds each key of the list at `list` to the field that it names.
fn check_keys(keys: &[String], items: &Schema, list: &Pointer<'_>, findings: &mut Findings) {
    let keys_pointer = list.key(LIST_MAP_KEYS);
    let items_pointer = list.key("items");
    let properties = items_pointer.key("properties");
    let mut first_indexes = HashMap::new();
    for (index, key) in keys.iter().enumerate() {
        let pointer = keys_pointer.index(index);
        let first = *first_indexes.entry(key).or_insert(index);
        if first != index {
            let verdict = verdict::repeated_list_map_key(key);
            findings.judge_pair(&pointer, &keys_pointer.index(first), verdict);
        } else if let Some(field) = items.field(key) {
            let facts = Facts {
                required: items.required().contains(key),
                ..field.facts()
            };
            let verdict = verdict::list_map_key(key, facts);
            findings.judge_pair(&pointer, &properties.key(key), verdict);
        } else {
            let owner = Arg::Words("the list's items");
            let nearest = findings.nearest_field(key, items);
            let failure = verdict::no_such_field(Problem::InvalidListMapKey, owner, key, nearest);
            findings.failure(&pointer, &failure);
        }
    }
}
