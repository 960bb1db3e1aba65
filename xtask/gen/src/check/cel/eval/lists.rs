//! The functions on lists and sets.

use std::cmp::Ordering;
use std::rc::Rc;

use crdsmith_cel::Type;
use crdsmith_cel::scalar::Scalar;

use super::meter::allow_length;
use super::operators::arithmetic;
use super::value::{List, ListKind, MapKind, item_key};
use super::{Outcome, Value, error, no_overload};

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let [Value::List(list), rest @ ..] = args else {
        return Ok(None);
    };
    let items = &list.items[..];
    let covers = |all: &[Value], some: &[Value]| some.iter().all(|item| contains(all, item));
    let position = |found: Option<usize>| found.map_or(-1, |at| at as i64).into();
    Ok(Some(match (name, rest) {
        ("first", _) => items
            .first()
            .cloned()
            .map(Value::readable)
            .transpose()?
            .into(),
        ("last", _) => items
            .last()
            .cloned()
            .map(Value::readable)
            .transpose()?
            .into(),
        ("indexOf", [wanted]) => position(items.iter().position(|item| same(item, wanted))),
        ("lastIndexOf", [wanted]) => position(items.iter().rposition(|item| same(item, wanted))),
        ("isSorted", _) => comparable(items)?
            .is_sorted_by(|a, b| !a.compare(b).is_ok_and(Ordering::is_gt))
            .into(),
        ("min" | "max", _) => {
            let worse = if name == "min" {
                Ordering::Greater
            } else {
                Ordering::Less
            };
            let best = comparable(items)?
                .iter()
                .reduce(|best, next| match best.compare(next) {
                    Ok(order) if order == worse => next,
                    _ => best,
                });
            best.cloned()
                .map_or_else(|| error(format!("{name} called on empty list")), Ok)?
        }
        ("sets.contains", [other]) => covers(items, other.items()?).into(),
        ("sets.equivalent", [other]) => {
            (covers(items, other.items()?) && covers(other.items()?, items)).into()
        }
        ("sets.intersects", [Value::List(other)]) => {
            items.iter().any(|item| contains(&other.items, item)).into()
        }
        ("optional.unwrap" | "unwrapOpt", _) => {
            let values = items.iter().filter_map(|item| match item {
                Value::Optional(value) => value.as_deref().cloned().map(Ok),
                _ => Some(no_overload()),
            });
            values.collect::<Outcome<Vec<_>>>()?.into()
        }
        _ => return Ok(None),
    }))
}

fn same(a: &Value, b: &Value) -> bool {
    a.equals(b).unwrap_or(false)
}

pub(super) fn contains(items: &[Value], wanted: &Value) -> bool {
    items.iter().any(|item| same(item, wanted))
}

fn comparable(items: &[Value]) -> Outcome<&[Value]> {
    let ordered = |item: &Value| matches!(item, Value::Scalar(value) if *value != Scalar::Null);
    if items.iter().all(ordered) {
        Ok(items)
    } else {
        no_overload()
    }
}

/// The sum of `list`. The checked type `of` the sum decides its zero; if that is `dyn`, the first item does.
pub(super) fn sum(list: &Value, of: &Type) -> Outcome {
    let items = list.items()?;
    let zero = match (of, items.first()) {
        (Type::Uint, _) | (Type::Dyn, Some(Value::Scalar(Scalar::Uint(_)))) => Scalar::Uint(0),
        (Type::Double, _) | (Type::Dyn, Some(Value::Scalar(Scalar::Double(_)))) => {
            Scalar::Double(0.0)
        }
        (Type::Duration, _) | (Type::Dyn, Some(Value::Scalar(Scalar::Duration(_)))) => {
            Scalar::Duration(0)
        }
        _ => Scalar::Int(0),
    };
    let add = |sum, item: &Value| {
        if let Value::Scalar(item) = item {
            arithmetic("+", &sum, item)
        } else {
            no_overload()
        }
    };
    items.iter().try_fold(zero, add).map(Value::Scalar)
}

/// An item that is added to a list from the data. The server reads it as JSON again, which only some values survive.
fn reread(item: &Value) -> Value {
    match item {
        Value::Scalar(Scalar::Bool(_) | Scalar::Int(_) | Scalar::Double(_) | Scalar::String(_)) => {
            item.clone()
        }
        Value::List(list) if !matches!(list.kind, ListKind::Built) => item.clone(),
        Value::Map(map) if map.kind != MapKind::Built => item.clone(),
        _ => Value::Untyped(Rc::default()),
    }
}

/// `list + more`. A set takes only what it lacks, and a keyed list replaces the items whose keys it has.
pub(super) fn concatenate(list: &List, more: &[Value]) -> Outcome {
    allow_length(list.items.len() + more.len())?;
    let mut joined = List {
        plain: None,
        ..list.clone()
    };
    match &mut joined.kind {
        ListKind::Built => joined.items.extend_from_slice(more),
        ListKind::Atomic => joined.items.extend(more.iter().map(reread)),
        ListKind::Set(members) => {
            list.items.first().map(Value::wire).transpose()?;
            for item in more {
                joined
                    .items
                    .extend(members.insert(item.wire()?).then(|| reread(item)));
            }
        }
        ListKind::Keyed(keys) => {
            let positions = list.positions(keys);
            for item in more {
                match positions.get(&item_key(item, keys)) {
                    Some(at) => joined.items[*at] = item.clone(),
                    None => joined.items.push(item.clone()),
                }
            }
        }
    }
    Ok(Value::List(joined.into()))
}

/// A macro's result so far, with `args` added: one to a count, a list to a list, or an entry or a map to a map.
pub(super) fn accumulate(mut so_far: Value, args: &[Value]) -> Outcome {
    match (&mut so_far, args) {
        (Value::Scalar(Scalar::Int(count)), _) => *count += 1,
        (Value::List(list), [more]) => Rc::make_mut(list).items.extend_from_slice(more.items()?),
        (Value::Map(map), _) => {
            let entries = match args {
                [key, value] => vec![(key.clone(), value.clone())],
                [more @ Value::Map(_)] => more.rounds(true)?,
                _ => return no_overload(),
            };
            for entry in entries {
                if Rc::make_mut(map)
                    .entries
                    .insert(entry.0.key()?, entry)
                    .is_some()
                {
                    return error("insert failed: the key already exists");
                }
            }
        }
        _ => return no_overload(),
    }
    Ok(so_far)
}
