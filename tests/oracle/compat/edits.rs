//! Random edits to a schema. They both furnish the old CRD and make the new one from it.
//!
//! An edit may leave a schema that the server refuses, so the caller checks the result.

use fastrand::Rng;
use serde_json::{Value, json};

use super::conditions::{self, some_field};
use crate::random::{self, merge, pick};

const RULES: &str = "x-kubernetes-validations";

/// Changes one node of `root`, which is the schema of a whole object.
pub fn edit(rng: &mut Rng, root: &mut Value) {
    if rng.u8(..30) == 0 {
        return constrain(rng, root);
    }
    let node = some_node(rng, root, |_| true);
    match rng.u8(..20) {
        0..=3 => node["default"] = random::value(rng, node),
        4 | 5 => node["nullable"] = (node["nullable"] != true).into(),
        6..=8 => remove_keyword(rng, node),
        9 => retype(rng, node),
        10..=12 => add_keyword(rng, node),
        13 | 14 => constrain(rng, node),
        _ => {
            let object = some_node(rng, root, |node| node["properties"].is_object());
            edit_fields(rng, object);
        }
    }
}

/// Gives a node that has parts a condition on them, for later edits to those parts to run into.
pub fn watch(rng: &mut Rng, root: &mut Value) {
    let has_parts = |node: &Value| node["type"] == "object" || node["type"] == "array";
    let node = some_node(rng, root, has_parts);
    if rng.u8(..4) == 0 {
        add_keyword(rng, node);
    } else {
        constrain(rng, node);
    }
}

/// A node at or below `spec` that `fits`, or else `spec`.
fn some_node<'a>(rng: &mut Rng, root: &'a mut Value, fits: fn(&Value) -> bool) -> &'a mut Value {
    const SPEC: &str = "/properties/spec";
    let mut fitting = Vec::new();
    let mut pending = vec![SPEC.to_owned()];
    while let Some(pointer) = pending.pop() {
        let Some(node) = root.pointer(&pointer).filter(|node| node.is_object()) else {
            continue;
        };
        let fields = node["properties"].as_object().into_iter().flatten();
        pending.extend(fields.map(|(name, _)| format!("{pointer}/properties/{name}")));
        pending.push(format!("{pointer}/items"));
        pending.push(format!("{pointer}/additionalProperties"));
        if fits(node) {
            fitting.push(pointer);
        }
    }
    let pointer = rng.choice(&fitting).map_or(SPEC, String::as_str);
    root.pointer_mut(pointer).unwrap()
}

fn constrain(rng: &mut Rng, node: &mut Value) {
    if rng.bool() {
        let combinator = conditions::combinator(rng, node);
        return merge(node, &combinator);
    }
    let mut rules = node[RULES].as_array().cloned().unwrap_or_default();
    let mut rule = json!({"rule": conditions::rule(rng, "self", node)});
    if rng.u8(..12) == 0 {
        let text = rule["rule"].as_str().unwrap();
        rule = json!({"rule": format!("oldSelf.hasValue() || ({text})"), "optionalOldSelf": true});
    }
    // A CRD with the same rule twice can't be applied.
    rules.retain(|other| *other != rule);
    rules.push(rule);
    node[RULES] = rules.into();
}

fn remove_keyword(rng: &mut Rng, node: &mut Value) {
    let keywords = node.as_object_mut().unwrap();
    let is_optional = |keyword: &&String| !["type", "properties"].contains(&keyword.as_str());
    let optional: Vec<_> = keywords.keys().filter(is_optional).cloned().collect();
    if let Some(keyword) = rng.choice(optional) {
        keywords.remove(&keyword);
    }
}

fn retype(rng: &mut Rng, node: &mut Value) {
    let field = some_field(rng, node).map(|(_, field)| field.clone());
    if node["type"] == "integer" && rng.bool() {
        node["type"] = "number".into();
    } else if let Some(values) = field.filter(|_| rng.bool()) {
        node.as_object_mut().unwrap().remove("properties");
        node["additionalProperties"] = values;
    } else {
        *node = random::schema(rng, 1);
    }
}

fn add_keyword(rng: &mut Rng, node: &mut Value) {
    let members: Vec<_> = (0..4).map(|_| random::value(rng, node)).collect();
    let key = some_field(rng, &node["items"]).map_or("name", |(name, _)| name);
    let choices = match node["type"].as_str().unwrap_or_default() {
        "string" => json!([
            {"minLength": 1}, {"maxLength": 1}, {"maxLength": 3}, {"pattern": "^[a-z]*$"},
            {"pattern": "^.?.?$"}, {"format": "date"}, {"format": "byte"}, {"format": "password"},
            {"format": "hostname"}, {"enum": members},
        ]),
        "integer" | "number" => json!([
            {"minimum": 0}, {"minimum": 0.5}, {"minimum": 1}, {"maximum": 2}, {"maximum": 2.5},
            {"exclusiveMinimum": true}, {"exclusiveMaximum": true}, {"multipleOf": 0.5},
            {"multipleOf": 1}, {"multipleOf": 2}, {"format": "int64"}, {"enum": members},
        ]),
        "array" => json!([
            {"minItems": 1}, {"maxItems": 2}, {"enum": members},
            {"x-kubernetes-list-type": "set"},
            {"x-kubernetes-list-type": "atomic", "x-kubernetes-list-map-keys": []},
            {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key]},
        ]),
        "object" => json!([
            {"minProperties": 1}, {"minProperties": 2}, {"maxProperties": 1}, {"maxProperties": 2},
            {"enum": members}, {"x-kubernetes-preserve-unknown-fields": true},
            {"x-kubernetes-map-type": "atomic"}, {"additionalProperties": true},
        ]),
        _ => json!([{"enum": members}, {"maxLength": 0}, {"maximum": 1}]),
    };
    merge(node, &pick(rng, &choices));
}

fn edit_fields(rng: &mut Rng, object: &mut Value) {
    let Some(name) = some_field(rng, object).map(|(name, _)| name.clone()) else {
        return;
    };
    let mut required = object["required"].as_array().cloned().unwrap_or_default();
    let was_required = required.contains(&json!(name));
    required.retain(|other| *other != name);
    match rng.u8(..6) {
        0 => {
            object["properties"].as_object_mut().unwrap().remove(&name);
            object["required"] = required.into();
        }
        1 => {
            required.extend((!was_required).then(|| json!(name)));
            object["required"] = required.into();
        }
        _ => add_field(rng, object),
    }
}

fn add_field(rng: &mut Rng, object: &mut Value) {
    let name = *rng.choice(&["a", "b", "c", "d"]).unwrap();
    if object["properties"].get(name).is_some() {
        return;
    }
    let mut field = random::schema(rng, 1);
    if rng.bool() {
        field["default"] = random::value(rng, &field);
    }
    object["properties"][name] = field;
}
