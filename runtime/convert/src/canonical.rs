//! Compares and digests JSON values, whichever client wrote them.
//!
//! The canonical text is equal for equal values: keys are sorted, and `1.0` is `1`, as the API
//! server writes it. Stored annotations hold digests of it, so it can never change.

use std::fmt::{self, Write};

use serde_json::{Map, Value};

const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// Whether the text has the fields that are null, false, 0 or empty.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zeros {
    Written,
    LeftOut,
}

/// The canonical text of `value`.
pub(crate) fn text(value: &Value) -> String {
    let mut text = String::new();
    append(&mut text, value);
    text
}

/// Adds the canonical text of `value` to `text`.
pub(crate) fn append(text: &mut String, value: &Value) {
    // Writing to a `String` can't fail.
    let _ = write_value(text, value, Zeros::Written);
}

/// The 64-bit FNV-1a hash of the canonical text, in hex.
pub(crate) fn digest(value: &Value) -> String {
    hash(&text(value))
}

/// As [`digest`], but blind to zero values, which typed clients add and drop.
pub(crate) fn digest_without_zeros(value: &Value) -> String {
    let mut text = String::new();
    let _ = write_value(&mut text, value, Zeros::LeftOut);
    hash(&text)
}

fn hash(text: &str) -> String {
    let mut hash = FNV_OFFSET_BASIS;
    for byte in text.bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    }
    format!("{hash:016x}")
}

/// Whether two values are equal, taking `1.0` for `1`.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            let has_float = a.is_f64() || b.is_f64();
            a == b || (has_float && a.as_f64() == b.as_f64())
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            let is_in_b = |(key, value)| b.get(key).is_some_and(|other| same(value, other));
            a.len() == b.len() && a.iter().all(is_in_b)
        }
        _ => a == b,
    }
}

fn write_value(out: &mut String, value: &Value, zeros: Zeros) -> fmt::Result {
    match value {
        Value::String(string) => write_string(out, string),
        Value::Number(number) if number.is_f64() => {
            write!(out, "{}", number.as_f64().unwrap_or_default())
        }
        Value::Array(items) => {
            out.write_char('[')?;
            for item in items {
                write_value(out, item, zeros)?;
                out.write_char(',')?;
            }
            out.write_char(']')
        }
        Value::Object(object) => write_object(out, object, zeros),
        _ => write!(out, "{value}"),
    }
}

/// Its length comes first, so it needs no escaping.
fn write_string(out: &mut String, string: &str) -> fmt::Result {
    write!(out, "{}:{string}", string.len())
}

fn write_object(out: &mut String, object: &Map<String, Value>, zeros: Zeros) -> fmt::Result {
    let mut entries: Vec<_> = object
        .iter()
        .filter(|(_, value)| zeros == Zeros::Written || !is_zero(value))
        .collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    out.write_char('{')?;
    for (key, value) in entries {
        write_string(out, key)?;
        out.write_char('=')?;
        write_value(out, value, zeros)?;
        out.write_char(',')?;
    }
    out.write_char('}')
}

/// Whether it is null, false, 0 or empty, or an object of nothing else.
pub(crate) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.values().all(is_zero),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_text_sorts_keys_counts_bytes_and_writes_whole_numbers_as_integers() {
        let value = json!({"b": [1.0, 2.5, null], "a": "é", "c": {"d": true}});
        assert_eq!(text(&value), "{1:a=2:é,1:b=[1,2.5,null,],1:c={1:d=true,},}");
    }

    #[test]
    fn the_hash_is_fnv_1a() {
        assert_eq!(hash(""), "cbf29ce484222325");
        assert_eq!(hash("a"), "af63dc4c8601ec8c");
    }

    #[test]
    fn zero_fields_are_left_out_but_zero_items_are_not() {
        let padded = json!({"a": [0], "b": 0, "c": "", "d": [], "e": {"f": false}, "g": null});
        assert_eq!(digest_without_zeros(&padded), digest(&json!({"a": [0]})));
        assert_ne!(digest_without_zeros(&padded), digest(&padded));
    }

    #[test]
    fn a_float_equals_its_integer_but_large_integers_stay_apart() {
        assert!(same(&json!({"a": [1]}), &json!({"a": [1.0]})));
        assert!(!same(&json!(u64::MAX), &json!(u64::MAX - 1)));
        assert!(!same(&json!({"a": 1}), &json!({"a": 1, "b": null})));
    }
}
