//! Turns the keywords that a Rust type doesn't give into markers.
//!
//! The marker table says which marker sets a keyword, in what form and in what order, so a plain
//! new marker needs nothing here. What no marker can state goes into `schema = {..}`, where a null
//! removes a keyword that the type gives.

use std::collections::{BTreeMap, HashSet};

use crdsmith_rules::markers::{Form, Key, TABLE};
use crdsmith_schema::openapi::{KEYWORDS, Schema, SchemaExt};
use serde_json::Value;

use crate::io::rust::marker::Marker;
use crate::spelling::written_keyword;

/// Some keywords of a schema node, with their values as users write them.
pub type KeywordMap = BTreeMap<&'static str, Value>;

/// The keywords of `schema` itself: not its children, its description, or the empty values that the
/// server drops.
pub fn of(schema: &Schema) -> KeywordMap {
    let mut keywords = KeywordMap::new();
    for &keyword in KEYWORDS {
        let is_elsewhere = match keyword {
            "description" | "properties" | "items" => true,
            "additionalProperties" => schema.values().is_some(),
            _ => false,
        };
        if !is_elsewhere
            && let Some(value) = written_keyword(schema, keyword)
            && !is_dropped(keyword, &value)
        {
            keywords.insert(keyword, value);
        }
    }
    keywords
}

fn is_dropped(keyword: &str, value: &Value) -> bool {
    let is_empty = *value == false || *value == "" || value.as_array().is_some_and(Vec::is_empty);
    is_empty && !matches!(keyword, "default" | "example" | "additionalProperties")
}

/// The keywords of a type that gives only this `type`.
pub fn only_type(name: &str) -> KeywordMap {
    KeywordMap::from([(Key::Type.keyword(), name.into())])
}

/// The markers that turn the keywords `given` by a Rust type into those that are `wanted`. The
/// keywords of the `misfits`, which the type would refuse as markers, go into `schema`.
pub fn markers(wanted: KeywordMap, given: &KeywordMap, misfits: &[Key]) -> Vec<Marker> {
    let mut unstated = difference(wanted, given);
    let mut markers = Vec::new();
    for spec in TABLE {
        if let Some(keyword) = spec.schema_keyword()
            && let Some(value) = unstated.get(keyword)
            && !misfits.contains(&spec.key)
            && let Some(stated) = state(spec.key, value)
        {
            markers.extend(stated);
            unstated.remove(keyword);
        }
    }
    if !unstated.is_empty() {
        markers.push(Marker::json(Key::Schema, Value::from_iter(unstated)));
    }
    markers
}

/// What is `wanted` and not `given`, with a null for what is given and not wanted.
fn difference(mut wanted: KeywordMap, given: &KeywordMap) -> KeywordMap {
    for (&keyword, value) in given {
        if wanted.get(keyword) == Some(value) {
            wanted.remove(keyword);
        } else {
            wanted.entry(keyword).or_insert(Value::Null);
        }
    }
    wanted
}

/// The markers that give a keyword this value, or remove it for a null, if any can.
fn state(key: Key, value: &Value) -> Option<Vec<Marker>> {
    if value.is_null() {
        return Some(vec![removal(key)?]);
    }
    let Some(items) = value.as_array().filter(|_| key.spec().repeatable) else {
        return Some(vec![state_once(key, value)?]);
    };
    // A rule that is stated twice counts once.
    if key == Key::Rule && items.iter().collect::<HashSet<_>>().len() < items.len() {
        return None;
    }
    items.iter().map(|item| state_once(key, item)).collect()
}

fn removal(key: Key) -> Option<Marker> {
    match key {
        Key::Type | Key::Format => Some(Marker::json(key, "")),
        Key::AnyOf => Some(Marker::json(key, Value::Array(Vec::new()))),
        _ => None,
    }
}

fn state_once(key: Key, value: &Value) -> Option<Marker> {
    match key.spec().form {
        Form::Flag => Some(Marker::flag(key)),
        Form::Count if !value.is_u64() => None,
        // `items(..)` and `values(..)` add to a child that the type has, and can't make one.
        Form::Nested => None,
        Form::Group => state_group(key, value),
        _ => Some(Marker::json(key, value.clone())),
    }
}

fn state_group(key: Key, object: &Value) -> Option<Marker> {
    // A flag can't be set to false.
    if object.as_object()?.values().any(|value| *value == false) {
        return None;
    }
    let parts = Marker::parts(key, object);
    if key == Key::ExternalDocs && !parts.iter().any(|part| part.key == Key::DocsUrl) {
        return None;
    }
    Some(Marker::group(key, parts))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn on_a_string(schema: Value) -> Vec<Marker> {
        markers(of(&from_value(schema).unwrap()), &only_type("string"), &[])
    }

    #[test]
    fn markers_are_the_difference_in_the_order_of_the_table() {
        let schema = json!({"description": "d", "maxLength": 3, "default": "", "nullable": false});
        let expected = [
            Marker::json(Key::Default, ""),
            Marker::json(Key::Type, ""),
            Marker::json(Key::MaxLength, 3),
        ];
        assert_eq!(on_a_string(schema), expected);
    }

    #[test]
    fn what_no_marker_can_state_goes_into_schema() {
        let rule = json!({"rule": "true"});
        for unstated in [
            json!({"maxLength": -1}),
            json!({"additionalProperties": true}),
            json!({"externalDocs": {"description": "no url"}}),
            json!({"x-kubernetes-validations": [rule, rule]}),
            json!({"x-kubernetes-validations": [{"rule": "true", "optionalOldSelf": false}]}),
        ] {
            let mut schema = unstated.clone();
            schema["type"] = "string".into();
            assert_eq!(on_a_string(schema), [Marker::json(Key::Schema, unstated)]);
        }
    }
}
