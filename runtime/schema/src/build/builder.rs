//! The walk over shapes.
//!
//! Scalars and containers are built here. An item's fields are put together by `object`, and its
//! variants by `union`, each of which is first built as the whole value that it writes.

use crdsmith_rules::markers::Key;
use std::collections::HashSet;

use std::slice;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::draft::Draft;
use super::flatten::{Company, check_keyless, flatten, neighbours};
use super::foreign::Reader;
use super::recursion::{self, OpenItem};
use super::root::{self, Standing};
use super::union::{self, Alternative, Decoding};
use super::{describe, dialect, exact, markers, object, slips};
use crate::asserts::rerun::rerun;
use crate::asserts::supported::holds_an_address;
use crate::openapi::Schema;
use crate::reading::Reading;
use crate::shape::view::View;
use crate::shape::{Body, Field, Item, Lit, Payload, Ref, Shape, Tagging, Variant, find};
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
        let mut draft = self.part(shape);
        // Inside a foreign type, nothing is known of the lists around it.
        exact::refine(&mut draft, recursion::is_at_the_top());
        draft
    }

    /// The schema of one of `item`'s fields, for judging a value without its rules.
    pub fn field(&mut self, item: &'static Item, field: &'static Field) -> Draft {
        let _open = OpenItem::open(item);
        self.property(item, field)
    }

    /// The schema of a type, before the steps that need the whole.
    fn part(&mut self, shape: Ref) -> Draft {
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
                ..self.part(inner)
            },
            Shape::List { item, unique, len } => self.list(item, unique, len),
            Shape::Map { key, value } => self.map(key, value),
            Shape::Foreign(describe, _) => self.foreign.read(describe),
            Shape::Item(ref item) => self.checked_item(shape, item),
        }
    }

    /// The same for a type that `holder` has in it, and so in the holder's dialect.
    fn part_in(&mut self, holder: &Item, shape: Ref) -> Draft {
        if holder.is_in_dialect() {
            dialect::part(shape, &mut |shape| self.part(shape))
        } else {
            self.part(shape)
        }
    }

    /// The schema of one of `item`'s fields.
    fn property(&mut self, item: &'static Item, field: &'static Field) -> Draft {
        let mut draft = self.content(item, field);
        let origin = Origin::of_field(item, field);
        draft.trace.field(origin);
        // A finding on the default that a field lacks belongs on the marker that stands in its stead.
        if let Some(optional) = find(field.markers, Key::Optional)
            && draft.schema.default.is_none()
        {
            draft.trace.source("/default", origin.at(optional.site()));
        }
        draft.trace.allow(item.markers);
        draft
    }

    fn map(&mut self, key: Ref, value: Ref) -> Draft {
        let mut draft = Draft::of_type("object");
        draft.set_values(self.part(value));
        // The const checks have refused the keys that they can see into.
        let is_unjudged =
            matches!(View::of(key).shape, Shape::Foreign(..)) || holds_an_address(value);
        if is_unjudged && let Some(warning) = slips::of_key(&self.part(key).schema) {
            draft.trace.fault(warning);
        }
        draft
    }

    fn list(&mut self, item: Ref, is_set: bool, len: Option<usize>) -> Draft {
        let mut draft = Draft::of_type("array");
        draft.set_items(self.part(item));
        draft.fix_length(len);
        if let Shape::Foreign(describe, _) = item.get() {
            self.foreign.key_list(*describe, &mut draft.schema);
        }
        if is_set {
            draft.make_set();
        }
        draft
    }

    /// Builds the `item` of `shape` unless it is inside itself, and runs its `const` checks again.
    fn checked_item(&mut self, shape: &'static Shape, item: &'static Item) -> Draft {
        let standing = if recursion::is_at_the_top() {
            Standing::Top
        } else {
            Standing::Embedded
        };
        let _open = match OpenItem::open(item) {
            Ok(open) => open,
            Err(fault) => return Draft::failed(fault),
        };
        let mut draft = self.item(item, standing);
        if self.checked.insert(shape) {
            rerun(shape, &mut draft.trace);
        }
        draft
    }

    fn item(&mut self, item: &'static Item, standing: Standing) -> Draft {
        let mut draft = match item.body {
            Body::Struct(fields) => {
                let object = self.object(item, fields, standing);
                self.unless_described(item, object)
            }
            Body::Newtype(field) => {
                let mut draft = self.content(item, field);
                draft.trace.place_faults(Origin::of_field(item, field));
                draft
            }
            Body::Enum(_, variants) if item.is_string_enum() && item.is_in_dialect() => {
                dialect::name_of_one_of(variants)
            }
            Body::Enum(_, variants) if item.is_string_enum() => name_of_one_of(variants),
            Body::Enum(tagging, variants) => self.union(item, tagging, variants),
            Body::Broken => Draft::any(),
        };
        if item.is_root() && !item.is_in_dialect() {
            root::add_type_meta(&mut draft, item, standing);
        }
        let origin = Origin::of(item);
        draft.trace.source("", origin);
        draft.schema.description = describe::from_item(item).or(draft.schema.description);
        markers::apply(&mut draft.schema, &mut draft.trace, item.markers, origin);
        if item.is_root() && standing == Standing::Top {
            root::spare_what_the_server_writes(&mut draft);
        }
        slips::of_item(item, &mut draft);
        draft.trace.place_faults(origin);
        draft.trace.lift_warnings(item.markers);
        draft
    }

    /// A root's `schema_with` takes the place of `object`, which its fields give. Such a function
    /// mostly asks for their schemas, so findings are placed as if it had.
    fn unless_described(&mut self, item: &'static Item, object: Draft) -> Draft {
        let marker = find(item.markers, Key::SchemaWith);
        let Some(Lit::Shape(shape)) = marker.map(|marker| &marker.value) else {
            return object;
        };
        let mut described = self.part_in(item, *shape);
        described.trace.take_places(object.trace);
        described
    }

    /// A field's type, under the field's doc comment and markers.
    fn content(&mut self, item: &'static Item, field: &'static Field) -> Draft {
        let origin = Origin::of_field(item, field);
        let mut draft = self.part_in(item, field.shape);
        draft.is_option |= field.is_option();
        if item.is_in_dialect() {
            dialect::make_way_for_markers(field, &mut draft.schema);
        }
        draft.schema.description = describe::from_doc(field.doc).or(draft.schema.description);
        markers::apply(&mut draft.schema, &mut draft.trace, field.markers, origin);
        slips::of_field(item, field, &mut draft);
        draft.trace.lift_warnings(field.markers);
        draft
    }

    fn object(
        &mut self,
        item: &'static Item,
        fields: &'static [Field],
        standing: Standing,
    ) -> Draft {
        let mut draft = Draft::of_type("object");
        for field in fields.iter().filter(|field| !field.is_flattened()) {
            let property = if item.is_metadata(field) {
                if item.is_in_dialect() && field.markers.is_empty() {
                    continue;
                }
                root::metadata(item, field, standing)
            } else {
                self.property(item, field)
            };
            object::add_field(&mut draft, item, field, property);
        }
        // A root has `apiVersion` and `kind` too.
        let company = match fields {
            [_] if !item.is_root() => Company::Alone,
            _ if item.is_root() && standing == Standing::Top => Company::AtTheRoot,
            _ => Company::BesideFields,
        };
        for field in fields.iter().filter(|field| field.is_flattened()) {
            let flattened = self.property(item, field);
            let keyless = check_keyless(field, &flattened);
            if item.is_in_dialect() {
                dialect::flatten(&mut draft, flattened, company);
            } else {
                flatten(&mut draft, flattened, company);
            }
            for warning in neighbours::check(item, fields, field)
                .into_iter()
                .chain(keyless)
            {
                draft.trace.fault(warning);
            }
            draft.trace.place_faults(Origin::of_field(item, field));
            draft.trace.lift_warnings(field.markers);
        }
        if item.deny_unknown_fields {
            draft.trace.read_as("", Reading::Closed);
        }
        if item.is_in_dialect() {
            dialect::finish_object(item, &mut draft.schema);
        }
        draft
    }

    fn union(
        &mut self,
        item: &'static Item,
        tagging: Tagging,
        variants: &'static [Variant],
    ) -> Draft {
        let tag = tagging.tag();
        let mut alternatives = Vec::new();
        for variant in variants {
            let mut draft = self.variant(item, tagging, variant);
            if let Some(tag) = tag {
                draft.set_required_field(tag, tag_of(variant, variants));
            }
            let origin = Origin::of(item).at(variant.site);
            draft.trace.allow(variant.markers);
            draft.trace.place_faults(origin);
            draft.trace.lift_warnings(variant.markers);
            alternatives.push(Alternative {
                draft,
                origin: Some(origin),
                variant: Some(variant),
            });
        }
        let decoding = Decoding {
            is_exclusive: tagging != Tagging::Untagged,
            tag,
            denies_unknown_fields: item.deny_unknown_fields,
        };
        if !item.is_in_dialect() {
            return union::merge(alternatives, decoding);
        }
        let branches = alternatives.iter().map(|each| each.draft.schema.clone());
        let branches = branches.collect();
        let merged = union::merge(alternatives, decoding);
        dialect::union(branches, decoding.is_exclusive, merged)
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
            Payload::Newtype(field) => self.property(item, field),
            Payload::Struct(fields) => self.object(item, fields, Standing::Embedded),
        };
        let key = match tagging {
            Tagging::Untagged => return content,
            Tagging::Internal { .. } => {
                flatten(&mut whole, content, Company::BesideTag);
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
        if !item.is_in_dialect() {
            content.admit_none();
        }
        // The server would give every other variant this key.
        content.schema.default = None;
        whole.set_required_field(key, content);
        whole
    }
}

/// A string that names one of `variants`; any string, if one of them stands for all others.
fn name_of_one_of(variants: &'static [Variant]) -> Draft {
    let mut draft = Draft::of_type("string");
    if variants.iter().any(|variant| variant.other) {
        draft.trace.read_as("", Reading::OrOther(variants));
    } else {
        draft.schema.enum_ = Some(variants.iter().map(wire_name).collect());
    }
    draft
}

/// The tag that selects `variant` among `variants`. That of `#[serde(other)]` is any string that
/// names none of the others.
fn tag_of(variant: &'static Variant, variants: &'static [Variant]) -> Draft {
    if !variant.other {
        return name_of_one_of(slice::from_ref(variant));
    }
    let mut draft = name_of_one_of(variants);
    if variants.len() > 1 {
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
