//! A value as JSON, in each of the ways that a user may write it.
//!
//! This follows serde's documented forms and crdsmith's table of wire types, and reads no schema.

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};

use super::expect::is_as_absent;
use super::leaves::{Leaf, Sample};
use super::model::{
    Enum, Field, ListKind, Presence, Struct, StructForm, Tagging, Type, Value, mismatch,
};

pub enum Style<'a> {
    /// Every field but a `None`.
    Full,
    /// No field that can be left out.
    Short,
    /// The fields that Rust must write, whatever they hold.
    Promised,
    /// Any mix of those, with nulls, other spellings of leaves, and sets in any order.
    Free(&'a mut Rng),
}

pub fn spell(ty: &Type, value: &Value, style: &mut Style) -> Json {
    match (ty.bare(), value) {
        (Type::Leaf(leaf), Value::Leaf(sample)) => spell_leaf(leaf, sample, style),
        (_, Value::None) => Json::Null,
        (Type::Option(inner), Value::Some(value)) => spell(inner, value, style),
        (Type::List(list), Value::List(items)) => {
            let mut items = Vec::from_iter(items.iter().map(|item| spell(&list.item, item, style)));
            if let (ListKind::Set(_), Style::Free(rng)) = (list.kind, style) {
                rng.shuffle(&mut items);
            }
            items.into()
        }
        (Type::Map(map), Value::Map(entries)) => {
            let entry = |(key, value): (&String, _)| (key.clone(), spell(&map.value, value, style));
            Json::Object(entries.iter().map(entry).collect())
        }
        (Type::Struct(item), Value::Struct(values)) => spell_struct(item, values, style),
        (Type::Enum(item), Value::Variant(index, content)) => {
            let content = content
                .as_ref()
                .map(|value| spell(item.content(*index), value, style));
            spell_variant(item, *index, content, style)
        }
        _ => mismatch(ty, value),
    }
}

fn spell_leaf(leaf: &Leaf, sample: &Sample, style: &mut Style) -> Json {
    let alike = Vec::from_iter(
        leaf.samples
            .iter()
            .filter(|other| other.meaning == sample.meaning),
    );
    let chosen = match style {
        Style::Free(rng) => rng.choice(alike),
        _ => alike.first().copied(),
    };
    chosen.unwrap_or(sample).wire.clone()
}

fn spell_struct(item: &Struct, values: &[Value], style: &mut Style) -> Json {
    let mut object = Map::new();
    if let StructForm::Root(group) = &item.form {
        object.insert("apiVersion".into(), format!("{group}/v1").into());
        object.insert("kind".into(), item.head.name.clone().into());
    }
    for (field, value) in item.fields.iter().zip(values) {
        match spell_field(field, value, style) {
            Some(Json::Object(keys)) if field.is_flattened() => object.extend(keys),
            Some(json) if !field.is_flattened() => drop(object.insert(field.wire.clone(), json)),
            _ => {}
        }
    }
    object.into()
}

/// `None` if the field is left out.
fn spell_field(field: &Field, value: &Value, style: &mut Style) -> Option<Json> {
    if !is_as_absent(field, value) {
        return Some(spell(&field.ty, value, style));
    }
    let is_none = matches!(value, Value::None);
    let is_left_out = match style {
        Style::Full => is_none,
        Style::Short => true,
        Style::Promised => {
            is_none || matches!(field.presence, Presence::Optional | Presence::OfStruct(_))
        }
        Style::Free(rng) => match rng.u8(..5) {
            // The server drops a null where it is no value.
            0 => return Some(Json::Null),
            choice => choice < 3,
        },
    };
    (!is_left_out).then(|| spell(&field.ty, value, style))
}

fn spell_variant(item: &Enum, index: usize, content: Option<Json>, style: &mut Style) -> Json {
    let mut name = item.variants[index].name.as_str();
    let is_other = item.has_other && index + 1 == item.variants.len();
    if let Style::Free(rng) = style
        && is_other
        && rng.bool()
    {
        name = "Unheard";
    }
    match (&item.tagging, content) {
        (Tagging::Name, _) => name.into(),
        (Tagging::External, content) => json!({name.to_lowercase(): content}),
        (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }, None) => json!({tag: name}),
        (Tagging::Internal { tag }, Some(mut object)) => {
            object[tag] = name.into();
            object
        }
        (Tagging::Adjacent { tag, content: key }, Some(content)) => {
            json!({tag: name, key: content})
        }
        (Tagging::Untagged, content) => content.unwrap_or_default(),
    }
}
