//! Turns a version's structural schema into the JSON Schema (draft 7) that editors read.

use serde_json::{Map, Value, json};

use crate::io::view::{EMBEDDED, INT_OR_STRING, LIST_TYPE, PRESERVE, View, is_int_or_string};

/// Keywords that mean the same in both.
const SHARED: [&str; 12] = [
    "title",
    "description",
    "type",
    "default",
    "enum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];
/// Formats that mean the same in both. `duration` and `uri`, for instance, do not.
const FORMATS: [&str; 4] = ["date-time", "date", "ipv4", "ipv6"];
/// Go's regular expressions have these, and JavaScript's would refuse or misread them.
const GO_ONLY: [&str; 11] = [
    "(?i", "(?m", "(?s", "(?U", "(?P", "(?-", "[:", "\\A", "\\z", "\\Q", "\\x{",
];

/// The schema of whole objects of `version`, from a CRD's `spec`.
pub fn schema(spec: &Value, version: &Value) -> Value {
    let mut root = version.root_schema().clone();
    if !root.is_object() {
        root = json!({});
    }
    root[EMBEDDED] = true.into();
    let mut schema = convert(
        &root,
        Place::Structure {
            keeps_unknown: false,
        },
    );
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["properties"]["apiVersion"]["const"] =
        format!("{}/{}", spec.text("group"), version.text("name")).into();
    schema["properties"]["kind"]["const"] = spec["names"]["kind"].clone();
    schema.sort_all_objects();
    schema
}

#[derive(Clone, Copy)]
enum Place {
    /// A node that says which fields exist. A list that keeps unknown fields passes that on to its items.
    Structure { keeps_unknown: bool },
    /// Inside `anyOf` and the like, where a node mentions only some fields.
    Combinator,
}

fn convert(node: &Value, place: Place) -> Value {
    let mut out: Value = SHARED
        .iter()
        .filter_map(|key| Some((*key, node.get(key)?.clone())))
        .collect();
    let inside = |keeps_unknown| match place {
        Place::Structure { .. } => Place::Structure { keeps_unknown },
        Place::Combinator => Place::Combinator,
    };
    let is_open = node.flag(PRESERVE)
        || !matches!(
            place,
            Place::Structure {
                keeps_unknown: false
            }
        );
    convert_values(node, &mut out);
    for key in ["allOf", "anyOf", "oneOf"] {
        if !node.list(key).is_empty() && !is_int_or_string(&node[key]) {
            out[key] = node
                .list(key)
                .iter()
                .map(|branch| convert(branch, Place::Combinator))
                .collect();
        }
    }
    if let Some(not) = node.object("not") {
        out["not"] = convert(not, Place::Combinator);
    }
    if let Some(items) = node.object("items") {
        out["items"] = convert(items, inside(is_open));
    }
    let mut properties: Map<_, _> = node
        .entries("properties")
        .map(|(name, field)| (name.to_owned(), convert(field, inside(false))))
        .collect();
    // The server fills in a default before it looks for what is required.
    let mut required: Vec<_> = node
        .texts("required")
        .filter(|name| node["properties"][name]["default"].is_null())
        .collect();
    if node.flag(EMBEDDED) {
        for name in ["apiVersion", "kind"] {
            properties
                .entry(name)
                .or_insert_with(|| json!({"type": "string"}));
            required.push(name);
        }
        properties
            .entry("metadata")
            .or_insert_with(|| json!({"type": "object"}))["additionalProperties"] = true.into();
    }
    required.sort_unstable();
    required.dedup();
    if !required.is_empty() {
        out["required"] = required.into();
    }
    if !properties.is_empty() {
        out["properties"] = properties.into();
    }
    if let Some(values) = node.object("additionalProperties") {
        out["additionalProperties"] = convert(values, inside(false));
    } else if node["type"] == "object" && !is_open && !node.flag("additionalProperties") {
        // The server would drop such a field, so it is most likely a typo.
        out["additionalProperties"] = false.into();
    }
    out
}

/// The keywords about a single value that the two dialects spell differently.
fn convert_values(node: &Value, out: &mut Value) {
    let mut types = if node.flag(INT_OR_STRING) {
        vec!["integer", "string"]
    } else {
        vec![node.text("type")]
    };
    types.extend(node.flag("nullable").then_some("null"));
    if types.len() > 1 && !types[0].is_empty() {
        out["type"] = types.into();
    }
    for (bound, exclusive) in [
        ("minimum", "exclusiveMinimum"),
        ("maximum", "exclusiveMaximum"),
    ] {
        if let Some(value) = node.get(bound) {
            out[if node.flag(exclusive) {
                exclusive
            } else {
                bound
            }] = value.clone();
        }
    }
    if FORMATS.contains(&node.text("format")) {
        out["format"] = node["format"].clone();
    }
    if node["pattern"].as_str().is_some_and(is_portable) {
        out["pattern"] = node["pattern"].clone();
    }
    if node[LIST_TYPE] == "set" {
        out["uniqueItems"] = true.into();
    }
    if let Some(example) = node.get("example") {
        out["examples"] = json!([example]);
    }
}

fn is_portable(pattern: &str) -> bool {
    let has_class_names = pattern.contains("\\p") || pattern.contains("\\P");
    !has_class_names
        && !GO_ONLY
            .iter()
            .any(|part| pattern.contains(part) && (*part != "[:" || pattern.contains(":]")))
}
