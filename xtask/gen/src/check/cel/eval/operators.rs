//! Operators, conversions, optionals and the parts of times.
//!
//! Here and in the other libraries, `call` gives `None` for a call that is not the library's.

use std::cmp::Ordering;

use crdsmith_cel::scalar::Scalar::{Bool, Bytes, Double, Duration, Int, Null, Uint};
use crdsmith_cel::scalar::{self, Scalar};
use crdsmith_cel::time::{SECOND, Timestamp};

use super::value::{Key, ListKind, MapKind};
use super::{Fault, Outcome, Value, error, lists, no_overload};

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let ordered = |test: fn(Ordering) -> bool| args[0].compare(&args[1]).map(test);
    Ok(Some(match (name, args) {
        ("==", [a, b]) => a.equals(b)?.into(),
        // On the server, values that can't be compared differ.
        ("!=", [a, b]) => match a.equals(b) {
            Err(Fault::Error(reason)) if reason == "no such overload" => true.into(),
            outcome => (!outcome?).into(),
        },
        ("<", _) => ordered(Ordering::is_lt)?.into(),
        ("<=", _) => ordered(Ordering::is_le)?.into(),
        (">", _) => ordered(Ordering::is_gt)?.into(),
        (">=", _) => ordered(Ordering::is_ge)?.into(),
        ("!", [value]) => (!value.bool()?).into(),
        ("-", [Value::Scalar(Double(value))]) => (-value).into(),
        ("-", [Value::Scalar(Duration(nanos))]) => {
            Value::Scalar(arithmetic("-", &Duration(0), &Duration(*nanos))?)
        }
        ("-", [value]) => Value::Scalar(arithmetic("-", &Int(0), &Int(value.int()?))?),
        ("+", [Value::List(a), b]) => lists::concatenate(a, b.items()?)?,
        ("+" | "-" | "*" | "/" | "%", [Value::Scalar(a), Value::Scalar(b)]) => {
            Value::Scalar(arithmetic(name, a, b)?)
        }
        ("in", [key, Value::Map(map)]) => map.get(key)?.is_some().into(),
        ("in", [item, list]) => lists::contains(list.items()?, item).into(),
        ("size", [value]) => value
            .size()
            .map_or_else(no_overload, |size| Ok(size as i64))?
            .into(),
        ("type", [value]) => Value::Type(value.type_name().into()),
        ("dyn", [value]) => value.clone(),
        ("optional.none", _) => None.into(),
        ("optional.of", [value]) => Some(value.clone()).into(),
        ("optional.ofNonZeroValue", [value]) => (!is_zero(value)).then(|| value.clone()).into(),
        ("hasValue", [Value::Optional(value)]) => value.is_some().into(),
        ("value", [Value::Optional(Some(value))]) => Value::clone(value).readable()?,
        ("value", [Value::Optional(None)]) => return error("optional.none() dereference"),
        (_, [Value::Scalar(value)]) if let Some(converted) = scalar::convert(name, value) => {
            Value::Scalar(converted.map_err(Fault::Error)?)
        }
        (_, [Value::Scalar(Scalar::Timestamp(time)), zone @ ..]) => {
            return clock(name, *time, zone.first());
        }
        ("getHours", [Value::Scalar(Duration(nanos))]) => (nanos / 3_600_000_000_000).into(),
        ("getMinutes", [Value::Scalar(Duration(nanos))]) => (nanos / 60_000_000_000).into(),
        ("getSeconds", [Value::Scalar(Duration(nanos))]) => (nanos / 1_000_000_000).into(),
        ("getMilliseconds", [Value::Scalar(Duration(nanos))]) => (nanos / 1_000_000).into(),
        _ => return Ok(None),
    }))
}

