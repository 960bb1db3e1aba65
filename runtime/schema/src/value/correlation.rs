//! Pairs each part of an updated value with the same part of the stored one, as the server does.
//!
//! Fields and a map's values pair by name, and the items of a list of type `map` by their keys. No
//! other item has an old self. The pairs give a rule its `oldSelf`, and decide what is *ratcheted*:
//! let through, though invalid, because the update leaves it as it was.

use std::collections::HashMap;

use serde_json::Value;

use super::json::canonical;
use crate::openapi::{Schema, SchemaExt};

/// The items of a stored list, by their keys.
#[derive(Debug)]
pub struct OldItems<'a> {
    keys: &'a [String],
    by_identity: HashMap<String, &'a Value>,
}

impl<'a> OldItems<'a> {
    /// Those of `old`. There are none unless it is a list, and `schema` gives it keys.
    #[must_use]
    pub fn new(schema: &'a Schema, old: Option<&'a Value>) -> Self {
        let keys = schema.list_map_keys();
        let mut by_identity = HashMap::new();
        for item in old.and_then(Value::as_array).into_iter().flatten() {
            if let Some(identity) = identity(item, keys) {
                // Of two with the same keys, the first counts.
                by_identity.entry(identity).or_insert(item);
            }
        }
        Self { keys, by_identity }
    }

    /// The stored item that has the keys of `item`.
    #[must_use]
    pub fn paired_with(&self, item: &Value) -> Option<&'a Value> {
        if self.by_identity.is_empty() {
            return None;
        }
        let identity = identity(item, self.keys)?;
        self.by_identity.get(&identity).copied()
    }
}

/// An item's keys as text, if it has a scalar for each.
fn identity(item: &Value, keys: &[String]) -> Option<String> {
    if keys.is_empty() {
        return None;
    }
    let mut values = Vec::with_capacity(keys.len());
    for key in keys {
        match item.get(key)? {
            Value::Null | Value::Array(_) | Value::Object(_) => return None,
            scalar => values.push(canonical(scalar)),
        }
    }
    Some(Value::Array(values).to_string())
}

/// Whether the server takes `new` to be the same as `old`.
///
/// This is not equality. The order of a list of type `map` does not count, and an object with a
/// field that its schema does not describe has always changed.
#[must_use]
pub fn is_unchanged(schema: &Schema, new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(fields), Value::Object(old_fields)) => {
            let is_kept = |(name, field): (&String, &Value)| {
                let pair = schema.child(name).zip(old_fields.get(name));
                pair.is_some_and(|(child, old_field)| is_unchanged(child, field, old_field))
            };
            fields.len() == old_fields.len() && fields.iter().all(is_kept)
        }
        (Value::Array(items), Value::Array(old_list)) if schema.list_type() == "map" => {
            let old_items = OldItems::new(schema, Some(old));
            let is_kept = |item: &Value| {
                let pair = schema.items().zip(old_items.paired_with(item));
                pair.is_some_and(|(child, old_item)| is_unchanged(child, item, old_item))
            };
            items.len() == old_list.len() && items.iter().all(is_kept)
        }
        _ => canonical(new) == canonical(old),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn order_counts_unless_the_list_has_keys() {
        let item = json!({"properties": {"name": {}}});
        let atomic = from_value(json!({"items": item})).unwrap();
        let keyed = json!({
            "items": item,
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["name"],
        });
        let keyed = from_value(keyed).unwrap();
        let new = json!([{"name": "a"}, {"name": "b"}]);
        let old = json!([{"name": "b"}, {"name": "a"}]);
        assert!(is_unchanged(&keyed, &new, &old));
        assert!(!is_unchanged(&atomic, &new, &old));
        assert!(is_unchanged(&atomic, &new, &new));
    }

    #[test]
    fn an_object_with_an_undescribed_field_has_always_changed() {
        let schema = from_value(json!({"properties": {"known": {}}})).unwrap();
        let described = json!({"known": 1});
        let undescribed = json!({"other": 1});
        assert!(is_unchanged(&schema, &described, &described));
        assert!(!is_unchanged(&schema, &undescribed, &undescribed));
    }
}
