//! The annotations that hold what a version can't show. `docs/conversion.md` defines them.
//!
//! Stored objects carry them, so this format must be read for ever. Another takes another prefix.
//!
//! Each part that can have an owner of its own gets an annotation of its own. To prune a field, server-side apply
//! converts the object to the version of every other manager, and puts back any annotation that is still there.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::place::Place;
use crate::{ConversionError, identity};
use crdsmith_schema::openapi::{Schema, SchemaExt};

const PREFIX: &str = "format1.kept.crdsmith.io/";
/// What the API server allows an object's annotations, keys and values together.
const LIMIT: usize = 256 << 10;
/// How deep a value is split.
const MAX_INSIDE: usize = 16;

/// What one annotation holds.
#[derive(Deserialize, Serialize)]
pub(crate) struct Entry {
    /// The map key or the list item's identity at each container on the way to the field, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) at: Vec<Value>,
    /// The way from the field to this part of it.
    #[serde(rename = "in", default, skip_serializing_if = "Vec::is_empty")]
    inside: Vec<Inside>,
    value: Value,
    /// What tells a list's item from the others, wherever it moves.
    #[serde(skip)]
    item: Option<Value>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(untagged)]
enum Inside {
    Key(String),
    Position(usize),
}

impl Entry {
    pub(crate) fn whole(value: Value) -> Self {
        Self {
            at: Vec::new(),
            inside: Vec::new(),
            value,
            item: None,
        }
    }

    /// Gives the parts of the value that merge one by one: the keys of an object, and the items of a set or keyed list.
    pub(crate) fn split(self, schema: Option<&Schema>, give: &mut impl FnMut(Self)) {
        let part = |step, value, item| Self {
            at: Vec::new(),
            inside: [&self.inside[..], &[step]].concat(),
            value,
            item,
        };
        let is_atomic = |is_list| {
            schema.map_or(is_list, |schema| {
                schema.facts().atomic || is_list && schema.items().is_none()
            })
        };
        match self.value {
            _ if self.inside.len() == MAX_INSIDE => give(self),
            Value::Object(entries) if !entries.is_empty() && !is_atomic(false) => {
                for (key, value) in entries {
                    let inner = schema.and_then(|schema| schema.child(&key));
                    part(Inside::Key(key), value, None).split(inner, give);
                }
            }
            Value::Array(items) if !items.is_empty() && !is_atomic(true) => {
                let keys = schema.map(Schema::list_map_keys).unwrap_or_default();
                let identities =
                    identity::identities(&items, &Vec::from_iter(keys.iter().map(String::as_str)));
                for (position, (value, item)) in items.into_iter().zip(identities).enumerate() {
                    give(part(Inside::Position(position), value, Some(item)));
                }
            }
            _ => give(self),
        }
    }

    fn key(&self, place: &Place) -> String {
        if self.at.is_empty() && self.inside.is_empty() {
            return format!("{PREFIX}{}", place.name);
        }
        let inside = self.inside.iter().map(|step| match step {
            Inside::Key(key) => json!(key),
            Inside::Position(_) => json!(self.item),
        });
        let way = self.at.iter().cloned().chain(inside).collect();
        format!("{}.{PREFIX}{}", identity::digest(&way, false), place.name)
    }

    /// Adds the part to `whole`, unless it contradicts an earlier one.
    fn join(self, whole: &mut Value) -> Option<()> {
        let slot = self
            .inside
            .into_iter()
            .try_fold(whole, |parent, step| match step {
                Inside::Key(key) => Some(
                    or_empty(parent, Map::new())
                        .as_object_mut()?
                        .entry(key)
                        .or_insert(Value::Null),
                ),
                Inside::Position(_) => Some(
                    or_empty(parent, Vec::<Value>::new())
                        .as_array_mut()?
                        .push_mut(Value::Null),
                ),
            });
        slot.map(|slot| *slot = self.value)
    }
}

fn or_empty(slot: &mut Value, empty: impl Into<Value>) -> &mut Value {
    if slot.is_null() {
        *slot = empty.into();
    }
    slot
}

