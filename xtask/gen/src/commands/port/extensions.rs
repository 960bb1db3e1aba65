//! The keys of `#[schemars(..)]` that a type and a field share, and that only add to a schema.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::Schema;
use serde_json::{Map, Value, json};

use super::entries::Entry;
use super::literals;
use super::plan::{Obstacle, Portable};
use crate::io::rust::marker::Marker;

/// kube reads these keywords to make a schema structural, which it does after `extend`.
const STRUCTURAL: [&str; 11] = [
    "additionalProperties",
    "allOf",
    "anyOf",
    "const",
    "enum",
    "items",
    "not",
    "oneOf",
    "properties",
    "type",
    "uniqueItems",
];

/// The markers for these entries. Any key that this module doesn't know is an obstacle.
///
/// `may_have_rules` says that the schema may bring rules, which `extend` replaces and `rule` doesn't.
pub fn markers(entries: &[Entry], may_have_rules: bool) -> Portable<Vec<Marker>> {
    let mut markers: Vec<Marker> = Vec::new();
    let mut keywords = Map::new();
    for entry in entries {
        let key = match entry.key.as_str() {
            "title" => Key::Title,
            "description" => Key::Description,
            "example" => Key::Example,
            "extend" => {
                for part in entry.parts() {
                    keywords.extend(keyword(&part)?);
                }
                continue;
            }
            _ => return Err(Obstacle::new(&entry.span, "no marker stands for this")),
        };
        let value = entry.expression().and_then(|it| literals::value(&it));
        let value = value.ok_or_else(|| Obstacle::computed(entry.span))?;
        // A CRD has one example, which is the first.
        if markers.iter().all(|earlier| earlier.key != key) {
            markers.push(Marker::json(key, value));
        }
    }
    keywords.retain(|name, value| {
        let own = own_markers(name, value, may_have_rules);
        markers.extend(own.iter().flatten().cloned());
        own.is_none()
    });
    if !keywords.is_empty() {
        markers.push(Marker::json(Key::Schema, keywords));
    }
    Ok(markers)
}

/// One entry of `extend(..)`, unless a CRD has no such keyword, and so never had it.
fn keyword(part: &Entry) -> Portable<Option<(String, Value)>> {
    let name = &part.key;
    // An `Option` is made nullable later still.
    let denies_null = name == "nullable" && part.code().as_deref() != Some("true");
    if STRUCTURAL.contains(&name.as_str()) || denies_null {
        return Err(Obstacle::new(
            &part.span,
            "this changes the structure of its schema",
        ));
    }
    let tokens = Vec::from_iter(part.value.clone().unwrap_or_default());
    let value = literals::json(&tokens).ok_or_else(|| Obstacle::computed(part.span))?;
    let schema: Schema = serde_json::from_value(json!({name: value}))
        .map_err(|error| Obstacle::new(&part.span, format!("a CRD can't hold this: {error}")))?;
    Ok(json!(schema)
        .get(name)
        .map(|kept| (name.clone(), kept.clone())))
}

/// The markers that say the same as a keyword, if there are any.
fn own_markers(name: &str, value: &Value, may_have_rules: bool) -> Option<Vec<Marker>> {
    let keys = [
        Key::PreserveUnknownFields,
        Key::EmbeddedResource,
        Key::ListType,
        Key::MapType,
        Key::ListMapKey,
        Key::Rule,
    ];
    let key = keys.into_iter().find(|key| key.keyword() == name)?;
    match (key, value) {
        (Key::Rule, _) if may_have_rules => None,
        (Key::Rule, Value::Array(rules)) => {
            let rule = |rule: &Value| Marker::group(key, Marker::parts(key, rule));
            Some(rules.iter().map(rule).collect())
        }
        (_, Value::Array(names)) => Some(
            names
                .iter()
                .map(|it| Marker::json(key, it.clone()))
                .collect(),
        ),
        (_, Value::String(text)) => Some(vec![Marker::json(key, text.as_str())]),
        (_, Value::Bool(true)) => Some(vec![Marker::flag(key)]),
        _ => None,
    }
}
