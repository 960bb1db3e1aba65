//! What `immutable` promises of an update.
//!
//! The old and the new value are walked side by side, as far as the server pairs them: by field, by
//! a map's key, and by a list's keys.

use super::expect::{Order, are_equal, identity};
use super::model::{Field, ListKind, Type, Value};

/// Of a value's parts, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Update {
    Allowed,
    /// An `Option` with no key of its own is set or cleared, of which the documentation says nothing.
    Open,
    Refused,
}

pub fn update(ty: &Type, old: &Value, new: &Value) -> Update {
    if !ty.holds_immutable() || are_equal(ty, old, new, Order::Ignored) {
        return Update::Allowed;
    }
    if ty.is_immutable() && !ty.is_option() {
        return Update::Refused;
    }
    let mut found = vec![Update::Allowed];
    match (ty.bare(), old, new) {
        (Type::Option(inner), Value::Some(old), Value::Some(new)) => {
            found.push(update(inner, old, new))
        }
        (Type::Option(inner), ..) if inner.is_immutable() => found.push(Update::Open),
        (Type::List(list), Value::List(old), Value::List(new)) if list.kind == ListKind::Keyed => {
            for old in old {
                let paired = new
                    .iter()
                    .find(|new| identity(list, new) == identity(list, old));
                found.extend(paired.map(|new| update(&list.item, old, new)));
            }
        }
        (Type::Map(map), Value::Map(old), Value::Map(new)) => {
            for (key, old) in old {
                found.extend(new.get(key).map(|new| update(&map.value, old, new)));
            }
        }
        (Type::Struct(item), Value::Struct(old), Value::Struct(new)) => {
            for (index, field) in item.fields.iter().enumerate() {
                found.push(field_update(field, &old[index], &new[index]));
            }
        }
        (Type::Enum(item), Value::Variant(from, Some(old)), Value::Variant(to, Some(new)))
            if from == to =>
        {
            found.push(update(item.content(*from), old, new));
        }
        // An entry, an item or a variant may go, and take its immutable fields with it.
        _ => {}
    }
    found.into_iter().max().unwrap()
}

fn field_update(field: &Field, old: &Value, new: &Value) -> Update {
    if are_equal(&field.ty, old, new, Order::Ignored) || matches!(old, Value::None) {
        return Update::Allowed;
    }
    if field.is_immutable || field.ty.is_immutable() {
        return Update::Refused;
    }
    if field.is_flattened() && matches!(new, Value::None) && field.ty.holds_immutable() {
        return Update::Open;
    }
    update(&field.ty, old, new)
}