/// The [`Place::name`] in an annotation's key, if it is one of ours.
pub(crate) fn name_in(key: &str) -> Option<&str> {
    let (part, name) = key.split_once(PREFIX)?;
    (part.is_empty() || part.ends_with('.')).then_some(name)
}

/// The values that an object brought along, by their place's name and then by [`address`].
#[derive(Default)]
pub(crate) struct Kept {
    values: HashMap<String, HashMap<String, Value>>,
    /// Some value is inside a list or a map.
    pub(crate) is_nested: bool,
}

/// Extends the text under which [`Kept`] files a value by one step of its `at`.
pub(crate) fn address(text: &mut String, step: &Value) {
    identity::write(text, step, false);
    text.push(',');
}

impl Kept {
    /// Removes the annotations of both versions, and reads those of `to`. Any that can't be read is dropped. So are
    /// those of `from`: an object has no use for values of its own version, which could only be stale or forged.
    pub(crate) fn take(object: &mut Value, from: &str, to: &str) -> Self {
        let mut kept = Self::default();
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return kept;
        };
        let Some(Value::Object(annotations)) = metadata.get_mut("annotations") else {
            return kept;
        };
        let (before, mut entries) = (annotations.len(), Vec::new());
        annotations.retain(|key, text| {
            let Some(name) = name_in(key) else {
                return true;
            };
            let version = name.split('.').next();
            if version == Some(to)
                && let Some(Ok(entry)) = text.as_str().map(serde_json::from_str::<Entry>)
                && entry.inside.len() <= MAX_INSIDE
            {
                entries.push((name.to_owned(), entry));
            }
            version != Some(to) && version != Some(from)
        });
        if annotations.is_empty() && before > 0 {
            metadata.remove("annotations");
        }
        entries.sort_by(|(_, a), (_, b)| a.inside.cmp(&b.inside));
        for (name, entry) in entries {
            let mut text = String::new();
            entry.at.iter().for_each(|step| address(&mut text, step));
            kept.is_nested |= !text.is_empty();
            entry.join(
                kept.values
                    .entry(name)
                    .or_default()
                    .entry(text)
                    .or_default(),
            );
        }
        kept
    }

    /// Forgets the values of every place but these.
    pub(crate) fn only(mut self, names: &[&str]) -> Self {
        self.values.retain(|name, _| names.contains(&name.as_str()));
        self
    }

    pub(crate) fn of(&mut self, place: &Place) -> Option<&mut HashMap<String, Value>> {
        self.values.get_mut(&place.name)
    }
}

/// Adds what a conversion lost to the object's annotations.
pub(crate) fn store(object: &mut Value, lost: &[(&Place, Entry)]) -> Result<(), ConversionError> {
    if lost.is_empty() {
        return Ok(());
    }
    let annotations = ["metadata", "annotations"]
        .into_iter()
        .try_fold(object, |parent, key| {
            Some(or_empty(
                parent.as_object_mut()?.entry(key).or_insert(Value::Null),
                Map::new(),
            ))
        });
    let Some(Value::Object(annotations)) = annotations else {
        return Err(ConversionError::new("is not an object").within(".metadata.annotations"));
    };
    for (place, entry) in lost {
        annotations.insert(
            entry.key(place),
            serde_json::to_string(entry)
                .map_err(ConversionError::new)?
                .into(),
        );
    }
    let size = |(key, text): (&String, &Value)| key.len() + text.as_str().map_or(0, str::len);
    let total: usize = annotations.iter().map(size).sum();
    if total <= LIMIT {
        return Ok(());
    }
    let mut sizes = HashMap::<_, usize>::new();
    annotations.iter().for_each(|annotation| {
        *sizes.entry(name_in(annotation.0)).or_default() += size(annotation)
    });
    let largest = lost
        .iter()
        .map(|(place, _)| (sizes[&Some(place.name.as_str())], place))
        .max_by_key(|(size, _)| *size);
    let (size, field) = largest
        .map(|(size, place)| (size, place.path.label()))
        .unwrap_or_default();
    let cause = format!(
        "that version can't show it, and keeping it takes {size} bytes, which brings the annotations to {total}, \
         past their limit of 256 KiB; shrink it, or use a version that has it"
    );
    Err(ConversionError::new(cause).within(field))
}
