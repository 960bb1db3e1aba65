//! Takes an enum's value apart and puts it together, under each of serde's taggings.

use serde_json::{Map, Value};

use crate::access::Keys;
use crdsmith_rules::presence::Absent;
use crdsmith_schema::shape::{Body, Field, Item, Payload, Shape, Tagging, Variant};

/// Which variant a value is.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub(crate) at: usize,
    /// It is a name that the enum lacks, for which its `#[serde(other)]` variant stands.
    pub(crate) by_other: bool,
    /// Its tag is missing, because the object is incomplete.
    pub(crate) lacks_tag: bool,
}

/// The variant's name in `value`, if it has one.
pub(crate) fn name(tagging: Tagging, value: &Value) -> Option<&str> {
    match (tagging, value) {
        (Tagging::External, Value::Object(object)) => object.keys().next().map(String::as_str),
        (Tagging::External, _) => value.as_str(),
        (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }, _) => value[tag].as_str(),
        (Tagging::Untagged, _) => None,
    }
}

pub(crate) fn find(tagging: Tagging, variants: &[Variant], value: &Value) -> Option<Found> {
    let found = |at, by_other, lacks_tag| Found {
        at,
        by_other,
        lacks_tag,
    };
    if let Some(name) = name(tagging, value) {
        let named = variants
            .iter()
            .position(|variant| variant.wire == name)
            .map(|at| found(at, false, false));
        return named.or_else(|| {
            variants
                .iter()
                .position(|variant| variant.other)
                .map(|at| found(at, true, false))
        });
    }
    let payload = match tagging {
        Tagging::External => return None,
        Tagging::Adjacent { content, .. } => value.get(content)?,
        Tagging::Internal { .. } | Tagging::Untagged => value,
    };
    let misfits = variants
        .iter()
        .enumerate()
        .filter_map(|(at, variant)| Some((misfit(variant, payload)?, at)));
    misfits
        .min()
        .map(|(_, at)| found(at, false, !matches!(tagging, Tagging::Untagged)))
}

/// How many of the payload's keys the variant lacks, and how many of its required fields the payload lacks. `None` if
/// the payload is another type of JSON.
fn misfit(variant: &Variant, payload: &Value) -> Option<(usize, usize)> {
    match variant.payload {
        Payload::Newtype(inner) => shape_misfit(inner.content(), payload),
        Payload::Unit if payload.is_null() => Some((0, 0)),
        _ => fields_misfit(
            &Keys::of_fields(variant.fields()),
            variant.fields(),
            payload,
        ),
    }
}

fn shape_misfit(shape: &'static Shape, payload: &Value) -> Option<(usize, usize)> {
    let fits = match shape {
        Shape::Bool => payload.is_boolean(),
        Shape::Int { .. } => payload.is_i64() || payload.is_u64(),
        Shape::Float { .. } => payload.is_number(),
        Shape::Str | Shape::Char => payload.is_string(),
        Shape::List { .. } => payload.is_array(),
        Shape::Map { .. } => payload.is_object(),
        Shape::Item(Item {
            body: Body::Newtype(inner),
            ..
        }) => return shape_misfit(inner.content(), payload),
        Shape::Item(Item {
            body: Body::Enum(tagging, variants),
            ..
        }) => find(*tagging, variants, payload).is_some(),
        Shape::Item(item) => return fields_misfit(&Keys::of_shape(shape), item.fields(0), payload),
        // It may hold anything, so a variant that is known to fit goes first.
        _ => return Some((0, 1)),
    };
    fits.then_some((0, 0))
}

fn fields_misfit(keys: &Keys, fields: &[Field], payload: &Value) -> Option<(usize, usize)> {
    let object = payload.as_object()?;
    let required = fields.iter().filter(|f| {
        !f.is_flattened() && matches!(f.presence_of_keys().on_the_server(), Absent::Invalid)
    });
    let unknown = object
        .keys()
        .filter(|key| !keys.open && !keys.has(key))
        .count();
    Some((
        unknown,
        required
            .filter(|field| !object.contains_key(field.wire))
            .count(),
    ))
}

/// The payload, which for a unit variant is `{}`. `None` if an incomplete object lacks it.
pub(crate) fn open(tagging: Tagging, variant: &Variant, mut value: Value) -> Option<Value> {
    match (tagging, value.as_object_mut()) {
        _ if matches!(variant.payload, Payload::Unit) => Some(Value::Object(Map::new())),
        (Tagging::External, object) => object?.values_mut().next().map(Value::take),
        (Tagging::Adjacent { content, .. }, object) => object?.remove(content),
        (Tagging::Internal { tag }, Some(object)) => {
            object.remove(tag);
            Some(value)
        }
        _ => Some(value),
    }
}

/// The inverse of [`open`]. `name` is the variant's, or one that its `#[serde(other)]` stands for.
pub(crate) fn close(
    tagging: Tagging,
    variant: &Variant,
    name: &str,
    tagged: bool,
    payload: Option<Value>,
) -> Value {
    let is_unit = matches!(variant.payload, Payload::Unit);
    let payload = payload.filter(|_| !is_unit);
    let (tag, mut object) = match (tagging, payload) {
        (Tagging::External, _) if is_unit => return name.into(),
        (Tagging::External, payload) => (
            None,
            payload
                .map(|payload| (name.to_owned(), payload))
                .into_iter()
                .collect(),
        ),
        (Tagging::Untagged, payload) => return payload.unwrap_or_default(),
        (Tagging::Internal { tag }, Some(Value::Object(object))) => (Some(tag), object),
        (Tagging::Internal { tag }, _) => (Some(tag), Map::new()),
        (Tagging::Adjacent { tag, content }, payload) => (
            Some(tag),
            payload
                .map(|payload| (content.to_owned(), payload))
                .into_iter()
                .collect(),
        ),
    };
    object.extend(
        tag.filter(|_| tagged)
            .map(|tag| (tag.to_owned(), name.into())),
    );
    Value::Object(object)
}

/// The key under which the variant's payload is, unless it is the value itself.
pub(crate) fn payload_key(tagging: Tagging, variant: &Variant) -> Option<&'static str> {
    match tagging {
        Tagging::External => Some(variant.wire),
        Tagging::Adjacent { content, .. } => Some(content),
        Tagging::Internal { .. } | Tagging::Untagged => None,
    }
}
