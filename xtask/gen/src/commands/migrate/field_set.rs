//! A manager's `fieldsV1`, to and from the parts of an object that it names.
//!
//! The set is a tree. `f:NAME` is a field, `k:{KEYS}` an item of a keyed list, `v:VALUE` an item of
//! a set. A node is owned if it has no children, or has the child `.`.

use crdsmith_convert::ObjectPart;
use crdsmith_schema::openapi::Schema;
use serde_json::{Map, Value, json};

use super::merging::Merging;

/// The child by which a node that has others says that it is owned too.
const ITSELF: &str = ".";

/// The parts of `object` that `set` owns. What it names but the object lacks is left out.
pub(super) fn owned_parts(set: &Value, object: &Value, schema: &Schema) -> Vec<ObjectPart> {
    let mut parts = Vec::new();
    collect_owned(set, object, Merging::of_root(schema), &[], &mut parts);
    parts
}

/// `node` is the set's node for `value`, and `path` leads to that.
fn collect_owned(
    node: &Value,
    value: &Value,
    merging: Merging<'_>,
    path: &[String],
    parts: &mut Vec<ObjectPart>,
) {
    for (name, child_node) in node.as_object().into_iter().flatten() {
        let Some((step, child)) = find_child(name, value) else {
            continue;
        };
        let child_merging = merging.child(&step);
        let child_path = [path, &[step]].concat();
        if is_owned(child_node) {
            parts.push(ObjectPart {
                path: child_path.clone(),
                is_whole: name.starts_with("v:") || child_merging.is_atomic(child),
            });
        }
        collect_owned(child_node, child, child_merging, &child_path, parts);
    }
}

fn is_owned(node: &Value) -> bool {
    node.as_object()
        .is_some_and(|children| children.is_empty() || children.contains_key(ITSELF))
}

/// The child of `value` that a node's name stands for, with its key or index.
fn find_child<'a>(name: &str, value: &'a Value) -> Option<(String, &'a Value)> {
    let (prefix, text) = name.split_once(':')?;
    if prefix == "f" {
        return Some((text.to_owned(), value.get(text)?));
    }
    let wanted: Value = serde_json::from_str(text).ok()?;
    let is_wanted = |item: &Value| match &wanted {
        Value::Object(keys) if prefix == "k" => has_keys(item, keys),
        _ => *item == wanted,
    };
    let index = value.as_array()?.iter().position(is_wanted)?;
    Some((index.to_string(), &value[index]))
}

fn has_keys(item: &Value, keys: &Map<String, Value>) -> bool {
    keys.iter().all(|(key, wanted)| item[key] == *wanted)
}

/// Adds a part of `object` to `set`, unless the object lacks it. Nobody owns the root.
pub(super) fn add(set: &mut Value, part: &ObjectPart, object: &Value, schema: &Schema) {
    if part.path.is_empty() {
        return;
    }
    if let Some(owning) = node_owning(&part.path, part.is_whole, object, Merging::of_root(schema)) {
        merge(set, owning);
    }
}

/// The node for `value` that owns just what `path` leads to. It ends early at an atomic value.
fn node_owning(
    path: &[String],
    is_whole: bool,
    value: &Value,
    merging: Merging<'_>,
) -> Option<Value> {
    if merging.is_atomic(value) {
        return Some(json!({}));
    }
    let mut node = Map::new();
    if let [step, later_steps @ ..] = path {
        let child = child_owning(step, later_steps, is_whole, value, merging)?;
        node.insert(child.name, child.node);
    } else if is_whole {
        for step in steps_into(value) {
            let child = child_owning(&step, &[], is_whole, value, merging)?;
            node.insert(child.name, child.node);
        }
        if !node.is_empty() {
            node.insert(ITSELF.to_owned(), json!({}));
        }
    }
    Some(Value::Object(node))
}

/// A node, with the name that it has in its parent.
struct NamedNode {
    name: String,
    node: Value,
}

