//! Defaulting, as the server does it to an object after pruning.
//!
//! Lists of defaults inside defaults multiply, so a small schema can stand for a huge value. Each
//! value that is copied in therefore takes from a fixed amount of room.

use serde_json::Value;

use crate::openapi::{Schema, SchemaExt};

/// Fills in the defaults of absent fields, and of nulls where the schema allows none. It returns
/// false, and stops, if they would make more than `room` new values.
pub fn apply_defaults_within(schema: &Schema, value: &mut Value, room: usize) -> bool {
    Defaulter { room }.fill_inside(schema, value).is_some()
}

/// Whether `value` is a null that `schema` does not allow. The server defaults or drops it.
#[must_use]
pub fn is_unwanted_null(schema: &Schema, value: &Value) -> bool {
    value.is_null() && !schema.is_nullable()
}

/// Its methods return `None` once the room is used up.
struct Defaulter {
    room: usize,
}

impl Defaulter {
    fn fill_inside(&mut self, schema: &Schema, value: &mut Value) -> Option<()> {
        match value {
            Value::Array(items) => {
                if let Some(item_schema) = schema.items() {
                    for item in items {
                        self.fill(item_schema, item)?;
                    }
                }
            }
            Value::Object(fields) => {
                for (name, field) in schema.fields() {
                    if let Some(default) = field.default_value()
                        && !fields.contains_key(name)
                    {
                        fields.insert(name.to_owned(), self.copy(default)?);
                    }
                }
                for (name, value) in fields {
                    if let Some(child) = schema.child(name) {
                        self.fill(child, value)?;
                    }
                }
            }
            _ => {}
        }
        Some(())
    }

    fn fill(&mut self, schema: &Schema, value: &mut Value) -> Option<()> {
        if let Some(default) = schema.default_value()
            && is_unwanted_null(schema, value)
        {
            *value = self.copy(default)?;
        }
        self.fill_inside(schema, value)
    }

    fn copy(&mut self, value: &Value) -> Option<Value> {
        self.room = self.room.checked_sub(1)?;
        match value {
            Value::Array(items) => items.iter().map(|item| self.copy(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, value)| Some((name, self.copy(value)?)))
                .collect(),
            _ => Some(value.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn absent_fields_and_unwanted_nulls_get_their_defaults() {
        let schema = json!({"properties": {
            "absent": {"default": {}, "properties": {"inner": {"default": 1}}},
            "null": {"default": 2},
            "nullable": {"default": 3, "nullable": true},
        }});
        let schema = serde_json::from_value(schema).unwrap();
        let mut value = json!({"null": null, "nullable": null});
        assert!(apply_defaults_within(&schema, &mut value, 9));
        let expected = json!({"absent": {"inner": 1}, "null": 2, "nullable": null});
        assert_eq!(value, expected);
    }

    #[test]
    fn a_list_and_each_of_its_items_take_room() {
        let schema = json!({"properties": {"list": {"default": [1, 2]}}});
        let schema = serde_json::from_value(schema).unwrap();
        assert!(apply_defaults_within(&schema, &mut json!({}), 3));
        assert!(!apply_defaults_within(&schema, &mut json!({}), 2));
    }
}
