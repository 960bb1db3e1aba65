//! Takes an enum's value apart and puts it together, under each of serde's taggings.
//!
//! Taken apart, a value is a variant's name and a payload. The payload of a unit variant is `{}`,
//! so that it converts like a variant with no fields.

use crdsmith_schema::shape::{Body, Item, Payload, Tagging, Variant};
use serde_json::{Map, Value};

/// An enum as one version writes it.
#[derive(Clone, Copy)]
pub(crate) struct EnumLayout {
    pub(crate) tagging: Tagging,
    pub(crate) variants: &'static [Variant],
    pub(crate) denies_unknown_fields: bool,
}

/// Whether to write a variant's tag. An incomplete object that came without one gets none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    Written,
    LeftOut,
}

impl EnumLayout {
    /// `None` unless the item is an enum.
    pub(crate) fn of(item: &Item) -> Option<Self> {
        let Body::Enum(tagging, variants) = item.body else {
            return None;
        };
        Some(Self {
            tagging,
            variants,
            denies_unknown_fields: item.deny_unknown_fields,
        })
    }

    /// The key that holds the variant's name, if one does.
    pub(crate) fn tag_key(self) -> Option<&'static str> {
        self.tagging.tag()
    }

    /// The key that holds the variant's payload, unless that is the value itself.
    pub(crate) fn payload_key(self, variant: &Variant) -> Option<&'static str> {
        match self.tagging {
            Tagging::External => Some(variant.wire),
            Tagging::Adjacent { content, .. } => Some(content),
            Tagging::Internal { .. } | Tagging::Untagged => None,
        }
    }

    /// The index of the variant with this wire name.
    pub(crate) fn index_of(self, name: &str) -> Option<usize> {
        self.variants.iter().position(|known| known.wire == name)
    }

    /// The index of the variant with `#[serde(other)]`.
    pub(crate) fn index_of_other(self) -> Option<usize> {
        self.variants.iter().position(|variant| variant.other)
    }

    /// The variant's name in `value`, if it has one.
    pub(crate) fn name_in(self, value: &Value) -> Option<&str> {
        match self.tagging {
            Tagging::External => match value {
                Value::Object(object) => object.keys().next().map(String::as_str),
                _ => value.as_str(),
            },
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => value[tag].as_str(),
            Tagging::Untagged => None,
        }
    }

    /// The payload of `value`, which is of this variant. `None` if an incomplete object lacks it.
    pub(crate) fn payload_of(self, variant: &Variant, mut value: Value) -> Option<Value> {
        if matches!(variant.payload, Payload::Unit) {
            return Some(Value::Object(Map::new()));
        }
        match self.tagging {
            Tagging::External => value.as_object_mut()?.values_mut().next().map(Value::take),
            Tagging::Adjacent { content, .. } => value.as_object_mut()?.remove(content),
            Tagging::Internal { tag } => {
                if let Value::Object(object) = &mut value {
                    object.remove(tag);
                }
                Some(value)
            }
            Tagging::Untagged => Some(value),
        }
    }

    /// The inverse of [`Self::payload_of`]. `name` is the variant's, or one that its
    /// `#[serde(other)]` stands for.
    pub(crate) fn assemble(
        self,
        variant: &Variant,
        name: &str,
        tag: Tag,
        payload: Option<Value>,
    ) -> Value {
        let is_unit = matches!(variant.payload, Payload::Unit);
        let payload = if is_unit { None } else { payload };
        let mut object = match self.tagging {
            Tagging::External if is_unit => return name.into(),
            Tagging::Untagged => return payload.unwrap_or_default(),
            Tagging::External => object_with(name, payload),
            Tagging::Adjacent { content, .. } => object_with(content, payload),
            Tagging::Internal { .. } => match payload {
                Some(Value::Object(fields)) => fields,
                _ => Map::new(),
            },
        };
        if tag == Tag::Written
            && let Some(key) = self.tag_key()
        {
            object.insert(key.to_owned(), name.into());
        }
        Value::Object(object)
    }
}

/// An object with this one entry, or with none.
fn object_with(key: &str, value: Option<Value>) -> Map<String, Value> {
    let mut object = Map::new();
    if let Some(value) = value {
        object.insert(key.to_owned(), value);
    }
    object
}

#[cfg(test)]
mod tests {
    use crdsmith_schema::shape::Site;
    use serde_json::json;

    use super::*;

    const ADJACENT: Tagging = Tagging::Adjacent {
        tag: "t",
        content: "c",
    };

    fn layout(tagging: Tagging) -> EnumLayout {
        EnumLayout {
            tagging,
            variants: &[],
            denies_unknown_fields: false,
        }
    }

    fn variant(payload: Payload) -> Variant {
        Variant {
            rust: "Disk",
            wire: "disk",
            doc: "",
            site: Site(0),
            markers: &[],
            other: false,
            payload,
        }
    }

    #[test]
    fn each_tagging_gives_back_the_payload_that_it_was_given() {
        let disk = variant(Payload::Struct(&[]));
        let cases = [
            (Tagging::External, json!({"disk": {"a": 1}})),
            (Tagging::Internal { tag: "t" }, json!({"t": "disk", "a": 1})),
            (ADJACENT, json!({"t": "disk", "c": {"a": 1}})),
            (Tagging::Untagged, json!({"a": 1})),
        ];
        for (tagging, written) in cases {
            let layout = layout(tagging);
            let payload = layout.payload_of(&disk, written.clone());
            assert_eq!(payload, Some(json!({"a": 1})));
            let assembled = layout.assemble(&disk, "disk", Tag::Written, payload);
            assert_eq!(assembled, written);
        }
    }

    #[test]
    fn a_unit_variant_is_only_its_name() {
        let unit = variant(Payload::Unit);
        let assemble = |tagging, tag| layout(tagging).assemble(&unit, "disk", tag, Some(json!({})));
        assert_eq!(assemble(Tagging::External, Tag::Written), json!("disk"));
        assert_eq!(assemble(ADJACENT, Tag::Written), json!({"t": "disk"}));
        assert_eq!(assemble(ADJACENT, Tag::LeftOut), json!({}));
        assert_eq!(assemble(Tagging::Untagged, Tag::Written), json!(null));
    }
}