/// As [`node_owning`], for the child of `parent` at `step`. `merging` is the parent's.
fn child_owning(
    step: &str,
    later_steps: &[String],
    is_whole: bool,
    parent: &Value,
    merging: Merging<'_>,
) -> Option<NamedNode> {
    let child = child_at(parent, step)?;
    let keys = merging.list_keys();
    // A set's item is named by all of its value, so nothing inside it has an owner of its own.
    if parent.is_array() && keys.is_empty() {
        return Some(NamedNode {
            name: format!("v:{child}"),
            node: json!({}),
        });
    }
    let name = if keys.is_empty() {
        format!("f:{step}")
    } else {
        format!("k:{}", keys_of(child, keys))
    };
    let node = node_owning(later_steps, is_whole, child, merging.child(step))?;
    Some(NamedNode { name, node })
}

/// Each key of an object, or each index of a list.
fn steps_into(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        Value::Object(entries) => entries.keys().cloned().collect(),
        _ => Vec::new(),
    }
}

fn child_at<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    }
}

/// An item's keys, sorted as the server writes them.
fn keys_of(item: &Value, keys: &[String]) -> Value {
    let mut keys: Vec<&String> = keys.iter().collect();
    keys.sort_unstable();
    keys.into_iter()
        .filter_map(|key| Some((key, item.get(key)?.clone())))
        .collect()
}

/// Makes `set` the union of the two.
pub(super) fn merge(set: &mut Value, more: Value) {
    let Value::Object(children) = set else {
        return;
    };
    let Value::Object(more_children) = more else {
        return;
    };
    for (name, node) in more_children {
        let Some(known) = children.get_mut(&name) else {
            children.insert(name, node);
            continue;
        };
        // An empty node owns itself, and must say so once it has children. An empty root doesn't.
        if let Value::Object(known) = known
            && let Value::Object(node) = &node
            && known.is_empty() != node.is_empty()
        {
            known.insert(ITSELF.to_owned(), json!({}));
        }
        merge(known, node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn schema() -> Schema {
        let schema = json!({"type": "object", "properties": {
            "args": {"type": "array", "items": {"type": "string"}},
            "ports": {
                "type": "array",
                "x-kubernetes-list-type": "map",
                "x-kubernetes-list-map-keys": ["name"],
                "items": {"type": "object"},
            },
        }});
        serde_json::from_value(schema).unwrap()
    }

    fn object() -> Value {
        json!({
            "args": ["a", "b"],
            "metadata": {"finalizers": ["x", "y"]},
            "ports": [{"name": "a", "port": 1}, {"name": "b", "port": 2}],
        })
    }

    fn part(path: &str, is_whole: bool) -> ObjectPart {
        let path = path.split('.').map(str::to_owned).collect();
        ObjectPart { path, is_whole }
    }

    fn set_of(parts: &[ObjectPart]) -> Value {
        let mut set = json!({});
        for part in parts {
            add(&mut set, part, &object(), &schema());
        }
        set
    }

    #[test]
    fn a_set_and_its_parts_give_each_other() {
        let set = json!({
            "f:args": {},
            "f:metadata": {"f:finalizers": {r#"v:"y""#: {}}},
            "f:ports": {r#"k:{"name":"b"}"#: {".": {}, "f:port": {}}},
        });
        let parts = [
            part("args", true),
            part("metadata.finalizers.1", true),
            part("ports.1", false),
            part("ports.1.port", true),
        ];
        assert_eq!(owned_parts(&set, &object(), &schema()), parts);
        assert_eq!(set_of(&parts), set);
    }

    #[test]
    fn a_whole_part_owns_all_inside_and_an_atomic_one_has_no_inside() {
        let item = json!({".": {}, "f:name": {}, "f:port": {}});
        let expected = json!({"f:ports": {r#"k:{"name":"a"}"#: item}});
        assert_eq!(set_of(&[part("ports.0", true)]), expected);
        assert_eq!(set_of(&[part("args.1", true)]), json!({"f:args": {}}));
    }

    #[test]
    fn what_the_object_lacks_is_left_out() {
        let set = json!({"f:gone": {}, "f:ports": {r#"k:{"name":"z"}"#: {}}});
        assert_eq!(owned_parts(&set, &object(), &schema()), []);
        assert_eq!(set_of(&[part("ports.2.port", true)]), json!({}));
    }
}
