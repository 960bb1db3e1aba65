//! Carries a change over from what Rust sees of a value to what is stored.
//!
//! Rust's view lacks the fields that its type doesn't know, and has the defaults that it fills in.
//! Whatever the change leaves alone stays as it is stored, inside the items of lists too.

use serde_json::{Map, Value};

use crate::pairing::pair;

/// What becomes of the unknown fields in an object that Rust no longer writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remains {
    /// They stay, as when Rust only leaves out a struct that has become empty.
    Kept,
    /// They go with it, as when an `Option` has become `None`.
    Dropped,
}

/// `stored`, changed as `before` was changed into `after`.
#[must_use]
pub fn carry(stored: &Value, before: &Value, after: &Value, remains: Remains) -> Value {
    if before == after {
        return stored.clone();
    }
    match (stored, before, after) {
        (Value::Object(stored), _, Value::Object(after)) => {
            let nothing = Map::new();
            let before = before.as_object().unwrap_or(&nothing);
            carry_fields(stored, before, after, remains).into()
        }
        (Value::Array(stored), Value::Array(before), Value::Array(after)) => {
            carry_items(stored, before, after, remains).into()
        }
        _ => after.clone(),
    }
}

fn carry_fields(
    stored: &Map<String, Value>,
    before: &Map<String, Value>,
    after: &Map<String, Value>,
    remains: Remains,
) -> Map<String, Value> {
    let mut fields = stored.clone();
    for (name, old) in before.iter().filter(|(name, _)| !after.contains_key(*name)) {
        let removed = fields.remove(name).filter(|_| remains == Remains::Kept);
        if let Some(unknown) = removed.and_then(|removed| unknown_in(&removed, old)) {
            fields.insert(name.clone(), unknown);
        }
    }
    for (name, new) in after {
        let old = before.get(name);
        if old == Some(new) {
            continue;
        }
        let carried = match stored.get(name) {
            Some(stored) if !new.is_null() => {
                carry(stored, old.unwrap_or(&Value::Null), new, remains)
            }
            _ => new.clone(),
        };
        fields.insert(name.clone(), carried);
    }
    fields
}

/// The fields of `stored` that `seen` lacks, if there are any.
fn unknown_in(stored: &Value, seen: &Value) -> Option<Value> {
    let unknown = carry_fields(
        stored.as_object()?,
        seen.as_object()?,
        &Map::new(),
        Remains::Kept,
    );
    (!unknown.is_empty()).then(|| unknown.into())
}

fn carry_items(
    stored: &[Value],
    before: &[Value],
    after: &[Value],
    remains: Remains,
) -> Vec<Value> {
    // A Rust set has an order of its own.
    let stored_as = pair(stored, before);
    let was = pair(before, after);
    let carry_item = |(new, old): (&Value, Option<usize>)| match old
        .and_then(|old| Some((stored_as[old]?, old)))
    {
        Some((source, old)) => carry(&stored[source], &before[old], new, remains),
        None => new.clone(),
    };
    after.iter().zip(was).map(carry_item).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_changed_is_written_and_a_null_is_a_value() {
        let stored = json!({ "same": 1, "gone": 2, "unknown": 3, "nulled": 4 });
        let before = json!({ "same": 1, "gone": 2, "filled": 5, "nulled": 4 });
        let after = json!({ "same": 1, "filled": 5, "nulled": null, "new": {} });
        let expected = json!({ "same": 1, "unknown": 3, "nulled": null, "new": {} });
        assert_eq!(carry(&stored, &before, &after, Remains::Dropped), expected);
    }

    #[test]
    fn the_items_of_a_set_keep_their_own_unknown_fields() {
        let stored = json!([{ "id": 2, "note": "two" }, { "id": 1, "note": "one" }]);
        let before = json!([{ "id": 1 }, { "id": 2 }]);
        let after = json!([{ "id": 0 }, { "id": 1 }, { "id": 2 }]);
        let expected = json!([{ "id": 0 }, { "id": 1, "note": "one" }, { "id": 2, "note": "two" }]);
        assert_eq!(carry(&stored, &before, &after, Remains::Dropped), expected);
    }

    #[test]
    fn what_is_left_of_a_removed_object_stays_only_on_request() {
        let stored = json!({ "a": { "b": { "known": 1, "unknown": 2 }, "c": { "known": 3 } } });
        let before = json!({ "a": { "b": { "known": 1 }, "c": { "known": 3 } } });
        let left = |remains| carry(&stored, &before, &json!({}), remains);
        assert_eq!(
            left(Remains::Kept),
            json!({ "a": { "b": { "unknown": 2 } } })
        );
        assert_eq!(left(Remains::Dropped), json!({}));
    }
}
