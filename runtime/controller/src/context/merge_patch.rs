//! Writes only what differs, so that fields which the Rust type lacks, or fills with defaults, stay as stored.

use serde_json::{Map, Value};

/// The JSON merge patch that turns `old` into `new`, unless they are equal.
pub(super) fn diff(old: &Value, new: &Value) -> Option<Value> {
    let (Value::Object(old), Value::Object(new)) = (old, new) else {
        return (old != new).then(|| new.clone());
    };
    let removed = old
        .keys()
        .filter(|key| !new.contains_key(*key))
        .map(|key| (key.clone(), Value::Null));
    let changed = new.iter().filter_map(|(key, value)| {
        Some((
            key.clone(),
            diff(old.get(key).unwrap_or(&Value::Null), value)?,
        ))
    });
    let patch: Map<_, _> = removed.chain(changed).collect();
    (!patch.is_empty()).then_some(Value::Object(patch))
}
