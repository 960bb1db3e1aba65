//! Tells which variant a value is.
//!
//! Its name says so, if it has one. An untagged value has none, and is the first variant that
//! decodes it, as in serde. An incomplete value may lack its tag, or decode as no variant. It is
//! then the first of the variants that its payload fits best.

use crdsmith_schema::shape::{Body, Field, Payload, Shape, Tagging, Variant};
use serde_json::Value;

use super::decode::Decodes;
use super::keys::ObjectKeys;
use super::layout::EnumLayout;
use crate::pairing::is_required;

/// Which variant a value is, and what tells.
#[derive(Clone, Copy)]
pub(crate) struct Recognized {
    pub(crate) index: usize,
    pub(crate) evidence: Evidence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// It has the variant's name.
    Name,
    /// It has a name that the enum lacks, for which its `#[serde(other)]` variant stands.
    UnknownName,
    /// Its payload fits, and the enum is untagged.
    Payload,
    /// Its payload fits. Its tag is missing, because the object is incomplete.
    PayloadWithoutTag,
}

impl EnumLayout {
    pub(crate) fn recognize(self, value: &Value) -> Option<Recognized> {
        match self.name_in(value) {
            Some(name) => self.recognize_name(name),
            None => self.recognize_payload(value),
        }
    }

    fn recognize_name(self, name: &str) -> Option<Recognized> {
        let (index, evidence) = match self.index_of(name) {
            Some(index) => (index, Evidence::Name),
            None => (self.index_of_other()?, Evidence::UnknownName),
        };
        Some(Recognized { index, evidence })
    }

    fn recognize_payload(self, value: &Value) -> Option<Recognized> {
        let (payload, evidence) = match self.tagging {
            Tagging::External => return None,
            Tagging::Adjacent { content, .. } => (value.get(content)?, Evidence::PayloadWithoutTag),
            // Such as the null of an `Option`, which is not a unit variant without its tag.
            Tagging::Internal { .. } if !value.is_object() => return None,
            Tagging::Internal { .. } => (value, Evidence::PayloadWithoutTag),
            Tagging::Untagged => (value, Evidence::Payload),
        };
        let decodes = |variant| self.decodes_payload(variant, payload) != Decodes::No;
        if self.tagging == Tagging::Untagged
            && let Some(index) = self.variants.iter().position(decodes)
        {
            return Some(Recognized { index, evidence });
        }
        let candidates = self.variants.iter().enumerate();
        let (_, index) = candidates
            .filter_map(|(index, variant)| Some((Misfit::of_variant(variant, payload)?, index)))
            .min()?;
        Some(Recognized { index, evidence })
    }
}

/// How badly a payload fits a type. Less is better, and unknown keys weigh most. A payload that is
/// another type of JSON doesn't fit at all, and gets `None`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    /// How many of the payload's keys the type lacks.
    unknown_keys: usize,
    /// How many of the type's required fields the payload lacks.
    missing_fields: usize,
}

impl Misfit {
    const EXACT: Self = Self {
        unknown_keys: 0,
        missing_fields: 0,
    };
    /// For a type that may hold anything, so that a variant that is known to fit goes first.
    const UNSURE: Self = Self {
        unknown_keys: 0,
        missing_fields: 1,
    };

    fn of_variant(variant: &Variant, payload: &Value) -> Option<Self> {
        match variant.payload {
            Payload::Newtype(inner) => Self::of_shape(inner.content(), payload),
            Payload::Unit if payload.is_null() => Some(Self::EXACT),
            Payload::Unit | Payload::Struct(_) => {
                let fields = variant.fields();
                Self::of_fields(&ObjectKeys::of_fields(fields), fields, payload)
            }
        }
    }

    fn of_shape(shape: &'static Shape, payload: &Value) -> Option<Self> {
        let fits = match shape {
            Shape::Bool => payload.is_boolean(),
            Shape::Int { .. } => payload.is_i64() || payload.is_u64(),
            Shape::Float { .. } => payload.is_number(),
            Shape::Str | Shape::Char => payload.is_string(),
            Shape::List { .. } => payload.is_array(),
            Shape::Map { .. } => payload.is_object(),
            Shape::Item(item) => match item.body {
                Body::Newtype(inner) => return Self::of_shape(inner.content(), payload),
                Body::Enum(..) => EnumLayout::of(item)?.recognize(payload).is_some(),
                Body::Struct(_) | Body::Broken => {
                    return Self::of_fields(&ObjectKeys::of_shape(shape), item.fields(0), payload);
                }
            },
            _ => return Some(Self::UNSURE),
        };
        fits.then_some(Self::EXACT)
    }

    fn of_fields(keys: &ObjectKeys, fields: &[Field], payload: &Value) -> Option<Self> {
        let object = payload.as_object()?;
        let is_unknown = |key: &&String| !keys.is_open && !keys.names(key);
        let is_missing = |field: &&Field| needs_its_key(field) && !object.contains_key(field.wire);
        Some(Self {
            unknown_keys: object.keys().filter(is_unknown).count(),
            missing_fields: fields.iter().filter(is_missing).count(),
        })
    }
}

fn needs_its_key(field: &Field) -> bool {
    !field.is_flattened() && is_required(field)
}

#[cfg(test)]
mod tests {
    use crdsmith_rules::presence::Presence;
    use crdsmith_schema::shape::{HasShape, Item, Ref, Site};
    use serde_json::json;

    use super::*;

    fn field(name: &'static str, shape: Ref) -> Field {
        Field {
            rust: name,
            wire: name,
            doc: "",
            at: 0,
            shape,
            markers: &[],
            packed: Presence::<()>::REQUIRED.pack(),
            fill: None,
        }
    }

    fn newtype(content: Ref) -> Ref {
        let shape = Shape::Item(Item {
            name: "Newtype",
            module: module_path!(),
            file: file!(),
            site: Site(0),
            doc: "",
            markers: &[],
            generic: false,
            deny_unknown_fields: false,
            untagged: None,
            rust_default: None,
            warnings: &[],
            body: Body::Newtype(Box::leak(Box::new(field("0", content)))),
        });
        Ref::new(Box::leak(Box::new(shape)))
    }

    fn variant(name: &'static str, fields: Vec<Field>) -> Variant {
        Variant {
            rust: name,
            wire: name,
            doc: "",
            site: Site(0),
            markers: &[],
            other: false,
            payload: Payload::Struct(fields.leak()),
        }
    }

    /// The variant of a value that has only `on`, when the first also has a field of this type.
    fn variant_when_lacking(shape: Ref) -> &'static str {
        let long = variant(
            "Long",
            vec![field("on", bool::SHAPE), field("limit", shape)],
        );
        let short = variant("Short", vec![field("on", bool::SHAPE)]);
        let layout = EnumLayout {
            tagging: Tagging::Untagged,
            variants: vec![long, short].leak(),
            denies_unknown_fields: false,
        };
        let recognized = layout.recognize(&json!({"on": true})).unwrap();
        layout.variants[recognized.index].rust
    }

    #[test]
    fn a_missing_field_rules_out_a_variant_unless_it_decodes_as_an_option() {
        let option = Option::<i32>::SHAPE;
        assert_eq!(variant_when_lacking(option), "Long");
        assert_eq!(variant_when_lacking(i32::SHAPE), "Short");
        assert_eq!(variant_when_lacking(newtype(option)), "Long");
    }
}
