//! CEL's list extensions, each of which builds a new list.

use std::cmp::Ordering;

use super::lists::{contains, require_order};
use crate::error::{Outcome, failure, no_overload};
use crate::meter::allow_length;
use crate::value::Value;
use crdsmith_cel::scalar::Scalar::Int;

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    use Value::{List, Scalar};
    let items = match (name, args) {
        ("lists.range", [Scalar(Int(length))]) => range(*length)?,
        ("slice", [List(list), Scalar(Int(start)), Scalar(Int(end))]) => {
            slice(&list.items, *start, *end)?
        }
        ("flatten", [List(list)]) => flatten(&list.items, 1)?,
        ("flatten", [List(list), Scalar(Int(depth))]) => flatten(&list.items, *depth)?,
        ("reverse", [List(list)]) => list.items.iter().rev().cloned().collect(),
        ("distinct", [List(list)]) => distinct(&list.items),
        ("sort", [List(list)]) => sort_by(&list.items, &list.items)?,
        ("@sortBy", [List(list), List(keys)]) => sort_by(&list.items, &keys.items)?,
        _ => return Ok(None),
    };
    Ok(Some(items.into()))
}

fn range(length: i64) -> Outcome<Vec<Value>> {
    allow_length(length.try_into().unwrap_or(0))?;
    Ok((0..length).map(Value::from).collect())
}

fn slice(items: &[Value], start: i64, end: i64) -> Outcome<Vec<Value>> {
    let bounds = usize::try_from(start).ok().zip(usize::try_from(end).ok());
    let part = bounds.and_then(|(start, end)| items.get(start..end));
    let length = items.len();
    let out_of_range = || failure(format!("cannot slice({start}, {end}) of {length} items"));
    part.map(<[Value]>::to_vec).ok_or_else(out_of_range)
}

fn flatten(items: &[Value], depth: i64) -> Outcome<Vec<Value>> {
    if depth < 0 {
        return Err(failure("level must be non-negative"));
    }
    let mut flat = Vec::new();
    for item in items {
        match item {
            Value::List(inner) if depth > 0 => flat.extend(flatten(&inner.items, depth - 1)?),
            _ => flat.push(item.clone()),
        }
    }
    Ok(flat)
}

fn distinct(items: &[Value]) -> Vec<Value> {
    let mut kept = Vec::new();
    for item in items {
        if !contains(&kept, item) {
            kept.push(item.clone());
        }
    }
    kept
}

fn sort_by(items: &[Value], keys: &[Value]) -> Outcome<Vec<Value>> {
    require_order(keys)?;
    for pair in keys.windows(2) {
        if pair[0].scalar()?.value_type() != pair[1].scalar()?.value_type() {
            return Err(no_overload());
        }
        // Sorting needs a total order, which a NaN lacks.
        pair[0].compare(&pair[1])?;
    }
    let mut keyed = Vec::from_iter(keys.iter().zip(items));
    keyed.sort_by(|a, b| a.0.compare(b.0).unwrap_or(Ordering::Equal));
    Ok(keyed.into_iter().map(|(_, item)| item.clone()).collect())
}
