//! Leaves out of a value each field that says no more than its absence would.
//!
//! One meaning has many spellings: Rust leaves out what is implied, and the server fills in
//! defaults. What is left when both are taken out is the same for them all, so it can be compared.
//! For the same reason a set is sorted: Rust writes one in an order of its own.

use crdsmith_rules::presence::Absent;
use crdsmith_schema::shape::{Body, Field, Payload, Shape, Tagging, Variant};
use serde_json::Value;

use super::defaults::{default_of, may_be_omitted};
use super::keys::ObjectKeys;
use super::layout::EnumLayout;
use crate::canonical::{self, same};

/// Which fields to leave out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Omit {
    /// Those that Rust leaves out: a `None`, and the value that an absent field implies.
    Implied,
    /// Those too that have their default.
    Defaults,
}

/// Whether the Rust type of this shape decodes both as one value.
pub(crate) fn same_meaning(shape: &Shape, a: &Value, b: &Value) -> bool {
    let bare = |value| omitting(Omit::Defaults, shape, value);
    same(a, b) || same(&bare(a), &bare(b))
}

/// A copy of `value`, which is of this shape, without those fields.
pub(crate) fn omitting(what: Omit, shape: &Shape, value: &Value) -> Value {
    let mut copy = value.clone();
    what.in_value(shape, &mut copy);
    copy
}

impl Omit {
    fn in_value(self, shape: &Shape, value: &mut Value) {
        match (shape, value) {
            (Shape::Option(inner), value) => self.in_value(inner.get(), value),
            (Shape::List { item, unique, .. }, Value::Array(items)) => {
                for each in items.iter_mut() {
                    self.in_value(item.get(), each);
                }
                if *unique {
                    items.sort_by_cached_key(canonical::text);
                }
            }
            (Shape::Map { value: inner, .. }, Value::Object(entries)) => {
                for each in entries.values_mut() {
                    self.in_value(inner.get(), each);
                }
            }
            (Shape::Item(item), value) if let Some(layout) = EnumLayout::of(item) => {
                self.in_enum(layout, value);
            }
            (Shape::Item(item), value) => match item.body {
                Body::Struct(fields) => self.in_fields(fields, value),
                Body::Newtype(content) => self.in_value(content.shape.get(), value),
                Body::Enum(..) | Body::Broken => {}
            },
            _ => {}
        }
    }

    fn in_enum(self, layout: EnumLayout, value: &mut Value) {
        let Some(recognized) = layout.recognize(value) else {
            return;
        };
        let variant = &layout.variants[recognized.index];
        let payload = match layout.payload_key(variant) {
            Some(key) => value.get_mut(key),
            None => Some(value),
        };
        let Some(payload) = payload else {
            return;
        };
        if layout.tagging != Tagging::External {
            drop_other_variants_keys(layout, variant, payload);
        }
        match variant.payload {
            Payload::Newtype(content) => self.in_value(content.shape.get(), payload),
            Payload::Struct(fields) => self.in_fields(fields, payload),
            Payload::Unit => {}
        }
    }

    fn in_fields(self, fields: &[Field], object: &mut Value) {
        for field in fields {
            if field.is_flattened() {
                // With no key left it would be `None`, so there even a default says something.
                let what = if field.is_option() {
                    Self::Implied
                } else {
                    self
                };
                what.in_value(field.content(), object);
            } else if let Value::Object(entries) = object
                && let Some(value) = entries.get_mut(field.wire)
            {
                self.in_value(field.content(), value);
                if self.is_needless(field, value) {
                    entries.remove(field.wire);
                }
            }
        }
    }

    /// `value` has lost its own needless fields.
    fn is_needless(self, field: &Field, value: &Value) -> bool {
        let absent = match field.presence().absent {
            Absent::Defaulted(_) if self == Self::Defaults || may_be_omitted(field) => {
                default_of(field)
            }
            Absent::None => Some(field.implied_value().unwrap_or_default()),
            Absent::Implied(_) => field.implied_value(),
            Absent::Defaulted(_) | Absent::Invalid | Absent::Unknown => None,
        };
        absent.is_some_and(|absent| same(value, &omitting(self, field.content(), &absent)))
    }
}

/// The server fills in the defaults of every variant, and Rust reads only those of this one.
fn drop_other_variants_keys(layout: EnumLayout, variant: &Variant, payload: &mut Value) {
    let Value::Object(object) = payload else {
        return;
    };
    let own = ObjectKeys::of_payloads(std::slice::from_ref(variant));
    if !own.is_open {
        let any = ObjectKeys::of_payloads(layout.variants);
        object.retain(|key, _| own.names(key) || !any.names(key));
    }
}
