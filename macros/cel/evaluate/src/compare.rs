//! The equality and the order of values.
//!
//! Equality is not symmetric. The left operand decides how lists are compared: a set or a keyed
//! list ignores order. It also decides whether a right operand of another type differs or fails.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value as Json;

use super::error::{Outcome, failure, invalid_data, no_overload};
use super::value::{List, ListKind, Map, Value};
use crdsmith_cel::escape;
use crdsmith_cel::scalar::Scalar;

/// What tells an item of a keyed list from the others: the text of each of its keys.
type ItemKey = Vec<Option<Rc<str>>>;

impl Value {
    pub(super) fn equals(&self, other: &Self) -> Outcome<bool> {
        Ok(match (self, other) {
            (Self::Mistyped, _) => return Err(invalid_data()),
            (Self::Scalar(a), Self::Scalar(b)) => order(a, b).map_or(a == b, Ordering::is_eq),
            (Self::Scalar(_), _) | (_, Self::Scalar(Scalar::Null)) => false,
            (Self::List(a), Self::List(b)) => lists_equal(a, b)?,
            (Self::Map(a), Self::Map(b)) => maps_equal(a, b)?,
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.equals(b)?,
            (Self::Optional(a), Self::Optional(b)) => a.is_none() && b.is_none(),
            (Self::Type(a), Self::Type(b)) | (Self::Format(a), Self::Format(b)) => a == b,
            (Self::Url(a), Self::Url(b)) => a == b,
            (Self::Quantity(a), Self::Quantity(b)) => a.equals(b)?,
            (Self::Semver(a), Self::Semver(b)) => a.compare(b).is_eq(),
            (Self::Ip(a), Self::Ip(b)) => a == b,
            (Self::Cidr(a), Self::Cidr(b)) => a == b,
            (Self::Untyped(a), Self::Untyped(b)) => a.equals(b)?,
            (Self::Untyped(a), _) => a.equals(other)?,
            (Self::List(_) | Self::Map(_), _) if !self.has_schema() => false,
            (Self::Optional(_) | Self::Type(_), _) => false,
            _ => return Err(no_overload()),
        })
    }

    pub(super) fn compare(&self, other: &Self) -> Outcome<Ordering> {
        order(self.scalar()?, other.scalar()?).ok_or_else(no_overload)
    }
}

/// Numbers of any two types have an order, and other scalars only within their own.
fn order(a: &Scalar, b: &Scalar) -> Option<Ordering> {
    match (a, b) {
        (Scalar::Bool(a), Scalar::Bool(b)) => Some(a.cmp(b)),
        (Scalar::String(a), Scalar::String(b)) => Some(a.cmp(b)),
        (Scalar::Bytes(a), Scalar::Bytes(b)) => Some(a.cmp(b)),
        (Scalar::Timestamp(a), Scalar::Timestamp(b)) => Some(a.nanos.cmp(&b.nanos)),
        (Scalar::Duration(a), Scalar::Duration(b)) => Some(a.cmp(b)),
        (Scalar::Double(a), Scalar::Double(b)) => a.partial_cmp(b),
        (Scalar::Double(a), _) => a.partial_cmp(&(whole(b)? as f64)),
        (_, Scalar::Double(b)) => (whole(a)? as f64).partial_cmp(b),
        _ => Some(whole(a)?.cmp(&whole(b)?)),
    }
}

fn whole(value: &Scalar) -> Option<i128> {
    match value {
        Scalar::Int(value) => Some(i128::from(*value)),
        Scalar::Uint(value) => Some(i128::from(*value)),
        _ => None,
    }
}

/// Whether `test` holds for each item, or the first error before one for which it does not.
fn every<T>(
    items: impl IntoIterator<Item = T>,
    test: impl Fn(T) -> Outcome<bool>,
) -> Outcome<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn lists_equal(left: &List, right: &List) -> Outcome<bool> {
    if left.items.len() != right.items.len() {
        return Ok(false);
    }
    match &left.kind {
        ListKind::Built | ListKind::Atomic => {
            every(left.items.iter().zip(&right.items), |(a, b)| a.equals(b))
        }
        ListKind::Set(members) => {
            every(
                &right.items,
                |item| Ok(members.contains(&set_member(item)?)),
            )
        }
        ListKind::Keyed(keys) => {
            let indices = indices_by_key(&left.items, keys);
            every(&right.items, |item| {
                match indices.get(&item_key(item, keys)) {
                    Some(index) => left.items[*index].equals(item),
                    None => Ok(false),
                }
            })
        }
    }
}

fn maps_equal(left: &Map, right: &Map) -> Outcome<bool> {
    let unseen_agrees = |(name, json): (&String, &Json)| match right.unseen.get(name) {
        Some(other) => other == json,
        // The server lets an undeclared field pass if the other object lacks it.
        None => right.named(name).is_none(),
    };
    if left.len() != right.len() || !left.unseen.iter().all(unseen_agrees) {
        return Ok(false);
    }
    every(&left.entries, |(key, entry)| match right.entries.get(key) {
        Some(other) => entry.value.equals(&other.value),
        None => Ok(false),
    })
}

/// `value` as the server looks it up in a set. A string that became a time is never found there.
///
/// Such a value, and a null, get an array for a stand-in, which no scalar on the wire equals.
pub(super) fn set_member(value: &Value) -> Outcome<Json> {
    Ok(match value {
        Value::Scalar(Scalar::Null) => Json::Array(Vec::new()),
        Value::Scalar(Scalar::Bool(value)) => (*value).into(),
        Value::Scalar(Scalar::Int(value)) => (*value).into(),
        Value::Scalar(Scalar::Double(value)) => (*value).into(),
        Value::Scalar(Scalar::String(text)) => (**text).into(),
        Value::Scalar(Scalar::Bytes(_)) | Value::List(_) | Value::Map(_) => {
            let reason = "the server can't compare or extend a set of objects, lists or bytes";
            return Err(failure(reason));
        }
        _ => Json::Array(vec![format!("{value:?}").into()]),
    })
}

pub(super) fn indices_by_key(items: &[Value], keys: &[String]) -> HashMap<ItemKey, usize> {
    items
        .iter()
        .map(|item| item_key(item, keys))
        .zip(0..)
        .collect()
}

pub(super) fn item_key(item: &Value, keys: &[String]) -> ItemKey {
    keys.iter().map(|key| key_text(item, key)).collect()
}

/// The server looks a key up by its escaped name, so it misses one like `namespace`.
fn key_text(item: &Value, key: &str) -> Option<Rc<str>> {
    let Value::Map(object) = item else {
        return None;
    };
    match object.named(escape(key).as_deref().unwrap_or(key))? {
        Value::Scalar(value) => value.text(),
        _ => None,
    }
}
