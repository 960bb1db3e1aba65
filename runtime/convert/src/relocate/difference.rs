//! The parts in which one object differs from another.

use serde_json::Value;

use super::part::{ObjectPart, extended};

/// The smallest parts of `value` that `other` lacks, or has otherwise.
pub(super) fn differences(value: &Value, other: &Value) -> Vec<ObjectPart> {
    let mut found = Vec::new();
    collect(value, other, Vec::new(), &mut found);
    found
}

fn collect(value: &Value, other: &Value, path: Vec<String>, found: &mut Vec<ObjectPart>) {
    if value == other {
        return;
    }
    match (value, other) {
        (Value::Object(entries), Value::Object(_) | Value::Null) if !entries.is_empty() => {
            for (key, inner) in entries {
                collect(inner, &other[key], extended(&path, [key.as_str()]), found);
            }
        }
        (Value::Array(items), Value::Array(other_items)) => {
            for (index, item) in items.iter().enumerate() {
                if other_items.contains(item) {
                    continue;
                }
                // If the lengths differ, the item itself is new.
                let counterpart = if items.len() == other_items.len() {
                    &other_items[index]
                } else {
                    &Value::Null
                };
                let item_path = extended(&path, [index.to_string().as_str()]);
                collect(item, counterpart, item_path, found);
            }
        }
        _ => found.push(ObjectPart::whole(path)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn paths(value: Value, other: Value) -> Vec<String> {
        let parts = differences(&value, &other);
        parts.iter().map(|part| part.path.join(".")).collect()
    }

    #[test]
    fn a_missing_object_differs_in_each_of_its_leaves() {
        let value = json!({"a": 1, "b": {"c": 2, "d": {}}});
        assert_eq!(paths(value, json!({"a": 1, "z": 9})), ["b.c", "b.d"]);
    }

    #[test]
    fn an_item_is_compared_with_its_counterpart_only_in_a_list_as_long() {
        let items = json!([{"a": 1}, {"a": 2, "b": 3}]);
        assert_eq!(paths(items.clone(), json!([{"a": 1}, {"a": 2}])), ["1.b"]);
        assert_eq!(paths(items, json!([{"a": 1}])), ["1.a", "1.b"]);
    }
}
