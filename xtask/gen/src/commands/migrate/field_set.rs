//! A manager's `fieldsV1`, to and from the parts of an object that it names.
//!
//! The set is a tree. `f:NAME` is a field, `k:{KEYS}` an item of a keyed list, `v:VALUE` an item of a set. A node is
//! owned if it has no children, or has the child `.`.

use crdsmith_convert::Part;
use serde_json::{Map, Value};

/// The parts of `object` that `set` owns. What it names but the object lacks is left out.
pub(super) fn parts(set: &Value, object: &Value, schema: &Value) -> Vec<Part> {
    let mut parts = Vec::new();
    collect(set, object, Shape::root(schema), &[], &mut parts);
    parts
}

fn collect(set: &Value, value: &Value, shape: Shape<'_>, path: &[String], parts: &mut Vec<Part>) {
    for (name, inner) in set.as_object().into_iter().flatten() {
        let Some((step, value)) = child(name, value) else {
            continue;
        };
        let (path, shape) = (
            [path, std::slice::from_ref(&step)].concat(),
            shape.child(&step),
        );
        if inner
            .as_object()
            .is_some_and(|inner| inner.is_empty() || inner.contains_key("."))
        {
            parts.push(Part {
                path: path.clone(),
                whole: name.starts_with("v:") || shape.is_atomic(value),
            });
        }
        collect(inner, value, shape, &path, parts);
    }
}

fn child<'a>(name: &str, value: &'a Value) -> Option<(String, &'a Value)> {
    let (sort, text) = name.split_once(':')?;
    if sort == "f" {
        return Some((text.to_owned(), value.get(text)?));
    }
    let wanted: Value = serde_json::from_str(text).ok()?;
    let at = value
        .as_array()?
        .iter()
        .position(|item| match (sort, &wanted) {
            ("k", Value::Object(keys)) => keys.iter().all(|(key, wanted)| item[key] == *wanted),
            _ => *item == wanted,
        })?;
    Some((at.to_string(), &value[at]))
}

/// Adds a part of `object` to `set`, unless the object lacks it.
pub(super) fn add(set: &mut Value, part: &Part, object: &Value, schema: &Value) {
    if let Some(tree) =
        tree(&part.path, part.whole, object, Shape::root(schema)).filter(|_| !part.path.is_empty())
    {
        merge(set, tree, true);
    }
}

fn tree(path: &[String], whole: bool, value: &Value, shape: Shape<'_>) -> Option<Value> {
    let children: Vec<(String, &Value)> = match (path, value) {
        _ if shape.is_atomic(value) => return Some(Value::Object(Map::new())),
        ([step, ..], Value::Array(items)) => {
            vec![(step.clone(), items.get(step.parse::<usize>().ok()?)?)]
        }
        ([step, ..], _) => vec![(step.clone(), value.get(step)?)],
        ([], Value::Array(items)) if whole => items
            .iter()
            .enumerate()
            .map(|(at, item)| (at.to_string(), item))
            .collect(),
        ([], Value::Object(entries)) if whole => entries
            .iter()
            .map(|(key, value)| (key.clone(), value))
            .collect(),
        ([], _) => Vec::new(),
    };
    let mut node = Map::new();
    for (step, inner) in children {
        let (name, inner) = match (value, shape.keys()) {
            (Value::Array(_), None) => (format!("v:{inner}"), Value::Object(Map::new())),
            (_, keys) => {
                let name = keys.map_or_else(
                    || format!("f:{step}"),
                    |keys| format!("k:{}", key_of(inner, keys)),
                );
                (
                    name,
                    tree(
                        path.get(1..).unwrap_or_default(),
                        whole,
                        inner,
                        shape.child(&step),
                    )?,
                )
            }
        };
        node.insert(name, inner);
    }
    if path.is_empty() && !node.is_empty() {
        node.insert(".".to_owned(), Value::Object(Map::new()));
    }
    Some(Value::Object(node))
}

fn key_of(item: &Value, keys: &[Value]) -> Value {
    let mut keys: Vec<_> = keys.iter().filter_map(Value::as_str).collect();
    keys.sort_unstable();
    keys.into_iter()
        .filter_map(|key| Some((key, item.get(key)?.clone())))
        .collect()
}

/// Makes `set` the union of the two. An empty root owns nothing, while any other empty node owns itself.
pub(super) fn merge(set: &mut Value, more: Value, is_root: bool) {
    let (Value::Object(set), Value::Object(more)) = (set, more) else {
        return;
    };
    if !is_root && set.is_empty() != more.is_empty() {
        set.insert(".".to_owned(), Value::Object(Map::new()));
    }
    for (name, inner) in more {
        match set.get_mut(&name) {
            Some(known) => merge(known, inner, false),
            None => drop(set.insert(name, inner)),
        }
    }
}

/// What the schema says of how one value merges.
#[derive(Clone, Copy)]
struct Shape<'a> {
    schema: &'a Value,
    is_resource: bool,
}

/// The lists in `metadata`, of which a CRD's schema says nothing.
static METADATA: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| {
    serde_json::json!({ "properties": {
        "finalizers": { "x-kubernetes-list-type": "set" },
        "ownerReferences": {
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["uid"],
            "items": { "x-kubernetes-map-type": "atomic" },
        },
    } })
});

impl<'a> Shape<'a> {
    fn root(schema: &'a Value) -> Self {
        Self {
            schema,
            is_resource: true,
        }
    }

    fn child(self, step: &str) -> Self {
        let own = || {
            self.schema
                .get("items")
                .or_else(|| self.schema["properties"].get(step))
        };
        let schema = match step {
            "metadata" if self.is_resource => &METADATA,
            _ => own().unwrap_or(&self.schema["additionalProperties"]),
        };
        Self {
            schema,
            is_resource: schema["x-kubernetes-embedded-resource"] == true,
        }
    }

    fn keys(self) -> Option<&'a [Value]> {
        self.schema["x-kubernetes-list-map-keys"]
            .as_array()
            .map(Vec::as_slice)
    }

    fn is_atomic(self, value: &Value) -> bool {
        match value {
            Value::Array(_) => !matches!(
                self.schema["x-kubernetes-list-type"].as_str(),
                Some("set" | "map")
            ),
            Value::Object(_) => self.schema["x-kubernetes-map-type"] == "atomic",
            _ => true,
        }
    }
}
