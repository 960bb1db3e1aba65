//! Whether serde decodes a value as a type, as far as its shape tells.
//!
//! This is what picks an untagged variant. serde looks at types and at required fields. It ignores
//! a key that it doesn't know, unless the type denies it, and it never sees a marker's constraint.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::shape::{Body, Field, Item, Payload, Shape, Tagging, Variant, find};
use crdsmith_schema::value::check;
use serde_json::{Map, Value};

use super::foreign::schema_of;
use super::keys::{FieldKeys, ObjectKeys};
use super::layout::EnumLayout;

/// Whether a value decodes. Of several parts, the least holds for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Decodes {
    No,
    /// It is up to code that we can't see, and the schema has nothing against it.
    Perhaps,
    Yes,
}

impl From<bool> for Decodes {
    fn from(decodes: bool) -> Self {
        if decodes { Self::Yes } else { Self::No }
    }
}

fn all(parts: impl Iterator<Item = Decodes>) -> Decodes {
    parts.min().unwrap_or(Decodes::Yes)
}

impl EnumLayout {
    /// Whether `payload` decodes as what this variant holds.
    pub(super) fn decodes_payload(self, variant: &Variant, payload: &Value) -> Decodes {
        match variant.payload {
            Payload::Unit => (self.tagging != Tagging::Untagged || payload.is_null()).into(),
            Payload::Newtype(content) => as_field(content, payload),
            Payload::Struct(fields) => as_fields(fields, self.denies_unknown_fields, payload),
        }
    }

    fn decodes(self, value: &Value) -> Decodes {
        if self.tagging == Tagging::Untagged {
            let variants = self.variants.iter();
            let each = variants.map(|variant| self.decodes_payload(variant, value));
            return each.max().unwrap_or(Decodes::No);
        }
        let Some(name) = self.name_in(value) else {
            return Decodes::No;
        };
        let Some(index) = self.index_of(name) else {
            return self.index_of_other().is_some().into();
        };
        let variant = &self.variants[index];
        match self.payload_of(variant, value.clone()) {
            Some(payload) => self.decodes_payload(variant, &payload),
            None => Decodes::No,
        }
    }
}

fn as_shape(shape: &'static Shape, value: &Value) -> Decodes {
    match (shape, value) {
        (Shape::Any, _)
        | (Shape::Option(_), Value::Null)
        | (Shape::Bool, Value::Bool(_))
        | (Shape::Float { .. }, Value::Number(_))
        | (Shape::Str, Value::String(_)) => Decodes::Yes,
        (Shape::Int { min, max, .. }, Value::Number(number)) => {
            let is_in_range = |integer| (*min..=*max).contains(&integer);
            number.as_i128().is_some_and(is_in_range).into()
        }
        (Shape::Char, Value::String(text)) => (text.chars().count() == 1).into(),
        (Shape::Option(inner), _) => as_shape(inner.get(), value),
        (Shape::List { item, len, .. }, Value::Array(items)) => {
            let has_its_len = len.is_none_or(|len| len == items.len());
            let each = items.iter().map(|each| as_shape(item.get(), each));
            all(each).min(has_its_len.into())
        }
        (Shape::Map { key, value: inner }, Value::Object(entries)) => {
            let as_key = |name: &String| as_shape(key.get(), &name.as_str().into());
            let values = entries.values().map(|each| as_shape(inner.get(), each));
            all(entries.keys().map(as_key).chain(values))
        }
        (Shape::Item(item), _) => as_item(item, value),
        (Shape::Foreign(_, path), _) => as_foreign(shape, path, value),
        (Shape::Schemaless | Shape::Unknown | Shape::Unsupported(_), _) => Decodes::Perhaps,
        _ => Decodes::No,
    }
}

fn as_item(item: &'static Item, value: &Value) -> Decodes {
    if let Some(layout) = EnumLayout::of(item) {
        return layout.decodes(value);
    }
    match item.body {
        Body::Newtype(content) => as_field(content, value),
        _ => as_fields(item.fields(0), item.deny_unknown_fields, value),
    }
}

/// `path` is empty unless the type is k8s-openapi's.
fn as_foreign(shape: &'static Shape, path: &str, value: &Value) -> Decodes {
    let schema = schema_of(shape);
    // Its structs take a missing field for its `Default`, even a required one.
    if !path.is_empty() && schema.kind() == Kind::Object {
        return value.is_object().into();
    }
    if check(&schema, value).findings.is_empty() {
        return Decodes::Perhaps;
    }
    Decodes::No
}

fn as_field(field: &Field, value: &Value) -> Decodes {
    if value.is_null() && (field.is_option() || field.declared().null_is_absent) {
        return Decodes::Yes;
    }
    let by_shape = as_shape(field.shape.get(), value);
    // The shape is then not that of the Rust type.
    if find(field.markers, Key::SchemaAs).is_some() {
        return by_shape.min(Decodes::Perhaps);
    }
    by_shape
}

fn as_fields(fields: &[Field], denies_unknown_fields: bool, value: &Value) -> Decodes {
    let Value::Object(object) = value else {
        return Decodes::No;
    };
    if denies_unknown_fields {
        let keys = ObjectKeys::of_fields(fields);
        if !keys.is_open && !object.keys().all(|key| keys.names(key)) {
            return Decodes::No;
        }
    }
    all(fields.iter().map(|field| in_object(field, fields, object)))
}

/// Whether `object` has what one of its `fields` needs.
fn in_object(field: &Field, fields: &[Field], object: &Map<String, Value>) -> Decodes {
    if !field.is_flattened() {
        return match object.get(field.wire) {
            Some(value) => as_field(field, value),
            None => (!matches!(field.presence().absent, Absent::Invalid)).into(),
        };
    }
    // What doesn't decode is `None`.
    if field.is_option() {
        return Decodes::Yes;
    }
    let keys = FieldKeys::of(field, &ObjectKeys::of_fields(fields));
    let own = keys.take(&mut object.clone());
    as_field(field, &own.unwrap_or(Value::Object(Map::new())))
}
