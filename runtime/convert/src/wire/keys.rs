//! Which keys of a JSON object belong to which field.
//!
//! A plain field has one key. A flattened one has the keys of its type, and if that holds a map,
//! every key that no other field names.

use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::shape::{Body, Field, Payload, Shape, Tagging, Variant};
use serde_json::{Map, Value};

use super::foreign::schema_of;

/// The keys that one field has in its object.
#[derive(Clone, PartialEq)]
pub(crate) enum FieldKeys {
    /// Its value is under this key.
    One(&'static str),
    /// It is flattened into these keys.
    Flattened(Vec<String>),
    /// It is flattened, with a map in it, so it has every key but these.
    AllBut(Vec<String>),
}

impl FieldKeys {
    /// `object` has the keys of the struct or variant that `field` is in.
    pub(crate) fn of(field: &Field, object: &ObjectKeys) -> Self {
        if !field.is_flattened() {
            return Self::One(field.wire);
        }
        let flattened = ObjectKeys::of_shape(field.content());
        if !flattened.is_open {
            return Self::Flattened(flattened.named);
        }
        let of_other_fields = object.named.iter().filter(|key| !flattened.names(key));
        Self::AllBut(of_other_fields.cloned().collect())
    }

    /// Its key, unless it is flattened.
    pub(crate) fn key(&self) -> Option<&'static str> {
        match self {
            Self::One(key) => Some(key),
            Self::Flattened(_) | Self::AllBut(_) => None,
        }
    }

    pub(crate) fn contains(&self, key: &str) -> bool {
        match self {
            Self::One(only) => *only == key,
            Self::Flattened(included) => included.iter().any(|name| name == key),
            Self::AllBut(excluded) => excluded.iter().all(|name| name != key),
        }
    }

    /// Removes the field from `object`. A flattened field is absent if it has no keys there.
    pub(crate) fn take(&self, object: &mut Map<String, Value>) -> Option<Value> {
        if let Self::One(key) = self {
            return object.remove(*key);
        }
        let (taken, left): (Map<_, _>, Map<_, _>) = std::mem::take(object)
            .into_iter()
            .partition(|(key, _)| self.contains(key));
        *object = left;
        (!taken.is_empty()).then_some(Value::Object(taken))
    }

    /// Adds the field to `object`. A flattened value never writes a key of another field's.
    pub(crate) fn put(&self, object: &mut Map<String, Value>, value: Value) {
        if let Self::One(key) = self {
            object.insert((*key).to_owned(), value);
        } else if let Value::Object(entries) = value {
            object.extend(entries.into_iter().filter(|(key, _)| self.contains(key)));
        }
    }
}

/// The keys that an object of some type can have.
#[derive(Default)]
pub(crate) struct ObjectKeys {
    pub(crate) named: Vec<String>,
    /// It takes any other key too.
    pub(crate) is_open: bool,
}

impl ObjectKeys {
    pub(crate) fn of_fields(fields: &[Field]) -> Self {
        let mut keys = Self::default();
        keys.add_fields(fields);
        keys
    }

    pub(crate) fn of_shape(shape: &'static Shape) -> Self {
        let mut keys = Self::default();
        keys.add_shape(shape);
        keys
    }

    /// Those of the payloads of any of these variants.
    pub(crate) fn of_payloads(variants: &[Variant]) -> Self {
        let mut keys = Self::default();
        keys.add_payloads(variants);
        keys
    }

    pub(crate) fn names(&self, key: &str) -> bool {
        self.named.iter().any(|named| named == key)
    }

    pub(crate) fn add(&mut self, key: &str) {
        self.named.push(key.to_owned());
    }

    fn add_fields(&mut self, fields: &[Field]) {
        for field in fields {
            if field.is_flattened() {
                self.add_shape(field.content());
            } else {
                self.add(field.wire);
            }
        }
    }

    fn add_shape(&mut self, shape: &'static Shape) {
        let Shape::Item(item) = shape else {
            return self.add_by_schema(shape);
        };
        match item.body {
            Body::Struct(fields) => self.add_fields(fields),
            Body::Newtype(inner) => self.add_shape(inner.content()),
            Body::Enum(tagging, variants) => self.add_enum(tagging, variants),
            Body::Broken => {}
        }
    }

    /// For a map or a foreign type, whose shape has no fields.
    fn add_by_schema(&mut self, shape: &'static Shape) {
        let schema = schema_of(shape);
        self.is_open |= schema.properties.is_none() || schema.preserves_unknown();
        for (name, _) in schema.fields() {
            self.add(name);
        }
    }

    fn add_enum(&mut self, tagging: Tagging, variants: &[Variant]) {
        match tagging {
            Tagging::External => {
                for variant in variants {
                    self.add(variant.wire);
                }
            }
            Tagging::Adjacent { tag, content } => {
                self.add(tag);
                self.add(content);
            }
            Tagging::Internal { tag } => {
                self.add(tag);
                self.add_payloads(variants);
            }
            Tagging::Untagged => self.add_payloads(variants),
        }
    }

    fn add_payloads(&mut self, variants: &[Variant]) {
        for variant in variants {
            match variant.payload {
                Payload::Unit => {}
                Payload::Newtype(inner) => self.add_shape(inner.content()),
                Payload::Struct(fields) => self.add_fields(fields),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(value: Value) -> Map<String, Value> {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn a_flattened_field_takes_its_keys_or_is_absent() {
        let keys = FieldKeys::Flattened(vec!["a".to_owned(), "b".to_owned()]);
        let mut parent = object(json!({"a": 1, "c": 3}));
        assert_eq!(keys.take(&mut parent), Some(json!({"a": 1})));
        assert_eq!(keys.take(&mut parent), None);
        assert_eq!(parent, object(json!({"c": 3})));
    }

    #[test]
    fn a_flattened_map_never_overwrites_another_field() {
        let keys = FieldKeys::AllBut(vec!["name".to_owned()]);
        let mut parent = object(json!({"name": "real"}));
        keys.put(&mut parent, json!({"name": "forged", "extra": 1}));
        assert_eq!(parent, object(json!({"name": "real", "extra": 1})));
    }
}
