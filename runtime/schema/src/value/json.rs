//! JSON values as the server decodes and compares them.
//!
//! To the server a number is an `int64` or else a `float64`, and kubectl sends `2.0` as `2`. So a
//! whole number is an integer however it is written.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::verdict;
use serde_json::{Map, Number, Value};

/// A value's kind, unless it is null.
#[must_use]
pub fn kind_of(value: &Value) -> Option<Kind> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => Kind::Boolean,
        Value::Number(number) if is_whole(number) => Kind::Integer,
        Value::Number(_) => Kind::Number,
        Value::String(_) => Kind::String,
        Value::Array(_) => Kind::Array,
        Value::Object(_) => Kind::Object,
    })
}

fn is_whole(number: &Number) -> bool {
    number.is_i64() || number.as_f64().is_some_and(verdict::is_whole)
}

/// The number, if the server decodes it as an integer.
pub fn as_integer(number: &Number) -> Option<i64> {
    if let Some(integer) = number.as_i64() {
        return Some(integer);
    }
    let float = number.as_f64()?;
    let is_integer = float.fract() == 0.0 && float.abs() < verdict::INTEGER_LIMIT;
    is_integer.then_some(float as i64)
}

/// Whether a value is this member of an `enum`. The server finds null in no list.
pub fn is_member(value: &Value, member: &Value) -> bool {
    match (value, member) {
        (Value::Null, _) => false,
        (Value::Number(number), Value::Number(member)) => casts_to(number, member),
        (Value::Array(_) | Value::Object(_), _) => canonical(value) == canonical(member),
        _ => value == member,
    }
}

/// The server casts a number to the member's type before it compares them.
fn casts_to(number: &Number, member: &Number) -> bool {
    let Some(member) = as_integer(member) else {
        return number.as_f64() == member.as_f64();
    };
    let truncated = number.as_f64().map(|float| float as i64);
    number.as_i64().or(truncated) == Some(member)
}

/// A copy in which equal values are written alike: whole numbers as integers, and fields in order.
#[must_use]
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) if let Some(integer) = as_integer(number) => integer.into(),
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => {
            let mut fields: Map<_, _> = fields
                .iter()
                .map(|(name, value)| (name.clone(), canonical(value)))
                .collect();
            fields.sort_keys();
            fields.into()
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn equal_values_are_written_alike() {
        let text = canonical(&json!({"b": [2.0, 2.5], "a": null})).to_string();
        assert_eq!(text, r#"{"a":null,"b":[2,2.5]}"#);
    }

    #[test]
    fn a_number_is_cast_to_the_type_of_the_member() {
        assert!(is_member(&json!(1.5), &json!(1)));
        assert!(!is_member(&json!(1), &json!(1.5)));
        assert!(!is_member(&json!(null), &json!(null)));
    }
}
