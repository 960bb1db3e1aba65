//! List types, their keys, and map types.

use std::collections::HashMap;

use crdsmith_rules::facts::Facts;
use crdsmith_rules::{Arg, Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

use super::Findings;

pub(super) fn check(schema: &Schema, at: &Pointer<'_>, out: &mut Findings) {
    if let Some(map_type) = &schema.x_kubernetes_map_type {
        out.judge(
            &at.key("x-kubernetes-map-type"),
            verdict::map_type(map_type, schema.kind()),
        );
    }
    let (list_type, keys) = (
        schema.x_kubernetes_list_type.as_deref(),
        schema.list_map_keys(),
    );
    let (type_at, keys_at) = (
        at.key("x-kubernetes-list-type"),
        at.key("x-kubernetes-list-map-keys"),
    );
    if let Some(list_type) = list_type {
        let items = schema.items().map_or(Facts::UNKNOWN, Schema::facts);
        if !out.judge(
            &type_at,
            verdict::list_type(list_type, schema.kind()).and(verdict::list_items(list_type, items)),
        ) {
            return;
        }
    }
    let blame = if keys.is_empty() {
        type_at
    } else {
        keys_at.index(0)
    };
    if out.judge(&blame, verdict::list_map_keys(list_type, keys.len()))
        && let Some(items) = schema.items()
    {
        self::keys(
            keys,
            items,
            &keys_at,
            &at.key("items").key("properties"),
            out,
        );
    }
}

fn keys(
    keys: &[String],
    items: &Schema,
    list: &Pointer<'_>,
    fields: &Pointer<'_>,
    out: &mut Findings,
) {
    let mut seen = HashMap::new();
    for (i, key) in keys.iter().enumerate() {
        let (at, first) = (list.index(i), *seen.entry(key).or_insert(i));
        if first != i {
            out.judge_pair(&at, &list.index(first), verdict::repeated_list_map_key(key));
        } else if let Some(field) = items.field(key) {
            let facts = Facts {
                required: items.required().contains(key),
                ..field.facts()
            };
            out.judge_pair(&at, &fields.key(key), verdict::list_map_key(key, facts));
        } else {
            let nearest = out.nearest_field(key, items);
            out.failure(
                &at,
                &verdict::no_such_field(
                    Problem::InvalidListMapKey,
                    Arg::Words("the list's items"),
                    key,
                    nearest,
                ),
            );
        }
    }
}
