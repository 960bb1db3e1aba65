//! Where in a JSON object a field is.

use serde_json::{Map, Value};

use crdsmith_schema::shape::{Body, Field, Payload, Ref, Shape, Tagging};

#[derive(Clone, PartialEq)]
pub(crate) enum Access {
    Key(&'static str),
    /// Flattened: these keys.
    Keys(Vec<String>),
    /// Flattened, with a map in it: every key but these.
    Rest(Vec<String>),
}

impl Access {
    /// `taken` gives the keys that are not the field's, should it take all others.
    pub(crate) fn of(field: &Field, taken: &Keys) -> Self {
        if !field.is_flattened() {
            return Self::Key(field.wire);
        }
        match Keys::of_shape(field.content()) {
            Keys { named, open: false } => Self::Keys(named),
            own => Self::Rest(
                taken
                    .named
                    .iter()
                    .filter(|key| !own.has(key))
                    .cloned()
                    .collect(),
            ),
        }
    }

    pub(crate) fn key(&self) -> Option<&'static str> {
        if let Self::Key(key) = self {
            Some(key)
        } else {
            None
        }
    }

    pub(crate) fn covers(&self, key: &str) -> bool {
        match self {
            Self::Key(own) => *own == key,
            Self::Keys(own) => own.iter().any(|own| own == key),
            Self::Rest(others) => others.iter().all(|other| other != key),
        }
    }

    /// Removes the field from `object`.
    pub(crate) fn take(&self, object: &mut Map<String, Value>) -> Option<Value> {
        if let Self::Key(key) = self {
            return object.remove(*key);
        }
        let (own, others): (Map<_, _>, _) = std::mem::take(object)
            .into_iter()
            .partition(|(key, _)| self.covers(key));
        *object = others;
        (!own.is_empty()).then_some(Value::Object(own))
    }

    pub(crate) fn put(&self, object: &mut Map<String, Value>, value: Value) {
        match (self, value) {
            (Self::Key(key), value) => drop(object.insert((*key).to_owned(), value)),
            (_, Value::Object(own)) => {
                object.extend(own.into_iter().filter(|(key, _)| self.covers(key)))
            }
            _ => {}
        }
    }
}

/// The keys that an object of some type can have.
#[derive(Default)]
pub(crate) struct Keys {
    pub(crate) named: Vec<String>,
    /// It takes any other key too.
    pub(crate) open: bool,
}

impl Keys {
    pub(crate) fn has(&self, key: &str) -> bool {
        self.named.iter().any(|named| named == key)
    }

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

    fn add_fields(&mut self, fields: &[Field]) {
        for field in fields {
            if field.is_flattened() {
                self.add_shape(field.content());
            } else {
                self.named.push(field.wire.to_owned());
            }
        }
    }

    fn add_shape(&mut self, shape: &'static Shape) {
        let Shape::Item(item) = shape else {
            let schema = crdsmith_schema::build::of(Ref::new(shape));
            self.open |= schema.properties.is_none()
                || schema.x_kubernetes_preserve_unknown_fields == Some(true);
            self.named
                .extend(schema.properties.unwrap_or_default().into_keys());
            return;
        };
        match item.body {
            Body::Struct(fields) => self.add_fields(fields),
            Body::Newtype(inner) => self.add_shape(inner.content()),
            Body::Enum(Tagging::External, variants) => self
                .named
                .extend(variants.iter().map(|v| v.wire.to_owned())),
            Body::Enum(Tagging::Adjacent { tag, content }, _) => {
                self.named.extend([tag, content].map(str::to_owned))
            }
            Body::Enum(tagging, variants) => {
                if let Tagging::Internal { tag } = tagging {
                    self.named.push(tag.to_owned());
                }
                for variant in variants {
                    match variant.payload {
                        Payload::Newtype(inner) => self.add_shape(inner.content()),
                        _ => self.add_fields(variant.fields()),
                    }
                }
            }
            Body::Broken => {}
        }
    }
}
