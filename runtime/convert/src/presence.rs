//! What it means for a field to be absent.

use crdsmith_rules::markers::Key;
use serde_json::{Map, Value};

use crate::pairing::is_unseen;
use crdsmith_schema::shape::{Body, Field, Item, Marker, Shape, find};

/// Newtypes and flattened structs are followed this deep. Only a recursive type, which is an error, goes deeper.
const DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub(crate) enum Presence {
    /// Only an incomplete object lacks it.
    Required,
    /// Absent is `None`.
    Optional,
    /// Absent is its type's `Default`.
    Omittable,
    /// The server fills it in.
    Defaulted(&'static Marker),
}

pub(crate) const fn presence(field: &Field) -> Presence {
    presence_within(field, DEPTH)
}

const fn presence_within(field: &Field, depth: usize) -> Presence {
    if let Some(default) = default(field, depth) {
        Presence::Defaulted(default)
    } else if find(field.markers, Key::Required).is_some() {
        Presence::Required
    } else if field.has(Field::OPTION) || matches!(field.shape.get(), Shape::Option(_)) {
        Presence::Optional
    } else if field.has(Field::OMITTABLE)
        || is_unseen(field.shape.get())
        || field.has(Field::FLATTEN) && !matches!(zero(field.shape.get(), depth), Zero::Unknown)
    {
        Presence::Omittable
    } else {
        Presence::Required
    }
}

/// The field's `default`, or its type's.
const fn default(field: &Field, depth: usize) -> Option<&'static Marker> {
    match (find(field.markers, Key::Default), content(field)) {
        (None, Shape::Item(item)) if depth > 0 => {
            match (find(item.markers, Key::Default), &item.body) {
                (None, Body::Newtype(inner)) => default(inner, depth - 1),
                (found, _) => found,
            }
        }
        (found, _) => found,
    }
}

/// The field's type, without an outer `Option`.
pub(crate) const fn content(field: &Field) -> &'static Shape {
    match field.shape.get() {
        Shape::Option(inner) => inner.get(),
        shape => shape,
    }
}

/// What a type's `Default` is on the wire, where its shape tells.
#[derive(Clone, Copy)]
pub(crate) enum Zero {
    False,
    Number,
    Text,
    List,
    Object,
    Unknown,
}

pub(crate) const fn zero_of(field: &Field) -> Zero {
    zero(content(field), DEPTH)
}

const fn zero(shape: &Shape, depth: usize) -> Zero {
    match shape {
        Shape::Bool => Zero::False,
        Shape::Int { .. } | Shape::Float { .. } => Zero::Number,
        Shape::Str => Zero::Text,
        Shape::List { len: None, .. } => Zero::List,
        Shape::Map { .. } => Zero::Object,
        Shape::Item(Item {
            body: Body::Newtype(inner),
            ..
        }) if depth > 0 => zero(inner.shape.get(), depth - 1),
        Shape::Item(Item {
            body: Body::Struct(fields),
            ..
        }) if depth > 0 && none_required(fields, depth - 1) => Zero::Object,
        _ => Zero::Unknown,
    }
}

/// Whether `{}` gives all these fields a value.
pub(crate) const fn can_be_empty(fields: &[Field]) -> bool {
    none_required(fields, DEPTH)
}

const fn none_required(mut fields: &[Field], depth: usize) -> bool {
    while let [field, rest @ ..] = fields {
        if matches!(presence_within(field, depth), Presence::Required) {
            return false;
        }
        fields = rest;
    }
    true
}

impl Zero {
    pub(crate) fn to_json(self) -> Option<Value> {
        Some(match self {
            Self::False => false.into(),
            Self::Number => 0.into(),
            Self::Text => "".into(),
            Self::List => Value::Array(Vec::new()),
            Self::Object => Value::Object(Map::new()),
            Self::Unknown => return None,
        })
    }
}

impl Presence {
    pub(crate) fn default(self) -> Option<Value> {
        if let Self::Defaulted(marker) = self {
            Some(marker.value.to_json())
        } else {
            None
        }
    }
}
