//! The walk over shapes.
//!
//! Scalars and containers are built here. An item's fields are put together by `object`, and its
//! variants by `union`, each of which is first built as the whole value that it writes.

use std::collections::HashSet;
use std::slice;

use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::draft::Draft;
use super::foreign::Reader;
use super::object::Company;
use super::recursion::OpenItem;
use super::union::{self, Alternative, Decoding};
use super::{describe, markers, object};
use crate::asserts::rerun::rerun;
use crate::openapi::Schema;
use crate::shape::{Body, Field, Item, Payload, Ref, Shape, Tagging, Variant, find};
use crate::trace::Origin;

/// Builds schemas. One builder reads each foreign type once, and reports the failed `const` checks
/// of each item once, however many schemas hold them.
#[derive(Default)]
pub struct Builder {
    foreign: Reader,
    checked: HashSet<*const Shape>,
}

impl Builder {
    /// The schema of a type.
    pub fn shape(&mut self, shape: Ref) -> Draft {
        let shape = shape.get();
        match *shape {
            Shape::Bool => Draft::of_type("boolean"),
            Shape::Int { min, max, .. } => Draft::integer(min, max),
            Shape::Float { double } => {
                let format = if double { "double" } else { "float" };
                let mut draft = Draft::of_type("number");
                draft.schema.format = Some(format.to_owned());
                draft
            }
            Shape::Str => Draft::of_type("string"),
            Shape::Char => {
                let mut draft = Draft::of_type("string");
                draft.schema.min_length = Some(1);
                draft.schema.max_length = Some(1);
                draft
            }
            // The field that holds an unsupported type reports it.
            Shape::Any | Shape::Unknown | Shape::Unsupported(_) => Draft::any(),
            Shape::Schemaless => Draft::default(),
            Shape::Option(inner) => Draft {
                is_option: true,
                ..self.shape(inner)
            },
            Shape::List { item, unique, len } => self.list(item, unique, len),
            Shape::Map { value, .. } => {
                let mut draft = Draft::of_type("object");
                draft.set_values(self.shape(value));
                draft
            }
            Shape::Foreign(describe, _) => self.foreign.read(describe),
            Shape::Item(ref item) => self.checked_item(shape, item),
        }
    }

    /// The schema of one of `item`'s fields.
    pub fn field(&mut self, item: &'static Item, field: &'static Field) -> Draft {
        let mut draft = self.content(item, field);
        draft.trace.field(Origin::of_field(item, field));
        draft.trace.allow(item.markers);
        draft
    }

    fn list(&mut self, item: Ref, is_set: bool, len: Option<usize>) -> Draft {
        let mut draft = Draft::of_type("array");
        draft.set_items(self.shape(item));
        let len = len.and_then(|len| len.try_into().ok());
        draft.schema.min_items = len;
        draft.schema.max_items = len;
        if let Shape::Foreign(describe, _) = item.get() {
            self.foreign.key_list(*describe, &mut draft.schema);
        }
        if is_set {
            draft.schema.x_kubernetes_list_type = Some("set".to_owned());
            draft.schema.x_kubernetes_list_map_keys = None;
        }
        draft
    }

    /// Builds the `item` of `shape` unless it is inside itself, and runs its `const` checks again.
    fn checked_item(&mut self, shape: &'static Shape, item: &'static Item) -> Draft {
        let _open = match OpenItem::open(item) {
            Ok(open) => open,
            Err(fault) => return Draft::failed(fault),
        };
        let mut draft = self.item(item);
        if self.checked.insert(shape) {
            rerun(shape, &mut draft.trace);
        }
        draft
    }

    fn item(&mut self, item: &'static Item) -> Draft {
        let mut draft = match item.body {
            Body::Struct(fields) => self.object(item, fields),
            Body::Newtype(field) => {
                let mut draft = self.content(item, field);
                draft.trace.place_faults(Origin::of_field(item, field));
                draft
            }
            Body::Enum(_, variants) if item.is_string_enum() => name_of_one_of(variants),
            Body::Enum(tagging, variants) => self.union(item, tagging, variants),
            Body::Broken => Draft::any(),
        };
        if find(item.markers, Key::Root).is_some() {
            object::add_type_meta(&mut draft);
        }
        let origin = Origin::of(item);
        draft.trace.source("", origin);
        draft.schema.description = describe::from_item(item).or(draft.schema.description);
        markers::apply(&mut draft.schema, &mut draft.trace, item.markers, origin);
        draft.trace.place_faults(origin);
        draft
    }

