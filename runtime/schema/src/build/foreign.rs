//! From what schemars says of a type to a structural schema.

use std::collections::HashMap;

use crdsmith_rules::{Problem, verdict};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::node::{Node, constrain};
use super::union::{self, Alternative};
use super::{items, object};
use crate::known;
use crate::trace::Fault;

/// Carries the fault of one of our types through a foreign type's schema.
pub const FAULT_KEY: &str = "x-crdsmith-fault";

type Describe = fn(&mut SchemaGenerator) -> Schema;
type Keywords = Map<String, Value>;

/// A reference, for a type that has a name: the name is how Kubernetes' own types are known.
pub fn describe<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<T>()
}

/// Removes null members, which the server refuses in a default.
pub fn strip_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|_, member| {
            strip_nulls(member);
            !member.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(strip_nulls),
        _ => {}
    }
}

#[derive(Default)]
pub(super) struct Foreign {
    generator: Option<SchemaGenerator>,
    /// By definition; `None` while it is being built.
    built: HashMap<String, Option<Node>>,
}

impl Foreign {
    pub fn build(&mut self, describe: Describe) -> Node {
        let schema = describe(self.generator.get_or_insert_default());
        self.convert(schema.to_value())
    }

    /// Gives a list of this type the keys that it has in Kubernetes.
    pub fn key_list(&mut self, item: Describe, list: &mut JSONSchemaProps) {
        key_list(
            item(self.generator.get_or_insert_default()).as_value(),
            list,
        );
    }

    fn definition(&mut self, name: String) -> Node {
        match self.built.get(&name) {
            Some(Some(node)) => return node.clone(),
            Some(None) => {
                let help = "cut the cycle with `#[cr(schemaless, preserve_unknown_fields)]`";
                let message =
                    format!("`{name}` contains itself, and a CRD's schema can't be recursive");
                return Node::failed(Fault::unplaced(Problem::RecursiveType, message, help));
            }
            None => {}
        }
        // It is taken, not removed: the generator would describe a type that it has no entry for again.
        let definitions = self.generator.get_or_insert_default().definitions_mut();
        let Some(definition) = definitions.get_mut(&name).map(Value::take) else {
            return unsupported(&format!("refers to `{name}`, which it doesn't define"));
        };
        self.built.insert(name.clone(), None);
        let mut node = self.convert(definition);
        known::restore(&name, &mut node.schema);
        self.built.insert(name, Some(node.clone()));
        node
    }

    fn convert(&mut self, value: Value) -> Node {
        let mut keywords = match value {
            Value::Object(keywords) => keywords,
            Value::Bool(true) => return Node::any(),
            _ => return unsupported("admits no value"),
        };
        if let Some(Ok([name, message, help])) = keywords
            .remove(FAULT_KEY)
            .map(serde_json::from_value::<[String; 3]>)
        {
            return Node::failed(Fault::unplaced(
                Problem::from_name(&name).unwrap_or(Problem::UnsupportedType),
                message,
                help,
            ));
        }
        if keywords.contains_key("prefixItems")
            || keywords.get("items").is_some_and(Value::is_array)
        {
            return unsupported("is a tuple");
        }
        if keywords.contains_key("patternProperties") {
            return unsupported("is a map whose keys are not plain strings");
        }
        let mut parts = self.parts(&mut keywords);
        let has_own_type = keywords.contains_key("type") || keywords.contains_key("properties");
        if parts.len() == 1 && !has_own_type {
            return overlay(parts.swap_remove(0), keywords);
        }
        if !parts.is_empty() {
            keywords.entry("type").or_insert_with(|| "object".into());
        }
        let mut node = self.plain(keywords);
        for part in parts {
            object::flatten(&mut node, part, false);
        }
        node
    }

