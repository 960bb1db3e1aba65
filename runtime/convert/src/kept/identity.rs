//! How a list item is known again after the list was edited. Annotations store this, so it can
//! never change.

use std::collections::HashMap;

use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde_json::{Map, Value, json};

use crate::canonical::{digest, digest_without_zeros};

/// The wire names that lead from an item to one of its keys. There are several only for a key that
/// is borrowed from a version which flattens what holds it.
pub(crate) type KeyPath<'a> = Vec<&'a str>;

/// The keys of a list with this schema.
pub(crate) fn list_keys(list: Option<&Schema>) -> Vec<KeyPath<'_>> {
    let keys = list.map(Schema::list_map_keys).unwrap_or_default();
    keys.iter().map(|key| vec![key.as_str()]).collect()
}

/// One identity for each item, all different. Each is the first of these that no other item shares:
///
/// 1. its keys;
/// 2. its content without zero values, which typed clients add and drop;
/// 3. its exact content, with its rank among its twins and their number. When a twin goes there is
///    no telling which, and then none of them is known again.
pub(crate) fn identities(items: &[Value], keys: &[KeyPath<'_>]) -> Vec<Value> {
    // Null stands for an item that has none yet.
    let mut identities = vec![Value::Null; items.len()];
    if !keys.is_empty() {
        assign_unique(items, &mut identities, |item| by_keys(item, keys));
    }
    assign_unique(items, &mut identities, by_likeness);
    for (exact, twins) in group_unassigned(items, &identities, |item| digest(item).into()) {
        for (nth, &index) in twins.iter().enumerate() {
            identities[index] = json!({ "exactly": exact, "nth": nth, "of": twins.len() });
        }
    }
    identities
}

fn by_keys(item: &Value, keys: &[KeyPath<'_>]) -> Value {
    let mut values = Map::new();
    for key in keys {
        let value = key.iter().fold(item, |object, name| &object[*name]);
        values.insert(key.join("."), value.clone());
    }
    json!({ "key": values })
}

fn by_likeness(item: &Value) -> Value {
    json!({ "like": digest_without_zeros(item) })
}

/// Gives each item that has no identity the one from `identify`, unless another would get it too.
fn assign_unique(items: &[Value], identities: &mut [Value], identify: impl Fn(&Value) -> Value) {
    for (identity, indexes) in group_unassigned(items, identities, identify) {
        if let [index] = indexes[..] {
            identities[index] = identity;
        }
    }
}

/// The indexes of the items that have no identity yet, by what `identify` makes of them.
fn group_unassigned(
    items: &[Value],
    identities: &[Value],
    identify: impl Fn(&Value) -> Value,
) -> HashMap<Value, Vec<usize>> {
    let mut groups: HashMap<Value, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        if identities[index].is_null() {
            groups.entry(identify(item)).or_default().push(index);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_gets_the_first_identity_that_is_its_alone() {
        let items = [
            json!({"name": "a", "port": 1}),
            json!({"name": "b", "port": 2, "tls": false}),
            json!({"name": "b"}),
            json!({"name": "b", "port": 0}),
            json!({"name": "b"}),
        ];
        let expected = [
            json!({"key": {"name": "a"}}),
            json!({"like": digest(&json!({"name": "b", "port": 2}))}),
            json!({"exactly": digest(&items[2]), "nth": 0, "of": 2}),
            json!({"exactly": digest(&items[3]), "nth": 0, "of": 1}),
            json!({"exactly": digest(&items[2]), "nth": 1, "of": 2}),
        ];
        assert_eq!(identities(&items, &[vec!["name"]]), expected);
    }
}
