//! A three-way merge: a kept value, with the edits that were made to what it showed as.

use std::collections::{HashMap, HashSet};

use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde_json::{Map, Value};

use crate::canonical::same;
use crate::kept::{identities, list_keys};

/// `base` is what `kept` would come back as with no edit, and `edited` what has come back.
pub(super) fn merge(kept: &Value, base: &Value, edited: &Value, schema: Option<&Schema>) -> Value {
    match (kept, base, edited) {
        _ if same(base, edited) => kept.clone(),
        (Value::Object(kept), Value::Object(_) | Value::Null, Value::Object(edited)) => {
            Value::Object(merge_keys(kept, base, edited, schema))
        }
        (Value::Array(kept), Value::Array(base), Value::Array(edited)) => {
            Value::Array(merge_items(kept, base, edited, schema))
        }
        _ => edited.clone(),
    }
}

fn merge_keys(
    kept: &Map<String, Value>,
    base: &Value,
    edited: &Map<String, Value>,
    schema: Option<&Schema>,
) -> Map<String, Value> {
    let mut merged = kept.clone();
    merged.retain(|key, _| base.get(key).is_none());
    for (key, value) in edited {
        let schema = schema.and_then(|schema| schema.child(key));
        let value = match kept.get(key) {
            Some(kept) => merge(kept, &base[key], value, schema),
            // The function has made it up, and the edit has left it so.
            None if base.get(key).is_some_and(|base| same(base, value)) => continue,
            None => value.clone(),
        };
        merged.insert(key.clone(), value);
    }
    merged
}

/// An item is known by its keys, or else by its content, so nothing is put on another.
fn merge_items(
    kept: &[Value],
    base: &[Value],
    edited: &[Value],
    schema: Option<&Schema>,
) -> Vec<Value> {
    let keys = list_keys(schema);
    let by_identity = |items| -> HashMap<Value, usize> {
        identities(items, &keys).into_iter().zip(0..).collect()
    };
    let (in_kept, in_base) = (by_identity(kept), by_identity(base));
    let is_aligned = keys.is_empty() && kept.len() == base.len();
    let merge_item = |(item, identity): (&Value, &Value)| {
        let base_index = in_base.get(identity);
        let kept_index = if is_aligned {
            base_index
        } else {
            in_kept.get(identity)
        };
        match kept_index.zip(base_index) {
            Some((&k, &b)) => merge(&kept[k], &base[b], item, schema.and_then(Schema::items)),
            None => item.clone(),
        }
    };
    let edited_identities = identities(edited, &keys);
    let mut merged: Vec<Value> = edited
        .iter()
        .zip(&edited_identities)
        .map(merge_item)
        .collect();
    if keys.is_empty() {
        return merged;
    }

    // Only by its keys can an item that the function leaves out be told from one that it changes.
    let in_edited: HashSet<&Value> = edited_identities.iter().collect();
    for (index, identity) in identities(kept, &keys).iter().enumerate() {
        if !in_base.contains_key(identity) && !in_edited.contains(identity) {
            merged.insert(index.min(merged.len()), kept[index].clone());
        }
    }
    merged
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_edit_left_alone_is_as_it_was_kept() {
        let kept = json!({"seconds": 90, "name": "a", "gone": 1, "unseen": true});
        let base = json!({"seconds": 60, "name": "a", "gone": 1});
        let edited = json!({"seconds": 60, "name": "b", "new": 2});
        let merged = json!({"seconds": 90, "name": "b", "new": 2, "unseen": true});
        assert_eq!(merge(&kept, &base, &edited, None), merged);
    }

    #[test]
    fn what_the_function_made_up_stays_out_until_it_is_edited() {
        let base = json!({"name": "a", "seconds": 0});
        let after = |edited| merge(&json!({"name": "a"}), &base, &edited, None);
        assert_eq!(
            after(json!({"name": "b", "seconds": 0})),
            json!({"name": "b"})
        );
        assert_eq!(after(json!({"name": "a", "seconds": 1}))["seconds"], 1);
    }

    #[test]
    fn a_keyed_item_that_the_function_hides_keeps_its_place() {
        let schema = json!({"items": {}, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]});
        let schema: Schema = serde_json::from_value(schema).unwrap();
        let kept = json!([{"id": "a"}, {"id": "hidden"}, {"id": "c", "x": 1}]);
        let base = json!([{"id": "a"}, {"id": "c"}]);
        let edited = json!([{"id": "a"}, {"id": "c", "y": 2}]);
        let merged = json!([{"id": "a"}, {"id": "hidden"}, {"id": "c", "x": 1, "y": 2}]);
        assert_eq!(merge(&kept, &base, &edited, Some(&schema)), merged);
    }

    #[test]
    fn an_item_with_no_keys_keeps_its_parts_until_it_is_edited() {
        let kept = json!([{"a": 1, "x": 1}, {"a": 2, "x": 2}]);
        let base = json!([{"a": 1}, {"a": 2}]);
        let edited = json!([{"a": 2}, {"a": 3}]);
        assert_eq!(
            merge(&kept, &base, &edited, None),
            json!([{"a": 2, "x": 2}, {"a": 3}])
        );
    }
}
