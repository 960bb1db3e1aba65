//! What a value should show as in the other version.
//!
//! Fields and variants go by their Rust names. A field that only the other version has shows as
//! absent. Where the documentation leaves a choice, there is no expectation.

use super::expect::{Standing, absent, is_as_absent, standing};
use super::model::{Field, Type, Value, mismatch};

pub fn shown(from: &Type, to: &Type, value: &Value) -> Option<Value> {
    convert(from, to, value).filter(|shown| standing(to, shown) == Standing::Admitted)
}

fn convert(from: &Type, to: &Type, value: &Value) -> Option<Value> {
    let converted = match (from.bare(), to.bare(), value) {
        (_, _, Value::Leaf(_) | Value::None) => value.clone(),
        (Type::Option(from), Type::Option(to), Value::Some(value)) => {
            Value::Some(convert(from, to, value)?.into())
        }
        (Type::List(from), Type::List(to), Value::List(items)) => {
            let items = items.iter().map(|item| convert(&from.item, &to.item, item));
            Value::List(items.collect::<Option<_>>()?)
        }
        (Type::Map(from), Type::Map(to), Value::Map(entries)) => {
            let mut entries = entries.clone();
            for value in entries.values_mut() {
                *value = convert(&from.value, &to.value, value)?;
            }
            Value::Map(entries)
        }
        (Type::Struct(from), Type::Struct(to), Value::Struct(values)) => {
            let mut shown = Vec::new();
            for target in &to.fields {
                shown.push(
                    match from
                        .fields
                        .iter()
                        .position(|field| field.rust == target.rust)
                    {
                        Some(index) => convert_field(&from.fields[index], target, &values[index])?,
                        None => absent(target)?,
                    },
                );
            }
            Value::Struct(shown)
        }
        (Type::Enum(from), Type::Enum(to), Value::Variant(index, content)) => {
            let name = &from.variants[*index].name;
            // A variant that the spoke lacks is declared to show as its first.
            let target = to
                .variants
                .iter()
                .position(|variant| variant.name == *name)
                .unwrap_or(0);
            let content = match content {
                Some(value) => {
                    Some(convert(from.content(*index), to.content(target), value)?.into())
                }
                None => None,
            };
            Value::Variant(target, content)
        }
        _ => mismatch(from, value),
    };
    Some(converted)
}

fn convert_field(from: &Field, to: &Field, value: &Value) -> Option<Value> {
    match (from.ty.is_option(), to.ty.is_option(), value) {
        (true, false, Value::None) => absent(to),
        (true, false, Value::Some(value)) => convert(from.ty.without_option(), &to.ty, value),
        // It may show as `None`, or as `Some` of itself.
        (false, true, _) if is_as_absent(from, value) => None,
        (false, true, _) => Some(Value::Some(
            convert(&from.ty, to.ty.without_option(), value)?.into(),
        )),
        _ => convert(&from.ty, &to.ty, value),
    }
}
