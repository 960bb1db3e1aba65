//! What the documentation promises of a value: what it is in Rust, what stands for it when it is
//! absent, and whether the markers admit it.

use super::debug_text;
use super::model::{
    DefaultImpl, Field, List, ListKind, OneOfKind, Presence, Struct, StructForm, Type, Value,
    mismatch,
};

/// Whether the order of a set or a keyed list that Rust holds in a `Vec` counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Counts,
    Ignored,
}

/// The `Debug` text that Rust should give, normalized.
pub fn meaning(ty: &Type, value: &Value) -> String {
    debug_text::normalize(&text(ty, value, Order::Counts))
}

pub fn are_equal(ty: &Type, a: &Value, b: &Value, order: Order) -> bool {
    text(ty, a, order) == text(ty, b, order)
}

fn text(ty: &Type, value: &Value, order: Order) -> String {
    match (ty, value) {
        (Type::Pointer(_, inner), _) => text(inner, value, order),
        (Type::Newtype(item), _) => {
            format!("{}({})", item.head.name, text(&item.content, value, order))
        }
        (_, Value::Leaf(sample)) => sample.meaning.clone(),
        (_, Value::None) => "None".to_owned(),
        (Type::Option(inner), Value::Some(value)) => format!("Some({})", text(inner, value, order)),
        (Type::List(list), Value::List(items)) => list_text(list, items, order),
        (Type::Map(map), Value::Map(entries)) => {
            let entry = |(key, value)| format!("{key:?}: {}", text(&map.value, value, order));
            format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        (Type::Struct(item), Value::Struct(values)) => {
            let mut fields = Vec::new();
            for (field, value) in item.fields.iter().zip(values) {
                let name = field.rust.trim_start_matches("r#");
                fields.push(format!("{name}: {}", text(&field.ty, value, order)));
            }
            format!("{} {{ {} }}", item.head.name, fields.join(", "))
        }
        (Type::Enum(item), Value::Variant(index, None)) => item.variants[*index].name.clone(),
        (Type::Enum(item), Value::Variant(index, Some(content))) => {
            let name = &item.variants[*index].name;
            let ty = item.content(*index);
            let content = text(ty, content, order);
            let is_inline = ty.has_form(&StructForm::InVariant);
            if is_inline {
                content
            } else {
                format!("{name}({content})")
            }
        }
        _ => mismatch(ty, value),
    }
}

fn list_text(list: &List, items: &[Value], order: Order) -> String {
    let mut texts = Vec::from_iter(items.iter().map(|item| text(&list.item, item, order)));
    if let ListKind::Set(_) = list.kind {
        texts.sort();
        return format!("{{{}}}", texts.join(", "));
    }
    if order == Order::Ignored && matches!(list.kind, ListKind::MarkedSet | ListKind::Keyed) {
        texts.sort();
    }
    format!("[{}]", texts.join(", "))
}

/// The type's `Default`, if it has one that its markers admit.
pub fn zero(ty: &Type) -> Option<Value> {
    match ty {
        Type::Leaf(leaf) => leaf.zero.as_ref().map(Value::Leaf),
        Type::Option(_) => Some(Value::None),
        Type::Pointer(_, inner) => zero(inner),
        Type::List(list) if list.kind == ListKind::Array => {
            Some(Value::List(vec![zero(&list.item)?; 2]))
        }
        Type::List(list) => list.size.admits(0).then_some(Value::List(Vec::new())),
        Type::Map(map) => map.size.admits(0).then_some(Value::Map([].into())),
        declared => match &declared.head()?.default_impl {
            DefaultImpl::None => None,
            DefaultImpl::Derived(value) | DefaultImpl::Written(value) => Some(value.clone()),
        },
    }
}

/// What the field is when its key is absent. `None` if it can't be.
pub fn absent(field: &Field) -> Option<Value> {
    match &field.presence {
        Presence::Plain | Presence::Nullable => field.ty.is_option().then_some(Value::None),
        Presence::Flattened | Presence::RequiredNullable => None,
        Presence::Optional | Presence::SerdeDefault | Presence::Bare => zero(&field.ty),
        Presence::Marker(value)
        | Presence::Function(value)
        | Presence::OfType(value)
        | Presence::OfStruct(value) => Some(value.clone()),
    }
}

pub fn is_as_absent(field: &Field, value: &Value) -> bool {
    absent(field).is_some_and(|absent| are_equal(&field.ty, &absent, value, Order::Counts))
}

/// What the server should say to a value. Of a value's parts, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Admitted,
    /// With what rules it out.
    Flawed(&'static str),
    /// No JSON stands for it alone, so nothing is promised.
    Unspellable,
}

/// The flaw of a struct that has too few or too many of its members set.
pub const ONE_OF: &str = "a one-of marker";

pub fn standing(ty: &Type, value: &Value) -> Standing {
    let mut found = vec![Standing::Admitted];
    match (ty.bare(), value) {
        (Type::Leaf(leaf), Value::Leaf(sample)) => {
            found.extend(sample.is_flawed.then_some(Standing::Flawed(leaf.rust)));
        }
        (_, Value::None | Value::Variant(_, None)) => {}
        (Type::Option(inner), Value::Some(value)) => found.push(standing(inner, value)),
        (Type::List(list), Value::List(items)) => {
            found.push(list_standing(list, items));
            found.extend(items.iter().map(|item| standing(&list.item, item)));
        }
        (Type::Map(map), Value::Map(entries)) => {
            if !map.size.admits(entries.len()) {
                found.push(Standing::Flawed("a map's size"));
            }
            found.extend(entries.values().map(|value| standing(&map.value, value)));
        }
        (Type::Struct(item), Value::Struct(values)) => {
            if !meets_one_of(item, values) {
                found.push(Standing::Flawed(ONE_OF));
            }
            for (field, value) in item.fields.iter().zip(values) {
                found.push(field_standing(field, value));
            }
        }
        (Type::Enum(item), Value::Variant(index, Some(content))) => {
            found.push(standing(item.content(*index), content));
        }
        _ => mismatch(ty, value),
    }
    found.into_iter().max().unwrap()
}

fn list_standing(list: &List, items: &[Value]) -> Standing {
    let mut identities = Vec::from_iter(items.iter().filter_map(|item| identity(list, item)));
    identities.sort();
    if identities.windows(2).any(|pair| pair[0] == pair[1]) {
        return Standing::Unspellable;
    }
    let fits_array = list.kind != ListKind::Array || items.len() == 2;
    if !fits_array || !list.size.admits(items.len()) {
        return Standing::Flawed("a list's size");
    }
    Standing::Admitted
}

/// What tells an item of a set or a keyed list from the others.
pub fn identity(list: &List, item: &Value) -> Option<String> {
    match (list.kind, &list.item, item) {
        (ListKind::Vec | ListKind::Array, ..) => None,
        (ListKind::Keyed, Type::Struct(entry), Value::Struct(values)) => {
            let keys = entry
                .fields
                .iter()
                .zip(values)
                .filter(|(field, _)| field.is_key);
            Some(
                keys.map(|(field, value)| meaning(&field.ty, value) + ";")
                    .collect(),
            )
        }
        _ => Some(meaning(&list.item, item)),
    }
}

fn field_standing(field: &Field, value: &Value) -> Standing {
    // With no key to show that it is there, `None` and an empty struct look alike.
    let is_faint = field.is_flattened()
        && field.ty.is_option()
        && !field.ty.without_option().has_required_key();
    let is_spellable = match value {
        Value::None if is_faint => false,
        Value::Some(content) if is_faint => !may_be_empty(field.ty.without_option(), content),
        // An absent `Option` with a default reads as that default.
        Value::None => absent(field).is_none_or(|absent| matches!(absent, Value::None)),
        _ => true,
    };
    if is_spellable {
        standing(&field.ty, value)
    } else {
        Standing::Unspellable
    }
}

/// Whether `{}` is a way to write the value.
fn may_be_empty(ty: &Type, value: &Value) -> bool {
    match (ty.bare(), value) {
        (Type::Struct(item), Value::Struct(values)) => {
            item.fields.iter().zip(values).all(|(field, value)| {
                is_as_absent(field, value) || field.is_flattened() && may_be_empty(&field.ty, value)
            })
        }
        (Type::Option(inner), Value::Some(value)) => may_be_empty(inner, value),
        (_, Value::Leaf(sample)) => sample.wire == serde_json::json!({}),
        (_, Value::None) => true,
        _ => false,
    }
}

/// A member counts as set when Rust can tell it from an absent one.
pub fn meets_one_of(item: &Struct, values: &[Value]) -> bool {
    let Some(one_of) = &item.one_of else {
        return true;
    };
    let is_set = |(field, value): &(&Field, &Value)| {
        one_of.members.contains(&field.rust) && !is_as_absent(field, value)
    };
    let count = item.fields.iter().zip(values).filter(is_set).count();
    match one_of.kind {
        OneOfKind::AtMost => count <= 1,
        OneOfKind::Exactly => count == 1,
        OneOfKind::AtLeast => count >= 1,
    }
}
