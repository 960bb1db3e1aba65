//! The functions on lists and sets.

use std::cmp::Ordering;
use std::rc::Rc;

use super::arithmetic;
use crate::compare::{indices_by_key, item_key, set_member};
use crate::error::{Outcome, failure, no_overload};
use crate::meter::allow_length;
use crate::value::{Entry, List, ListKind, Map, Value};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::types::Type;

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let [Value::List(list), others @ ..] = args else {
        return Ok(None);
    };
    let items = &list.items[..];
    let result = match (name, others) {
        ("first", _) => optional_item(items.first())?,
        ("last", _) => optional_item(items.last())?,
        ("indexOf", [wanted]) => index_value(items.iter().position(|item| same(item, wanted))),
        ("lastIndexOf", [wanted]) => index_value(items.iter().rposition(|item| same(item, wanted))),
        ("isSorted", _) => is_sorted(items)?.into(),
        ("min", _) => extreme(name, items, Ordering::Less)?,
        ("max", _) => extreme(name, items, Ordering::Greater)?,
        ("sets.contains", [other]) => covers(items, other.items()?).into(),
        ("sets.equivalent", [other]) => {
            let other = other.items()?;
            (covers(items, other) && covers(other, items)).into()
        }
        ("sets.intersects", [Value::List(other)]) => {
            items.iter().any(|item| contains(&other.items, item)).into()
        }
        ("optional.unwrap" | "unwrapOpt", _) => unwrap_optionals(items)?.into(),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

fn optional_item(item: Option<&Value>) -> Outcome<Value> {
    let item = item.cloned().map(Value::readable).transpose()?;
    Ok(item.into())
}

fn index_value(index: Option<usize>) -> Value {
    index.map_or(-1, |index| index as i64).into()
}

/// In a search, an item that can't be compared is passed over.
fn same(a: &Value, b: &Value) -> bool {
    a.equals(b).unwrap_or(false)
}

pub(super) fn contains(items: &[Value], wanted: &Value) -> bool {
    items.iter().any(|item| same(item, wanted))
}

fn covers(items: &[Value], subset: &[Value]) -> bool {
    subset.iter().all(|wanted| contains(items, wanted))
}

/// Fails unless each item is of a type that has an order.
pub(super) fn require_order(items: &[Value]) -> Outcome<()> {
    for item in items {
        if *item.scalar()? == Scalar::Null {
            return Err(no_overload());
        }
    }
    Ok(())
}

fn is_sorted(items: &[Value]) -> Outcome<bool> {
    require_order(items)?;
    Ok(items.is_sorted_by(|a, b| a.compare(b) != Ok(Ordering::Greater)))
}

/// The first item that no later one beats by comparing as `better`.
fn extreme(function: &str, items: &[Value], better: Ordering) -> Outcome<Value> {
    require_order(items)?;
    let [first, others @ ..] = items else {
        return Err(failure(format!("{function} called on empty list")));
    };
    let mut best = first;
    for item in others {
        if item.compare(best) == Ok(better) {
            best = item;
        }
    }
    Ok(best.clone())
}

fn unwrap_optionals(items: &[Value]) -> Outcome<Vec<Value>> {
    let mut present = Vec::new();
    for item in items {
        let Value::Optional(content) = item else {
            return Err(no_overload());
        };
        present.extend(content.as_deref().cloned());
    }
    Ok(present)
}

/// The sum's `checked` type decides its zero. If that is `dyn`, the first item does.
pub(crate) fn sum(items: &[Value], checked: &Type) -> Outcome<Value> {
    let sum_type = match items.first() {
        Some(Value::Scalar(first)) if *checked == Type::Dyn => &first.value_type(),
        _ => checked,
    };
    let mut sum = match sum_type {
        Type::Uint => Scalar::Uint(0),
        Type::Double => Scalar::Double(0.0),
        Type::Duration => Scalar::Duration(0),
        _ => Scalar::Int(0),
    };
    for item in items {
        sum = arithmetic::apply("+", &sum, item.scalar()?)?;
    }
    Ok(Value::Scalar(sum))
}

/// An item that is added to a list from the data. The server reads it as JSON again, which only
/// some values survive.
fn reread(item: &Value) -> Value {
    use Scalar::{Bool, Double, Int, String};
    let is_json = matches!(
        item,
        Value::Scalar(Bool(_) | Int(_) | Double(_) | String(_))
    );
    if is_json || item.has_schema() {
        item.clone()
    } else {
        Value::unreadable()
    }
}

/// `list + more`. A set takes only what it lacks, and a keyed list replaces the items whose keys it
/// has.
pub(super) fn concatenate(list: &List, more: &[Value]) -> Outcome<Value> {
    allow_length(list.items.len() + more.len())?;
    let mut items = list.items.clone();
    let mut kind = list.kind.clone();
    match &mut kind {
        ListKind::Built => items.extend_from_slice(more),
        ListKind::Atomic => items.extend(more.iter().map(reread)),
        ListKind::Set(members) => {
            // A set that the server can't look into fails even if nothing is added.
            if let Some(first) = items.first() {
                set_member(first)?;
            }
            for item in more {
                if members.insert(set_member(item)?) {
                    items.push(reread(item));
                }
            }
        }
        ListKind::Keyed(keys) => {
            let indices = indices_by_key(&items, keys);
            for item in more {
                match indices.get(&item_key(item, keys)) {
                    Some(index) => items[*index] = item.clone(),
                    None => items.push(item.clone()),
                }
            }
        }
    }
    let joined = List {
        items,
        kind,
        schemaless: None,
    };
    Ok(Value::List(joined.into()))
}

/// A macro's result so far, with more added: one to a count, a list to a list, or an entry or a
/// map to a map.
pub(crate) fn accumulate(mut so_far: Value, additions: &[Value]) -> Outcome<Value> {
    match (&mut so_far, additions) {
        (Value::Scalar(Scalar::Int(count)), _) => *count += 1,
        (Value::List(list), [more]) => Rc::make_mut(list).items.extend_from_slice(more.items()?),
        (Value::Map(map), [key, value]) => {
            let entry = Entry {
                key: key.clone(),
                value: value.clone(),
            };
            insert_new(Rc::make_mut(map), entry)?;
        }
        (Value::Map(map), [Value::Map(more)]) => {
            for entry in more.entries.values() {
                insert_new(Rc::make_mut(map), entry.clone())?;
            }
        }
        _ => return Err(no_overload()),
    }
    Ok(so_far)
}

fn insert_new(map: &mut Map, entry: Entry) -> Outcome<()> {
    match map.entries.insert(entry.key.key()?, entry) {
        Some(_) => Err(failure("insert failed: the key already exists")),
        None => Ok(()),
    }
}