    /// A field's type, under the field's doc comment and markers.
    fn content(&mut self, item: &'static Item, field: &'static Field) -> Draft {
        let origin = Origin::of_field(item, field);
        let mut draft = self.shape(field.shape);
        draft.is_option |= field.is_option();
        draft.schema.description = describe::from_doc(field.doc).or(draft.schema.description);
        markers::apply(&mut draft.schema, &mut draft.trace, field.markers, origin);
        draft
    }

    fn object(&mut self, item: &'static Item, fields: &'static [Field]) -> Draft {
        let mut draft = Draft::of_type("object");
        for field in fields.iter().filter(|field| !field.is_flattened()) {
            object::add_field(&mut draft, item, field, self.field(item, field));
        }
        // A root has `apiVersion` and `kind` too.
        let company = match fields {
            [_] if find(item.markers, Key::Root).is_none() => Company::Alone,
            _ => Company::BesideFields,
        };
        for field in fields.iter().filter(|field| field.is_flattened()) {
            object::flatten(&mut draft, self.field(item, field), company);
            draft.trace.place_faults(Origin::of_field(item, field));
        }
        draft
    }

    fn union(
        &mut self,
        item: &'static Item,
        tagging: Tagging,
        variants: &'static [Variant],
    ) -> Draft {
        let tag = match tagging {
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => Some(tag),
            Tagging::External | Tagging::Untagged => None,
        };
        let mut alternatives = Vec::new();
        for variant in variants {
            let mut draft = self.variant(item, tagging, variant);
            if let Some(tag) = tag {
                draft.set_required_field(tag, tag_of(variant, variants));
            }
            let origin = Origin::of(item).at(variant.site);
            draft.trace.allow(variant.markers);
            draft.trace.place_faults(origin);
            let origin = Some(origin);
            alternatives.push(Alternative { draft, origin });
        }
        let decoding = Decoding {
            is_exclusive: tagging != Tagging::Untagged,
            tag,
            denies_unknown_fields: item.deny_unknown_fields,
        };
        union::merge(alternatives, decoding)
    }

    /// The value that one variant writes, but for its tag.
    fn variant(
        &mut self,
        item: &'static Item,
        tagging: Tagging,
        variant: &'static Variant,
    ) -> Draft {
        let mut whole = Draft::of_type("object");
        let mut content = match variant.payload {
            Payload::Unit => return whole,
            Payload::Newtype(field) => self.field(item, field),
            Payload::Struct(fields) => self.object(item, fields),
        };
        let key = match tagging {
            Tagging::Untagged => return content,
            Tagging::Internal { .. } => {
                object::flatten(&mut whole, content, Company::BesideFields);
                return whole;
            }
            Tagging::External => {
                let description = describe::from_doc(variant.doc);
                content.schema.description = description.or(content.schema.description);
                variant.wire
            }
            Tagging::Adjacent { content: key, .. } => key,
        };
        // A `None` can't be left out here: the key is what tells the variant.
        content.admit_none();
        whole.set_required_field(key, content);
        whole
    }
}

/// A string that names one of `variants`; any string, if one of them stands for all others.
fn name_of_one_of(variants: &[Variant]) -> Draft {
    let mut draft = Draft::of_type("string");
    if !variants.iter().any(|variant| variant.other) {
        draft.schema.enum_ = Some(variants.iter().map(wire_name).collect());
    }
    draft
}

/// The tag that selects `variant` among `variants`. That of `#[serde(other)]` is any string that
/// names none of the others.
fn tag_of(variant: &Variant, variants: &[Variant]) -> Draft {
    let mut draft = name_of_one_of(slice::from_ref(variant));
    if variant.other && variants.len() > 1 {
        let named = variants.iter().filter(|sibling| !sibling.other);
        draft.schema.not = Some(Box::new(Schema {
            enum_: Some(named.map(wire_name).collect()),
            ..Schema::default()
        }));
    }
    draft
}

fn wire_name(variant: &Variant) -> JSON {
    JSON(variant.wire.into())
}
