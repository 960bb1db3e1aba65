//! One annotation: its key, and the JSON that it holds.
//!
//! Each part that can have an owner of its own gets an annotation of its own. To prune a field,
//! server-side apply converts the object to the version of every other manager, and puts back any
//! annotation that is still there. So a value is split as far as it merges, and joined on reading.

use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::identity::{identities, list_keys};
use crate::canonical::digest;

const PREFIX: &str = "format1.kept.crdsmith.io/";
/// How deep a value is split.
const MAX_DEPTH: usize = 16;

/// What one annotation holds.
#[derive(Deserialize, Serialize)]
pub(crate) struct Entry {
    /// The map key or the list item's identity at each container on the way to the field, outermost
    /// first.
    #[serde(rename = "at", default, skip_serializing_if = "Vec::is_empty")]
    pub(super) containers: Vec<Value>,
    /// The way from the field to this part of it.
    #[serde(rename = "in", default, skip_serializing_if = "Vec::is_empty")]
    pub(super) inside: Vec<Inside>,
    value: Value,
    /// If this part is a list's item, what tells it from the others, wherever it moves.
    #[serde(skip)]
    identity: Option<Value>,
}

/// A step from a value to a part of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(untagged)]
pub(super) enum Inside {
    Key(String),
    Index(usize),
}

impl Entry {
    /// One entry for all of `value`.
    pub(crate) fn whole(value: Value) -> Self {
        Self::part(Vec::new(), value, None)
    }

    fn part(inside: Vec<Inside>, value: Value, identity: Option<Value>) -> Self {
        Self {
            containers: Vec::new(),
            inside,
            value,
            identity,
        }
    }

    /// Reads an annotation's text. `None` if it is not something that we could have written.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let entry: Self = serde_json::from_str(text).ok()?;
        (entry.inside.len() <= MAX_DEPTH).then_some(entry)
    }

    /// Notes the next container on the way out, by the key or the identity that leads into it.
    pub(crate) fn enclose_in(&mut self, step: Value) {
        self.containers.insert(0, step);
    }

    /// Gives the parts of the value that merge one by one: the keys of an object, and the items of
    /// a set or keyed list. `schema` is the value's.
    pub(crate) fn split(self, schema: Option<&Schema>, give: &mut impl FnMut(Self)) {
        if self.inside.len() == MAX_DEPTH {
            return give(self);
        }
        let way_to = |step| [&self.inside[..], &[step]].concat();
        match self.value {
            Value::Object(entries) if !entries.is_empty() && merges_by_key(schema) => {
                for (key, value) in entries {
                    let part_schema = schema.and_then(|schema| schema.child(&key));
                    let part = Self::part(way_to(Inside::Key(key)), value, None);
                    part.split(part_schema, give);
                }
            }
            Value::Array(items) if !items.is_empty() && merges_by_item(schema) => {
                let identities = identities(&items, &list_keys(schema));
                for (index, (item, identity)) in items.into_iter().zip(identities).enumerate() {
                    let inside = way_to(Inside::Index(index));
                    give(Self::part(inside, item, Some(identity)));
                }
            }
            _ => give(self),
        }
    }

    /// Adds the part to `whole`, unless it contradicts an earlier one. An item goes last in its
    /// list, so parts must come in order.
    pub(super) fn join(self, whole: &mut Value) {
        let mut target = whole;
        for step in self.inside {
            match make_child(target, step) {
                Some(child) => target = child,
                None => return,
            }
        }
        *target = self.value;
    }

    /// The key of its annotation. A digest tells apart the entries of one keepable.
    pub(super) fn key(&self, keepable_name: &str) -> String {
        if self.containers.is_empty() && self.inside.is_empty() {
            return [PREFIX, keepable_name].concat();
        }
        let mut steps = self.containers.clone();
        steps.extend(self.inside.iter().map(|step| match step {
            Inside::Key(key) => json!(key),
            Inside::Index(_) => json!(self.identity),
        }));
        format!("{}.{PREFIX}{keepable_name}", digest(&Value::Array(steps)))
    }
}

/// The keepable's name in an annotation's key, if the key is one of ours.
pub(crate) fn keepable_name_in(key: &str) -> Option<&str> {
    let (before, name) = key.split_once(PREFIX)?;
    (before.is_empty() || before.ends_with('.')).then_some(name)
}