    /// The whole schemas that `$ref` and the combinators bring in. Branches that only constrain values stay.
    fn parts(&mut self, keywords: &mut Keywords) -> Vec<Node> {
        let mut parts = Vec::from_iter(
            keywords
                .remove("$ref")
                .map(|path| self.definition(definition_name(&path))),
        );
        if keywords.contains_key("x-kubernetes-int-or-string") {
            return parts;
        }
        for keyword in ["allOf", "oneOf", "anyOf"] {
            let declares = keywords
                .get(keyword)
                .and_then(Value::as_array)
                .is_some_and(|list| list.iter().any(declares));
            let Some(Value::Array(branches)) = declares.then(|| keywords.remove(keyword)).flatten()
            else {
                continue;
            };
            let (nulls, branches): (Vec<_>, Vec<_>) = branches
                .into_iter()
                .partition(|branch| branch["type"] == "null");
            let mut nodes: Vec<Node> = branches
                .into_iter()
                .map(|branch| self.convert(branch))
                .collect();
            if keyword != "allOf" && nodes.len() > 1 {
                let rules = union::Rules {
                    exclusive: keyword == "oneOf",
                    tag: None,
                    strict: false,
                };
                nodes = vec![union::merge(
                    nodes
                        .into_iter()
                        .map(|node| Alternative { node, origin: None })
                        .collect(),
                    rules,
                )];
            }
            parts.extend(nodes.into_iter().map(|node| Node {
                option: node.option || !nulls.is_empty(),
                ..node
            }));
        }
        parts
    }

    fn plain(&mut self, mut keywords: Keywords) -> Node {
        let [properties, required, items, values, unique] = [
            "properties",
            "required",
            "items",
            "additionalProperties",
            "uniqueItems",
        ]
        .map(|key| keywords.remove(key));
        let mut node = match typed(&mut keywords) {
            Ok(node) => overlay(node, keywords),
            Err(why) => return unsupported(why),
        };
        let is_required = |name: &str| {
            required
                .iter()
                .filter_map(Value::as_array)
                .flatten()
                .any(|other| other == name)
        };
        if let Some(Value::Object(properties)) = properties {
            for (name, property) in properties {
                let property = self.convert(property);
                let required = is_required(&name) && !property.option;
                node.set_property(&name, property, required);
            }
        }
        if node.schema.type_.as_deref() == Some("array") {
            let keyed = items.as_ref().and_then(|items| items.get("$ref")).cloned();
            node.set_items(self.convert(items.unwrap_or(Value::Bool(true))));
            if unique == Some(Value::Bool(true)) {
                make_set(&mut node.schema);
            } else if let (Some(path), None) = (keyed, &node.schema.x_kubernetes_list_type) {
                key_list(&serde_json::json!({"$ref": path}), &mut node.schema);
            }
        }
        if let Some(values) = values.filter(|values| *values != Value::Bool(false)) {
            let mut map = Node::of_type("object");
            map.set_values(self.convert(values));
            match node.schema.properties {
                Some(_) => object::flatten(&mut node, map, false),
                None => {
                    (node.schema.additional_properties, node.trace) =
                        (map.schema.additional_properties, map.trace)
                }
            }
        }
        node
    }
}

fn unsupported(why: &str) -> Node {
    let help = "mark the field `schemaless, preserve_unknown_fields`, or give it a `schema_as`";
    Node::failed(Fault::unplaced(
        Problem::UnsupportedType,
        format!("a CRD can't hold this type: a part of it {why}"),
        help,
    ))
}

fn declares(branch: &Value) -> bool {
    let nested = ["allOf", "oneOf", "anyOf"]
        .into_iter()
        .filter_map(|key| branch.get(key)?.as_array())
        .flatten();
    ["type", "$ref", "const"]
        .iter()
        .any(|key| branch.get(key).is_some())
        || nested.into_iter().any(declares)
}

/// The last step of a `$ref`, which is a JSON pointer in a URI.
fn definition_name(path: &Value) -> String {
    let step = path
        .as_str()
        .and_then(|path| path.rsplit('/').next())
        .unwrap_or_default();
    let mut pieces = step.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(code, 16).into_iter().chain(rest.bytes()));
    }
    String::from_utf8_lossy(&bytes)
        .replace("~1", "/")
        .replace("~0", "~")
}

fn key_list(item: &Value, list: &mut JSONSchemaProps) {
    let keys = known::list_keys(&definition_name(&item["$ref"]));
    if !keys.is_empty() {
        list.x_kubernetes_list_type = Some("map".to_owned());
        list.x_kubernetes_list_map_keys = Some(keys.iter().map(|&key| key.to_owned()).collect());
    }
}

