//! Operators, conversions and optionals.

use super::{arithmetic, lists};
use crate::error::{Outcome, failure, no_overload};
use crate::value::{Key, Value};
use crdsmith_cel::scalar::{self, Scalar};
use crdsmith_cel::time::Timestamp;

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("==", [a, b]) => a.equals(b)?.into(),
        ("!=", [a, b]) => differ(a, b)?.into(),
        ("<", [a, b]) => a.compare(b)?.is_lt().into(),
        ("<=", [a, b]) => a.compare(b)?.is_le().into(),
        (">", [a, b]) => a.compare(b)?.is_gt().into(),
        (">=", [a, b]) => a.compare(b)?.is_ge().into(),
        ("!", [value]) => (!value.bool()?).into(),
        ("-", [value]) => Value::Scalar(arithmetic::negate(value.scalar()?)?),
        ("+", [Value::List(a), b]) => lists::concatenate(a, b.items()?)?,
        ("+" | "-" | "*" | "/" | "%", [Value::Scalar(a), Value::Scalar(b)]) => {
            Value::Scalar(arithmetic::apply(name, a, b)?)
        }
        ("in", [key, Value::Map(map)]) => map.get(key)?.is_some().into(),
        ("in", [item, list]) => lists::contains(list.items()?, item).into(),
        ("size", [value]) => (value.size().ok_or_else(no_overload)? as i64).into(),

        ("type", [value]) => Value::Type(value.type_name().into()),
        ("dyn", [value]) => value.clone(),
        (_, [Value::Scalar(value)]) if scalar::is_conversion(name) => {
            Value::Scalar(scalar::convert(name, value).map_err(failure)?)
        }

        ("optional.none", _) => Value::Optional(None),
        ("optional.ofNonZeroValue", [value]) if is_zero(value) => Value::Optional(None),
        ("optional.of" | "optional.ofNonZeroValue", [value]) => Some(value.clone()).into(),
        ("hasValue", [Value::Optional(content)]) => content.is_some().into(),
        ("value", [Value::Optional(Some(content))]) => Value::clone(content).readable()?,
        ("value", [Value::Optional(None)]) => return Err(failure("optional.none() dereference")),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// On the server, values that can't be compared differ.
fn differ(a: &Value, b: &Value) -> Outcome<bool> {
    match a.equals(b) {
        Ok(equal) => Ok(!equal),
        Err(error) if error.is_no_overload() => Ok(true),
        Err(error) => Err(error),
    }
}

/// A field, a map's value or a list's item. The result is an optional if `optional` is set or
/// `owner` is one.
pub(crate) fn index(owner: &Value, key: &Value, optional: bool) -> Outcome<Value> {
    let found = match owner {
        Value::Optional(None) => return Ok(Value::Optional(None)),
        Value::Optional(Some(content)) => return index(content, key, true),
        Value::Map(map) => map.get(key)?,
        Value::List(list) => item(&list.items, key)?,
        _ => None,
    };
    let found = found.cloned().map(Value::readable).transpose()?;
    if optional {
        return Ok(found.into());
    }
    if let Some(found) = found {
        return Ok(found);
    }
    let reason = match owner {
        Value::List(_) => "index out of bounds",
        _ => "no such key",
    };
    let key = key.scalar()?.text().unwrap_or_default();
    Err(failure(format!("{reason}: {key}")))
}

/// Any whole number is an index, even a double.
fn item<'v>(items: &'v [Value], index: &Value) -> Outcome<Option<&'v Value>> {
    let Ok(Key::Whole(index)) = index.key() else {
        return Err(no_overload());
    };
    Ok(usize::try_from(index)
        .ok()
        .and_then(|index| items.get(index)))
}

fn is_zero(value: &Value) -> bool {
    use Scalar::{Bool, Double, Duration, Int, Null, Uint};
    match value {
        Value::Scalar(Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | Duration(0)) => true,
        // Go's zero time is the earliest that there is.
        Value::Scalar(Scalar::Timestamp(time)) => Timestamp::new(time.nanos - 1, 0).is_none(),
        // The server's own lists and maps never count as zero.
        _ => !value.has_schema() && value.size() == Some(0),
    }
}
