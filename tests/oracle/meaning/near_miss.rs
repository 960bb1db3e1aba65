//! JSON that is almost a value, and what Rust loses of it.
//!
//! A near miss is made with no regard to the type, so it may be valid. The server may refuse it or
//! store it, but what it stores Rust must decode whole.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value as Json;

use super::leaves::meanings;

/// `json` with a key removed, a value nulled, or a key taken over from `other`. Those give half a
/// flattened struct, a variant with no content, and the fields of two variants.
pub fn near_miss(rng: &mut Rng, json: &Json, other: &Json) -> Json {
    let mut missed = json.clone();
    let mut objects = Vec::new();
    find_objects(json, String::new(), &mut objects);
    let pointer = rng.choice(objects).unwrap_or_default();
    let Some(Json::Object(object)) = missed.pointer_mut(&pointer) else {
        return missed;
    };
    let theirs = other.pointer(&pointer).and_then(Json::as_object);
    let differing = theirs
        .into_iter()
        .flatten()
        .filter(|(key, value)| object.get(*key) != Some(value));
    let taken = rng.choice(Vec::from_iter(differing));
    let key = rng.choice(Vec::from_iter(object.keys().cloned()));
    match (rng.u8(..3), key, taken) {
        (0, _, Some((key, value))) => object.insert(key.clone(), value.clone()),
        (1, Some(key), _) => object.insert(key, Json::Null),
        (_, Some(key), _) => object.remove(&key),
        _ => None,
    };
    missed
}

fn find_objects(json: &Json, pointer: String, found: &mut Vec<String>) {
    match json {
        Json::Object(object) => {
            for (key, value) in object {
                find_objects(value, format!("{pointer}/{key}"), found);
            }
            found.push(pointer);
        }
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                find_objects(item, format!("{pointer}/{index}"), found);
            }
        }
        _ => {}
    }
}

/// A place in some JSON, with no positions in its path, since Rust may reorder a set.
#[derive(PartialEq)]
pub struct Place<'a> {
    pub path: String,
    pub value: &'a Json,
}

fn find_places<'a>(json: &'a Json, path: String, found: &mut Vec<Place<'a>>) {
    match json {
        Json::Object(object) => {
            for (key, value) in object {
                find_places(value, format!("{path}.{key}"), found);
            }
        }
        Json::Array(items) => {
            for item in items {
                find_places(item, format!("{path}[]"), found);
            }
        }
        _ => {}
    }
    found.push(Place { path, value: json });
}

fn places(json: &Json) -> Vec<Place<'_>> {
    let mut found = Vec::new();
    find_places(json, String::new(), &mut found);
    found
}

/// The places of `json` that `written` lacks.
pub fn missing<'a>(json: &'a Json, written: &Json) -> Vec<Place<'a>> {
    let kept = BTreeSet::from_iter(places(written).into_iter().map(|place| place.path));
    let mut lacking = places(json);
    lacking.retain(|place| !kept.contains(&place.path));
    lacking
}

/// `json` without the fields at the `path` of a [`Place`].
pub fn without(json: &Json, path: &str) -> Json {
    match json {
        Json::Object(object) => {
            let kept = object.iter().filter_map(|(key, value)| {
                let rest = path.strip_prefix(&format!(".{key}")).unwrap_or("?");
                (!rest.is_empty()).then(|| (key.clone(), without(value, rest)))
            });
            Json::Object(kept.collect())
        }
        Json::Array(items) if let Some(rest) = path.strip_prefix("[]") => {
            items.iter().map(|item| without(item, rest)).collect()
        }
        _ => json.clone(),
    }
}

/// What becomes of a near miss on its way through the server and Rust.
pub struct Passage<'a> {
    pub sent: &'a Json,
    pub stored: &'a Json,
    /// The `Debug` text of what Rust decodes.
    pub meaning: &'a str,
    pub written: &'a Json,
    /// What the server stores of `written`.
    pub restored: &'a Json,
}

impl Passage<'_> {
    /// The path of a scalar that was sent and stored, and is lost in the end.
    ///
    /// One that the server puts back is a default. One that Rust holds is left out only because
    /// absence stands for it.
    pub fn dropped(&self) -> Option<String> {
        let sent = places(self.sent);
        let restored = places(self.restored);
        let is_dropped = |place: &Place| {
            let text = match place.value {
                Json::String(text) => text.escape_debug().to_string().replace("\\'", "'"),
                Json::Number(_) | Json::Bool(_) => place.value.to_string(),
                _ => return false,
            };
            // A time or some bytes look otherwise in Rust, and a root's `apiVersion` is its type's.
            let is_held = self.meaning.contains(&text)
                || place.path.ends_with(".apiVersion")
                || meanings(place.value).any(|leaf| self.meaning.contains(leaf));
            sent.contains(place) && !is_held && !restored.contains(place)
        };
        let unwritten = missing(self.stored, self.written);
        unwritten
            .into_iter()
            .find(is_dropped)
            .map(|place| place.path)
    }
}