fn merges_by_key(object: Option<&Schema>) -> bool {
    object.is_none_or(|schema| !schema.facts().atomic)
}

pub(crate) fn merges_by_item(list: Option<&Schema>) -> bool {
    list.is_some_and(|schema| !schema.facts().atomic && schema.items().is_some())
}

/// The child at `step`, which is null if it is new. `None` if `parent` is of another type.
fn make_child(parent: &mut Value, step: Inside) -> Option<&mut Value> {
    match step {
        Inside::Key(key) => Some(as_object(parent)?.entry(key).or_insert(Value::Null)),
        Inside::Index(_) => {
            if parent.is_null() {
                *parent = Value::Array(Vec::new());
            }
            Some(parent.as_array_mut()?.push_mut(Value::Null))
        }
    }
}

/// The object that `value` is, or becomes if it is null.
pub(super) fn as_object(value: &mut Value) -> Option<&mut Map<String, Value>> {
    if value.is_null() {
        *value = Value::Object(Map::new());
    }
    value.as_object_mut()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(value: Value, schema: Value) -> Vec<Entry> {
        let schema: Schema = serde_json::from_value(schema).unwrap();
        let mut parts = Vec::new();
        Entry::whole(value).split(Some(&schema), &mut |part| parts.push(part));
        parts
    }

    #[test]
    fn keys_and_texts_are_those_of_format_1() {
        let whole = Entry::whole(json!(true));
        let key = "format1.kept.crdsmith.io/v1.spec.autoCleanup";
        assert_eq!(whole.key("v1.spec.autoCleanup"), key);
        assert_eq!(serde_json::to_string(&whole).unwrap(), r#"{"value":true}"#);

        let mut in_item = Entry::whole(json!(3));
        in_item.enclose_in(json!({"key": {"name": "a"}}));
        let key = "b35b3a497b77c5bc.format1.kept.crdsmith.io/v1.spec.routes.weight";
        let text = r#"{"at":[{"key":{"name":"a"}}],"value":3}"#;
        assert_eq!(in_item.key("v1.spec.routes.weight"), key);
        assert_eq!(serde_json::to_string(&in_item).unwrap(), text);

        let part = &split(json!({"cpu": 2}), json!({"type": "object"}))[0];
        let key = "385bbe7c053431dc.format1.kept.crdsmith.io/v1.spec.limits";
        let text = r#"{"in":["cpu"],"value":2}"#;
        assert_eq!(part.key("v1.spec.limits"), key);
        assert_eq!(serde_json::to_string(part).unwrap(), text);
    }

    #[test]
    fn a_value_is_split_as_far_as_it_merges_and_joins_again() {
        let schema = json!({"type": "object", "properties": {
            "atomic": {"type": "array", "items": {}},
            "set": {"type": "array", "items": {}, "x-kubernetes-list-type": "set"},
        }});
        let value = json!({"atomic": [1, 2], "set": [3, 4]});
        let parts = split(value.clone(), schema);
        let expected = json!([
            {"in": ["atomic"], "value": [1, 2]},
            {"in": ["set", 0], "value": 3},
            {"in": ["set", 1], "value": 4},
        ]);
        assert_eq!(json!(parts), expected);

        let mut joined = Value::Null;
        for part in parts {
            part.join(&mut joined);
        }
        assert_eq!(joined, value);
    }

    #[test]
    fn a_part_that_contradicts_an_earlier_one_is_dropped() {
        let mut joined = json!({"a": 1});
        let part = Entry::parse(r#"{"in":["a","b"],"value":2}"#).unwrap();
        part.join(&mut joined);
        assert_eq!(joined, json!({"a": 1}));
    }

    #[test]
    fn only_our_own_domain_is_ours() {
        let name_after = |before: &str| {
            let key = format!("{before}{PREFIX}v1.a");
            keepable_name_in(&key).map(str::to_owned)
        };
        assert_eq!(name_after("").as_deref(), Some("v1.a"));
        assert_eq!(name_after("0123.").as_deref(), Some("v1.a"));
        assert_eq!(name_after("not"), None);
    }
}
