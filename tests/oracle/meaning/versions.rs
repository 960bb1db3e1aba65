//! What a value should show as in the other version.
//!
//! Fields and variants go by their Rust names. A field that only the other version has shows as
//! absent, and so does one in a parent that is `None`. Where the documentation leaves a choice, there is no expectation.

use super::expect::{Standing, absent, is_as_absent, standing};
use super::model::{Field, Struct, Type, Value, mismatch};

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
            let mut sources = Vec::new();
            collect(from, values, &mut sources);
            build(to, None, &sources)?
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

/// A field with its value, and the field of the hub's whose struct has it.
struct Source<'a> {
    parent: Option<&'a str>,
    field: &'a Field,
    value: &'a Value,
}

/// Each field of the struct, and of each struct directly in it. Only moves look for the latter.
fn collect<'a>(item: &'a Struct, values: &'a [Value], sources: &mut Vec<Source<'a>>) {
    for (field, value) in item.fields.iter().zip(values) {
        let parent = field.hub_parent.as_deref();
        sources.push(Source {
            parent,
            field,
            value,
        });
        let content = match value {
            Value::Some(content) => content,
            other => other,
        };
        let (Some(inner), Value::Struct(values)) = (field.ty.as_struct(), content) else {
            continue;
        };
        if field.holder().is_some() {
            collect(inner, values, sources);
        } else if parent.is_none() {
            let parent = Some(field.rust.as_str());
            let fields = inner.fields.iter().zip(values);
            sources.extend(fields.map(|(field, value)| Source {
                parent,
                field,
                value,
            }));
        }
    }
}

/// A value of `item`, which is the hub's struct in the field `parent` if there is one.
fn build(item: &Struct, parent: Option<&str>, sources: &[Source<'_>]) -> Option<Value> {
    let mut values = Vec::new();
    for target in &item.fields {
        let wanted = target.hub_parent.as_deref().or(parent);
        let is_its =
            |source: &&Source<'_>| source.parent == wanted && source.field.rust == target.rust;
        let has_moved_in = |source: &Source<'_>| source.parent == Some(&target.rust);
        values.push(match (sources.iter().find(is_its), target.ty.as_struct()) {
            (Some(source), _) => convert_field(source.field, target, source.value)?,
            (None, Some(inner)) if target.holder().is_some() => {
                as_parent(target, inner, build(inner, None, sources)?)?
            }
            (None, Some(inner)) if sources.iter().any(has_moved_in) => {
                as_parent(target, inner, build(inner, Some(&target.rust), sources)?)?
            }
            // Its fields may have been under a parent that is `None`, and then have defaults.
            (None, Some(_)) if !target.ty.is_option() => return None,
            (None, _) => absent(target)?,
        });
    }
    Some(Value::Struct(values))
}

/// A parent with nothing to show may be `None`, or `Some` of that.
fn as_parent(field: &Field, item: &Struct, content: Value) -> Option<Value> {
    let Value::Struct(values) = &content else {
        mismatch(&field.ty, &content)
    };
    let says_nothing = item
        .fields
        .iter()
        .zip(values)
        .all(|(field, value)| is_as_absent(field, value));
    match field.ty.is_option() {
        true if says_nothing => None,
        true => Some(Value::Some(content.into())),
        false => Some(content),
    }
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
