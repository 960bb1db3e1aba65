//! Random values of a type, and small edits to them.
//!
//! An edit heeds no marker, so it gives changes and flaws alike. `expect` tells which it is.

use fastrand::Rng;

use super::expect::{Standing, absent, meets_one_of, standing};
use super::leaves::Leaf;
use super::model::{Field, ListKind, Size, Struct, Type, Value, mismatch};

const MAP_KEYS: [&str; 4] = ["k1", "k2", "k.3", "k-4"];

/// A value that the type's markers admit, if one is found soon.
pub fn admitted(rng: &mut Rng, ty: &Type) -> Option<Value> {
    let mut tries = (0..40).map(|_| random(rng, ty));
    tries.find(|value| standing(ty, value) == Standing::Admitted)
}

/// A value that is likely to be admitted.
fn random(rng: &mut Rng, ty: &Type) -> Value {
    match ty {
        Type::Leaf(leaf) => sample(rng, leaf, false),
        Type::Option(_) if rng.u8(..4) == 0 => Value::None,
        Type::Option(inner) => Value::Some(random(rng, inner).into()),
        Type::Pointer(_, inner) => random(rng, inner),
        Type::Newtype(item) => random(rng, &item.content),
        Type::List(list) => {
            let count = if list.kind == ListKind::Array {
                2
            } else {
                count(rng, list.size)
            };
            Value::List((0..count).map(|_| random(rng, &list.item)).collect())
        }
        Type::Map(map) => {
            let keys = &MAP_KEYS[..count(rng, map.size)];
            Value::Map(
                keys.iter()
                    .map(|key| (key.to_string(), random(rng, &map.value)))
                    .collect(),
            )
        }
        Type::Struct(item) => Value::Struct(random_fields(rng, item)),
        Type::Enum(item) => {
            let index = rng.usize(..item.variants.len());
            let content = item.variants[index].content.as_ref();
            Value::Variant(index, content.map(|ty| random(rng, ty).into()))
        }
    }
}

fn sample(rng: &mut Rng, leaf: &'static Leaf, may_be_flawed: bool) -> Value {
    let fitting = leaf
        .samples
        .iter()
        .filter(|sample| may_be_flawed || !sample.is_flawed);
    Value::Leaf(rng.choice(Vec::from_iter(fitting)).unwrap())
}

fn count(rng: &mut Rng, size: Size) -> usize {
    let count = rng.choice([0, 1, 2, 2, 2, 3]).unwrap();
    count.clamp(size.min.unwrap_or(0), size.max.unwrap_or(3))
}

fn random_fields(rng: &mut Rng, item: &Struct) -> Vec<Value> {
    let mut values = Vec::new();
    for _ in 0..8 {
        values = item
            .fields
            .iter()
            .map(|field| random_field(rng, field))
            .collect();
        if meets_one_of(item, &values) {
            break;
        }
    }
    values
}

fn random_field(rng: &mut Rng, field: &Field) -> Value {
    match absent(field) {
        Some(value) if rng.u8(..3) == 0 => value,
        _ => random(rng, &field.ty),
    }
}

/// The value with one part of it replaced, added, removed or moved.
pub fn edited(rng: &mut Rng, ty: &Type, value: &Value) -> Value {
    let mut value = value.clone();
    edit(rng, ty, &mut value);
    value
}

fn edit(rng: &mut Rng, ty: &Type, value: &mut Value) {
    let goes_inside = rng.u8(..4) > 0;
    match (ty.bare(), &mut *value) {
        (Type::Leaf(leaf), _) => *value = sample(rng, leaf, true),
        (Type::Option(inner), Value::Some(content)) if goes_inside => edit(rng, inner, content),
        (Type::Option(_), Value::Some(_)) => *value = Value::None,
        (Type::Option(inner), Value::None) => *value = Value::Some(random(rng, inner).into()),
        (Type::List(list), Value::List(items)) => match rng.u8(..6) {
            _ if items.is_empty() => items.push(random(rng, &list.item)),
            0 => items.push(random(rng, &list.item)),
            1 => drop(items.pop()),
            2 => items.reverse(),
            _ => edit(rng, &list.item, &mut items[0]),
        },
        (Type::Map(map), Value::Map(entries)) => match entries.values_mut().next() {
            Some(first) if goes_inside => edit(rng, &map.value, first),
            Some(_) if rng.bool() => drop(entries.pop_last()),
            _ => drop(entries.insert(MAP_KEYS[3].to_owned(), random(rng, &map.value))),
        },
        (Type::Struct(item), Value::Struct(values)) => {
            let index = rng.usize(..values.len());
            let field = &item.fields[index];
            match absent(field) {
                Some(absent) if !goes_inside => values[index] = absent,
                _ => edit(rng, &field.ty, &mut values[index]),
            }
        }
        (Type::Enum(item), Value::Variant(index, Some(content))) if goes_inside => {
            edit(rng, item.content(*index), content);
        }
        (Type::Enum(_), _) => *value = random(rng, ty),
        _ => mismatch(ty, value),
    }
}