/// A field, a map's value or a list's item. The result is an optional if `optional` is set or `owner` is one.
pub(super) fn index(owner: &Value, key: &Value, optional: bool) -> Outcome {
    let found = match owner {
        Value::Optional(None) => return Ok(None.into()),
        Value::Optional(Some(owner)) => return index(owner, key, true),
        Value::Map(map) => map.get(key)?,
        Value::List(list) => match key.key() {
            Ok(Key::Whole(position)) => usize::try_from(position)
                .ok()
                .and_then(|position| list.items.get(position)),
            _ => return no_overload(),
        },
        _ => None,
    };
    match (found.cloned().map(Value::readable).transpose()?, key) {
        (found, _) if optional => Ok(found.into()),
        (Some(found), _) => Ok(found),
        (None, Value::Scalar(key)) => {
            let reason = if matches!(owner, Value::List(_)) {
                "index out of bounds"
            } else {
                "no such key"
            };
            error(format!("{reason}: {}", key.text().unwrap_or_default()))
        }
        (None, _) => no_overload(),
    }
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Scalar(Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | Duration(0)) => true,
        Value::Scalar(Scalar::Timestamp(time)) => Timestamp::new(time.nanos - 1, 0).is_none(),
        // The server's own lists and maps never count as zero.
        Value::List(list) if !matches!(list.kind, ListKind::Built) => false,
        Value::Map(map) if map.kind != MapKind::Built => false,
        _ => value.size() == Some(0),
    }
}

pub(super) fn arithmetic(operator: &str, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
    fn whole<T: TryFrom<i128>>(
        operator: &str,
        a: impl Into<i128>,
        b: impl Into<i128>,
    ) -> Outcome<T> {
        let (a, b) = (a.into(), b.into());
        let result = match operator {
            "+" => Some(a + b),
            "-" => Some(a - b),
            "*" => a.checked_mul(b),
            "/" if b == 0 => return error("division by zero"),
            _ if b == 0 => return error("modulus by zero"),
            "/" => Some(a / b),
            _ => T::try_from(a / b).ok().map(|_| a % b),
        };
        result
            .and_then(|result| result.try_into().ok())
            .map_or_else(|| error("integer overflow"), Ok)
    }
    Ok(match (operator, a, b) {
        (_, Int(a), Int(b)) => Int(whole(operator, *a, *b)?),
        (_, Uint(a), Uint(b)) => Uint(whole(operator, *a, *b)?),
        ("+", Double(a), Double(b)) => Double(a + b),
        ("-", Double(a), Double(b)) => Double(a - b),
        ("*", Double(a), Double(b)) => Double(a * b),
        ("/", Double(a), Double(b)) => Double(a / b),
        ("+", Scalar::String(a), Scalar::String(b)) => Scalar::String([&**a, b].concat().into()),
        ("+", Bytes(a), Bytes(b)) => Bytes([&**a, b].concat().into()),
        ("+" | "-", Duration(a), Duration(b)) => Duration(whole(operator, *a, *b)?),
        ("-", Scalar::Timestamp(a), Scalar::Timestamp(b)) => {
            Duration(whole(operator, a.nanos, b.nanos)?)
        }
        ("+" | "-", Scalar::Timestamp(time), Duration(by))
        | ("+", Duration(by), Scalar::Timestamp(time)) => {
            let moved = Timestamp::new(whole(operator, time.nanos, *by)?, time.offset);
            Scalar::Timestamp(moved.map_or_else(|| error("timestamp overflow"), Ok)?)
        }
        _ => return no_overload(),
    })
}

/// The seconds by which a time zone is ahead of UTC.
fn zone_offset(zone: &str) -> Outcome<i64> {
    match zone
        .split_once(':')
        .map(|(hours, minutes)| (hours.parse::<i32>(), minutes.parse::<i32>()))
    {
        Some((Ok(hours), Ok(minutes))) => Ok(i64::from(hours) * 3600
            + i64::from(minutes) * if zone.starts_with('-') { -60 } else { 60 }),
        Some(_) => error(format!("invalid time zone: {zone}")),
        None if matches!(zone, "" | "UTC") => Ok(0),
        None => Err(Fault::Unsupported(format!(
            "the time zone `{zone}` needs the server's database of zones"
        ))),
    }
}

fn clock(name: &str, time: Timestamp, zone: Option<&Value>) -> Outcome<Option<Value>> {
    let civil = time.civil(zone.map_or(Ok(0), |zone| zone_offset(zone.str()?))?);
    let part = match name {
        "getFullYear" => civil.year,
        "getMonth" => civil.month - 1,
        "getDayOfYear" => civil.day_of_year,
        "getDayOfMonth" => civil.day - 1,
        "getDate" => civil.day,
        "getDayOfWeek" => civil.weekday,
        "getHours" => civil.second / 3600,
        "getMinutes" => civil.second / 60 % 60,
        "getSeconds" => civil.second % 60,
        "getMilliseconds" => (time.nanos.rem_euclid(SECOND) / 1_000_000) as i64,
        _ => return Ok(None),
    };
    Ok(Some(part.into()))
}
