//! Puts what a conversion lost into the object's annotations, if it fits there.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::entry::{Entry, as_object, keepable_name_in};
use super::keepable::Keepable;
use crate::error::ConversionError;

/// What the API server allows an object's annotations, keys and values together.
const MAX_BYTES: usize = 256 << 10;
/// From this many on, they are near that.
const CROWDED_BYTES: usize = MAX_BYTES / 4 * 3;

/// A value, or a part of one, that the version being converted to can't show.
pub(crate) struct Lost<'plan> {
    pub(crate) keepable: &'plan Keepable,
    pub(crate) entry: Entry,
}

/// Adds an annotation for each of `lost`.
pub(crate) fn store(object: &mut Value, lost: &[Lost<'_>]) -> Result<(), ConversionError> {
    if lost.is_empty() {
        return Ok(());
    }
    let Some(annotations) = make_annotations(object) else {
        return Err(ConversionError::new("is not an object").within(".metadata.annotations"));
    };
    for Lost { keepable, entry } in lost {
        let text = serde_json::to_string(entry).map_err(ConversionError::new)?;
        annotations.insert(entry.key(&keepable.name), text.into());
    }
    let total = total_bytes(annotations);
    if total > MAX_BYTES {
        return Err(too_large(annotations, lost, total));
    }
    Ok(())
}

/// Whether the object keeps a value, and its annotations are near their limit.
pub(crate) fn is_crowded(object: &Value) -> bool {
    let Some(annotations) = object["metadata"]["annotations"].as_object() else {
        return false;
    };
    let mut keys = annotations.keys();
    total_bytes(annotations) >= CROWDED_BYTES && keys.any(|key| keepable_name_in(key).is_some())
}

fn total_bytes(annotations: &Map<String, Value>) -> usize {
    annotations.iter().map(|(key, text)| bytes(key, text)).sum()
}

/// The object's annotations, which are added if it has none.
fn make_annotations(object: &mut Value) -> Option<&mut Map<String, Value>> {
    let root = object.as_object_mut()?;
    let metadata = as_object(root.entry("metadata").or_insert(Value::Null))?;
    as_object(metadata.entry("annotations").or_insert(Value::Null))
}

fn bytes(key: &str, text: &Value) -> usize {
    key.len() + text.as_str().map_or(0, str::len)
}

/// Blames the lost field that takes most room.
fn too_large(annotations: &Map<String, Value>, lost: &[Lost<'_>], total: usize) -> ConversionError {
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    for (key, text) in annotations {
        if let Some(name) = keepable_name_in(key) {
            *sizes.entry(name).or_default() += bytes(key, text);
        }
    }
    let size_of = |lost: &Lost<'_>| sizes[lost.keepable.name.as_str()];
    let largest = lost.iter().max_by_key(|lost| size_of(lost));
    let size = largest.map_or(0, size_of);
    let field = largest.map(|lost| lost.keepable.path.label());
    let cause = format!(
        "that version can't show it, and keeping it takes {size} bytes, which brings the \
         annotations to {total}, past their limit of 256 KiB; shrink it, or use a version that \
         has it"
    );
    ConversionError::new(cause).within(field.unwrap_or_default())
}