/// The author of a foreign type can't be asked to mark its items, and a set's items are compared whole anyway.
fn make_set(list: &mut JSONSchemaProps) {
    list.x_kubernetes_list_type = Some("set".to_owned());
    if let Some(items) = items(list).filter(|items| items.type_.as_deref() == Some("object")) {
        items.x_kubernetes_map_type = Some("atomic".to_owned());
    }
}

/// The node for `type`, with what an integer's `format` says of its range.
fn typed(keywords: &mut Keywords) -> Result<Node, &'static str> {
    if let Some(value) = keywords.remove("const") {
        keywords.insert("enum".into(), vec![value].into());
    }
    let mut names: Vec<String> = match keywords.remove("type") {
        Some(Value::String(name)) => vec![name],
        Some(names) => serde_json::from_value(names).map_err(|_| "has a malformed `type`")?,
        None => Vec::from_iter(
            keywords
                .get("enum")
                .and_then(|members| members[0].as_str())
                .map(|_| "string".into()),
        ),
    };
    let option = names.iter().any(|name| name == "null");
    names.retain(|name| name != "null");
    names.sort();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let format = keywords
        .get("format")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let range = integer_range(format).filter(|_| names == ["integer"]);
    if range.is_some() || verdict::format_known(format).is_err() {
        keywords.remove("format");
    }
    let node = match (names.as_slice(), range) {
        _ if keywords.contains_key("x-kubernetes-int-or-string") => Node::default(),
        (_, Some((min, max))) => Node::integer(min, max),
        ([], _) if option => return Err("is always null"),
        ([], _) => Node::any(),
        ([name], _) | (["integer", name @ "number"], _) => Node::of_type(name),
        (["integer", "string"], _) => Node::from(JSONSchemaProps {
            x_kubernetes_int_or_string: Some(true),
            ..JSONSchemaProps::default()
        }),
        _ => return Err("has several types"),
    };
    Ok(Node { option, ..node })
}

/// schemars names Rust's integers `uint8`, `int` and so on.
fn integer_range(format: &str) -> Option<(i128, i128)> {
    let bits = format
        .strip_prefix('u')
        .unwrap_or(format)
        .strip_prefix("int")?;
    let bits = if bits.is_empty() {
        64
    } else {
        bits.parse::<u32>().ok()?.clamp(8, 64)
    };
    Some(if format.starts_with('u') {
        (0, (1 << bits) - 1)
    } else {
        (-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    })
}

/// Adds the keywords that need no conversion to `node`.
fn overlay(mut node: Node, mut keywords: Keywords) -> Node {
    let schema = &mut node.schema;
    if let Some(Value::String(description)) = keywords.remove("description") {
        schema.description = Some(description);
    }
    for unsupported in [
        "$schema",
        "id",
        "definitions",
        "dependencies",
        "additionalItems",
    ] {
        keywords.remove(unsupported);
    }
    if keywords.is_empty() {
        return node;
    }
    for (flag, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if let Some(value) = keywords.get_mut(flag).filter(|value| value.is_number()) {
            let value = std::mem::replace(value, true.into());
            keywords.insert(bound.into(), value);
        }
    }
    if let Some(example) = keywords
        .remove("examples")
        .and_then(|examples| examples.get(0).cloned())
    {
        keywords.insert("example".into(), example);
    }
    if let Some(Value::Array(members)) = keywords.get_mut("enum") {
        members.retain(|member| !member.is_null());
    }
    keywords
        .iter_mut()
        .filter(|(key, _)| *key == "default")
        .for_each(|(_, default)| strip_nulls(default));
    let Value::Object(mut merged) = serde_json::to_value(&*schema).unwrap_or_default() else {
        return node;
    };
    let both = merged
        .get("pattern")
        .filter(|_| keywords.contains_key("pattern"))
        .and_then(Value::as_str)
        .map(str::to_owned);
    merged.extend(keywords);
    match serde_json::from_value(Value::Object(merged)) {
        Ok(merged) => *schema = merged,
        Err(error) => return unsupported(&format!("has a malformed schema: {error}")),
    }
    if both.is_some() {
        constrain(
            schema,
            JSONSchemaProps {
                pattern: both,
                ..JSONSchemaProps::default()
            },
        );
    }
    node
}
