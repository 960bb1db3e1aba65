//! Turns the keywords that a Rust type doesn't give into markers.

use std::collections::HashSet;

use crdsmith_rules::markers::{Form, Key};
use serde_json::{Map, Value};

use super::model::Marker;
use crate::io::view::{
    EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RULES, View,
};

/// A schema node's keywords.
pub type Keywords = Map<String, Value>;

/// Each keyword's marker, in the order in which they are written.
pub const MARKERS: [(&str, Key); 31] = [
    ("nullable", Key::Nullable),
    ("default", Key::Default),
    ("type", Key::Type),
    ("format", Key::Format),
    (INT_OR_STRING, Key::IntOrString),
    (PRESERVE, Key::PreserveUnknownFields),
    (EMBEDDED, Key::EmbeddedResource),
    ("minimum", Key::Minimum),
    ("exclusiveMinimum", Key::ExclusiveMinimum),
    ("maximum", Key::Maximum),
    ("exclusiveMaximum", Key::ExclusiveMaximum),
    ("multipleOf", Key::MultipleOf),
    ("minLength", Key::MinLength),
    ("maxLength", Key::MaxLength),
    ("minItems", Key::MinItems),
    ("maxItems", Key::MaxItems),
    ("minProperties", Key::MinProperties),
    ("maxProperties", Key::MaxProperties),
    (LIST_TYPE, Key::ListType),
    (LIST_KEYS, Key::ListMapKey),
    (MAP_TYPE, Key::MapType),
    ("pattern", Key::Pattern),
    ("enum", Key::EnumValues),
    ("title", Key::Title),
    ("example", Key::Example),
    ("externalDocs", Key::ExternalDocs),
    ("allOf", Key::AllOf),
    ("anyOf", Key::AnyOf),
    ("oneOf", Key::OneOf),
    ("not", Key::Not),
    (RULES, Key::Rule),
];

const RULE_PARTS: [(&str, Key); 6] = [
    ("rule", Key::Expr),
    ("message", Key::Message),
    ("messageExpression", Key::MessageExpression),
    ("reason", Key::Reason),
    ("fieldPath", Key::FieldPath),
    ("optionalOldSelf", Key::OptionalOldSelf),
];

/// `node`'s own keywords, without its children, its description, and the empty values that the server drops.
pub fn own(node: &Value) -> Keywords {
    let is_own = |(key, value): &(&String, &Value)| match (key.as_str(), value) {
        ("description" | "properties" | "items", _)
        | ("additionalProperties", Value::Object(_)) => false,
        ("default" | "example" | "additionalProperties", _) => true,
        (_, value) => {
            *value != false && *value != "" && value.as_array().is_none_or(|list| !list.is_empty())
        }
    };
    node.as_object()
        .into_iter()
        .flatten()
        .filter(is_own)
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// The markers that turn the keywords `given` by a Rust type into those that are `wanted`. Those in `verbatim`, and any
/// that no marker can state, go into `schema`.
pub fn markers(mut wanted: Keywords, given: &Value, verbatim: &[&str]) -> Vec<Marker> {
    for (key, value) in given.as_object().into_iter().flatten() {
        if wanted.get(key) == Some(value) {
            wanted.remove(key);
        } else {
            wanted.entry(key).or_insert(Value::Null);
        }
    }
    let mut markers = Vec::new();
    for (keyword, key) in MARKERS
        .into_iter()
        .filter(|(keyword, _)| !verbatim.contains(keyword))
    {
        if let Some(stated) = wanted.get(keyword).and_then(|value| state(key, value)) {
            markers.extend(stated);
            wanted.remove(keyword);
        }
    }
    wanted.sort_keys();
    markers.extend((!wanted.is_empty()).then(|| Marker::json(Key::Schema, wanted)));
    markers
}

/// The markers that give a keyword this value, or remove it for `null`.
fn state(key: Key, value: &Value) -> Option<Vec<Marker>> {
    Some(match (key, value) {
        (Key::Type | Key::Format, Value::Null) => vec![Marker::json(key, "")],
        (Key::AnyOf, Value::Null) => vec![Marker::json(key, Value::Array(Vec::new()))],
        (_, Value::Null) => return None,
        (Key::ListMapKey, Value::Array(keys)) => keys
            .iter()
            .map(|name| Marker::json(key, name.clone()))
            .collect(),
        (Key::Rule, Value::Array(rules)) => {
            // A flag can't be set to false, and a rule that is stated twice counts once.
            let is_distinct = rules.iter().collect::<HashSet<_>>().len() == rules.len();
            if !is_distinct || rules.iter().any(|rule| rule["optionalOldSelf"] == false) {
                return None;
            }
            rules
                .iter()
                .map(|rule| Marker::group(key, Marker::parts(rule, &RULE_PARTS)))
                .collect()
        }
        (Key::ExternalDocs, docs) if !docs.text("url").is_empty() => {
            vec![Marker::group(
                key,
                Marker::parts(
                    docs,
                    &[("url", Key::DocsUrl), ("description", Key::DocsDescription)],
                ),
            )]
        }
        _ => match key.spec().form {
            Form::Flag => vec![Marker::flag(key)],
            Form::Count if !value.is_u64() => return None,
            Form::Group => return None,
            _ => vec![Marker::json(key, value.clone())],
        },
    })
}
