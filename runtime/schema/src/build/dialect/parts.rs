//! The scalars and containers that a field's type is made of.

use crdsmith_rules::markers::{Key, Merge};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSON, JSONSchemaPropsOrBool,
};
use serde_json::Value;

use super::excuses::excuse;
use super::foreign;
use crate::build::draft::Draft;
use crate::openapi::{Keywords, Schema, SchemaMut};
use crate::reading::Reading;
use crate::shape::foreign::Describe;
use crate::shape::view::View;
use crate::shape::{Body, Field, Marker, Ref, Shape, Variant, find};

/// Builds a type as it is outside the dialect, or an item in its own.
type Usual<'a> = dyn FnMut(Ref) -> Draft + 'a;

/// The schema of a type that a field in the dialect has.
pub fn part(shape: Ref, usual: &mut Usual<'_>) -> Draft {
    match *shape.get() {
        Shape::Int { name, min, max } => integer(name, min, max),
        Shape::Option(inner) => option(inner, usual),
        Shape::List { item, unique, len } => list(item, unique, len, usual),
        Shape::Map { value, .. } => map(value, usual),
        Shape::Foreign(describe, path) => foreign(shape, describe, path, usual),
        _ => usual(shape),
    }
}

/// schemars names the format after the Rust type, and bounds only the narrow ones from both sides.
fn integer(name: &str, min: i128, max: i128) -> Draft {
    let (sign, width) = name.split_at(1);
    let prefix = if sign == "u" { "uint" } else { "int" };
    let is_narrow = max <= u16::MAX.into();
    let mut draft = Draft::of_type("integer");
    draft.schema.format = Some(format!("{prefix}{}", width.trim_start_matches("size")));
    draft.schema.minimum = (is_narrow || min == 0).then_some(min as f64);
    draft.schema.maximum = is_narrow.then_some(max as f64);
    excuse(&mut draft);
    draft
}

/// schemars adds null to a node's types, so one that has none gets nothing.
fn option(inner: Ref, usual: &mut Usual<'_>) -> Draft {
    let mut draft = part(inner, usual);
    draft.is_option = true;
    let schema = &mut draft.schema;
    if schema.type_.is_none() || schema.nullable.is_some() {
        return draft;
    }
    schema.nullable = Some(true);
    if let Some(members) = &mut schema.enum_
        && is_a_list_of_names(inner)
    {
        members.push(JSON(Value::Null));
        excuse(&mut draft);
    }
    draft
}

/// An enum of unit variants. schemars takes `#[serde(other)]` for one more name, and lists those with
/// a doc comment last.
pub fn name_of_one_of(variants: &[Variant]) -> Draft {
    let mut in_order = Vec::from_iter(variants);
    in_order.sort_by_key(|variant| !variant.doc.is_empty());
    let names = in_order.iter().map(|variant| JSON(variant.wire.into()));
    let mut draft = Draft::of_type("string");
    draft.schema.enum_ = Some(names.collect());
    draft
}

/// An enum with a documented variant is a `oneOf` to schemars, whose members then get no null.
fn is_a_list_of_names(shape: Ref) -> bool {
    let Some(item) = View::of(shape).shape.item() else {
        return true;
    };
    match item.body {
        Body::Enum(_, variants) => {
            item.is_string_enum() && variants.iter().all(|variant| variant.doc.is_empty())
        }
        _ => false,
    }
}

fn list(item: Ref, is_set: bool, len: Option<usize>, usual: &mut Usual<'_>) -> Draft {
    let mut draft = Draft::of_type("array");
    draft.set_items(element(item, usual));
    draft.fix_length(len);
    if is_set {
        draft.trace.read_as("", Reading::Unordered);
    }
    draft
}

fn map(value: Ref, usual: &mut Usual<'_>) -> Draft {
    let mut draft = Draft::of_type("object");
    let content = match value.get() {
        Shape::Option(inner) => inner.get(),
        shape => shape,
    };
    if let Shape::Any = content {
        draft.schema.additional_properties = Some(JSONSchemaPropsOrBool::Bool(true));
    } else {
        draft.set_values(element(value, usual));
    }
    draft
}

/// An item or a value. [`option`] has said what its `None` is, so its container need not.
fn element(shape: Ref, usual: &mut Usual<'_>) -> Draft {
    let mut draft = part(shape, usual);
    draft.is_option = false;
    draft
}

/// What kube can't make structural is read as usual, which may manage it, or else says why not.
fn foreign(shape: Ref, describe: Describe, path: &str, usual: &mut Usual<'_>) -> Draft {
    let Some(mut draft) = foreign::read(describe) else {
        return usual(shape);
    };
    // `immutable` needs to know where Kubernetes' own types have times and quantities.
    if !path.is_empty() {
        draft.trace.take_readings(usual(shape).trace);
    }
    draft
}

/// With schemars, what a field states replaces what its type does, and `required` takes the null
/// from an `Option`.
pub fn make_way_for_markers(field: &'static Field, schema: &mut Schema) {
    let has = |key| find(field.markers, key).is_some();
    if field.is_option() && has(Key::Required) && !has(Key::SchemaWith) {
        schema.nullable = None;
        if let Some(members) = &mut schema.enum_ {
            members.retain(|member| !member.0.is_null());
        }
    }
    // schemars says nothing of a `Value`, so these keywords are all of its schema.
    if has(Key::Schema) && matches!(field.content(), Shape::Any) {
        schema.x_kubernetes_preserve_unknown_fields = None;
    }
    remove_restated(field.markers, schema);
}

fn remove_restated(markers: &'static [Marker], schema: &mut Schema) {
    for marker in markers {
        let spec = marker.key.spec();
        if spec.constrains.is_some() && spec.merge != Merge::Replace {
            schema.move_keyword(marker.key.keyword(), &mut Schema::default());
        } else if let (Key::Items, Some(items)) = (marker.key, schema.items_mut()) {
            remove_restated(marker.parts(), items);
        }
    }
}
