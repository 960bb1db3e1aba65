//! Finds the JSON merge patch between two values.
//!
//! Helpers write only what differs, so that fields which the Rust type lacks, or fills with
//! defaults, stay as stored.

use serde_json::{Map, Value};

/// The JSON merge patch that turns `old` into `new`, unless they are equal.
pub(super) fn diff(old: &Value, new: &Value) -> Option<Value> {
    if let Value::Object(old) = old
        && let Value::Object(new) = new
    {
        return diff_objects(old, new);
    }
    (old != new).then(|| new.clone())
}

fn diff_objects(old: &Map<String, Value>, new: &Map<String, Value>) -> Option<Value> {
    let mut patch = Map::new();
    for field in old.keys() {
        if !new.contains_key(field) {
            patch.insert(field.clone(), Value::Null);
        }
    }
    for (field, new_value) in new {
        let old_value = old.get(field).unwrap_or(&Value::Null);
        if let Some(change) = diff(old_value, new_value) {
            patch.insert(field.clone(), change);
        }
    }
    (!patch.is_empty()).then_some(Value::Object(patch))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_are_merged_and_lists_are_replaced() {
        let old = json!({ "same": 1, "gone": 2, "inner": { "a": 1, "b": 2 }, "list": [1, 2] });
        let new = json!({ "same": 1, "added": 3, "inner": { "a": 1, "b": 5 }, "list": [1] });
        let patch = json!({ "gone": null, "added": 3, "inner": { "b": 5 }, "list": [1] });
        assert_eq!(diff(&old, &new), Some(patch));
        assert_eq!(diff(&old, &old), None);
    }

    #[test]
    fn a_new_null_is_no_change_but_a_new_empty_object_is() {
        assert_eq!(diff(&json!({}), &json!({ "a": null })), None);
        let with_empty = json!({ "a": {} });
        assert_eq!(diff(&json!({}), &with_empty), Some(with_empty));
    }
}
