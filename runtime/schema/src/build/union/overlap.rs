//! Untagged variants that Rust takes for an earlier one.
//!
//! serde gives a value to the first variant that decodes it. It ignores unknown fields and every
//! bound, so far more decodes than the earlier variant's own branch admits. Objects overlap if any
//! value can be taken. Scalars often do by design, as a known name does with any text, so for them
//! only a variant that can never be read counts.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;

use super::alternative::Alternative;
use crate::build::decoded::{Member, Node};
use crate::openapi::{Schema, SchemaExt};
use crate::reading::Reading;
use crate::shape::view::View;
use crate::shape::{Payload, Shape, Variant, allows};
use crate::trace::{Fault, Trace};

/// Warns of each alternative that an earlier one takes values from.
pub fn warn(alternatives: &[Alternative], trace: &mut Trace) {
    for (index, later) in alternatives.iter().enumerate() {
        let mut earlier = alternatives[..index].iter();
        if let Some(taker) = earlier.find(|earlier| overlaps(earlier, later))
            && !is_allowed(later)
        {
            trace.fault(warning(taker, later));
        }
    }
}

/// The lint `shadowed_variant` is for the plainest cases of the same slip.
fn is_allowed(alternative: &Alternative) -> bool {
    let of_type = alternative.origin.map(|origin| origin.item.markers);
    let of_variant = alternative.variant.map(|variant| variant.markers);
    of_type.into_iter().chain(of_variant).any(|markers| {
        allows(markers, Problem::AmbiguousVariant) || allows(markers, Problem::ShadowedVariant)
    })
}

fn warning(taker: &Alternative, later: &Alternative) -> Fault {
    let message = match taker.variant.zip(later.variant) {
        Some((taker, later)) => format!(
            "a `{}` may decode as the earlier `{}`, and lose what only it has",
            later.rust, taker.rust
        ),
        None => {
            "a value of one of this type's untagged variants may decode as an earlier one".into()
        }
    };
    let help = "add a tag, or put the variant that asks for more first. \
                Bounds and patterns don't tell variants apart, and k8s-openapi's structs ask for nothing";
    let warning = Fault::new(Problem::AmbiguousVariant, later.origin, message, help);
    match taker.origin {
        Some(origin) => warning.against(origin, "serde tries this one first"),
        None => warning,
    }
}

fn overlaps(earlier: &Alternative, later: &Alternative) -> bool {
    let shapes = earlier
        .variant
        .and_then(content)
        .zip(later.variant.and_then(content));
    let mut wide = node(earlier);
    let mut narrow = node(later);
    while let Some((wide_items, narrow_items)) = wide.items().zip(narrow.items()) {
        wide = wide_items;
        narrow = narrow_items;
    }
    if wide.schema.value_kind() == Kind::Object {
        return may_take(&wide, &narrow);
    }
    shapes.is_some_and(|(wide, narrow)| takes_every(wide, narrow))
}

fn node(alternative: &Alternative) -> Node<'_> {
    Node::at(&alternative.draft.schema, &alternative.draft.trace, "")
}

fn content(variant: &'static Variant) -> Option<View> {
    match variant.payload {
        Payload::Newtype(field) => Some(View::of_field(field)),
        _ => None,
    }
}

/// Whether it is certain that `wide` decodes every value of `narrow`.
fn takes_every(wide: View, narrow: View) -> bool {
    match (wide.shape, narrow.shape) {
        (Shape::Any, _) => true,
        (Shape::Str, _) => narrow.kind() == Kind::String,
        (Shape::Float { .. }, Shape::Float { .. } | Shape::Int { .. }) => true,
        (
            Shape::List {
                item, len: None, ..
            },
            Shape::List { item: other, .. },
        )
        | (Shape::Map { value: item, .. }, Shape::Map { value: other, .. }) => {
            takes_every(View::of(*item), View::of(*other))
        }
        (wide, narrow) => {
            std::ptr::eq(wide, narrow) && wide.item().is_some() || wide.holds_every(narrow)
        }
    }
}

/// Whether `wide` decodes some value that `narrow` admits.
fn may_take(wide: &Node<'_>, narrow: &Node<'_>) -> bool {
    let is_object = wide.schema.kind().is_object() && narrow.schema.kind().is_object();
    if !is_object {
        return shares_a_scalar(wide, narrow);
    }
    let is_closed = wide.is_read(|reading| matches!(reading, Reading::Closed));
    let takes_what_is_always_there = narrow.members().all(|theirs| {
        let ours = wide.member(theirs.wire);
        theirs.may_be_absent() || ours.map_or(!is_closed, |ours| may_take(&ours.node, &theirs.node))
    });
    let gets_what_it_needs = wide.members().filter(is_needed).all(|ours| {
        let theirs = narrow.member(ours.wire);
        theirs.is_some_and(|theirs| may_take(&ours.node, &theirs.node))
    });
    takes_what_is_always_there && gets_what_it_needs && fits_a_variant(wide.schema, narrow.schema)
}

/// Whether Rust fails without the field.
fn is_needed(member: &Member<'_>) -> bool {
    let node = &member.node;
    let is_filled = node.schema.default.is_some()
        || node.is_read(|reading| matches!(reading, Reading::Fillable))
        || member
            .origins()
            .filter_map(|origin| origin.field)
            .any(|field| field.is_option());
    !member.may_be_absent() && !is_filled
}

/// If `wide` is a union itself, whether `narrow` has what one of its variants asks for.
fn fits_a_variant(wide: &Schema, narrow: &Schema) -> bool {
    let Some(branches) = wide.one_of.as_ref().or(wide.any_of.as_ref()) else {
        return true;
    };
    let is_there = |name: &String| narrow.field(name).is_some();
    branches
        .iter()
        .any(|branch| branch.required().iter().all(is_there))
}

fn shares_a_scalar(wide: &Node<'_>, narrow: &Node<'_>) -> bool {
    let ours = wide.schema;
    let theirs = narrow.schema;
    if wide.is_read(|reading| matches!(reading, Reading::Address(_))) {
        let is_another_address = narrow.is_read(|reading| matches!(reading, Reading::Address(_)));
        return !is_another_address || ours.max_length == theirs.max_length;
    }
    let is_shared = |member| theirs.members().contains(member);
    ours.members().is_empty() || theirs.members().is_empty() || ours.members().iter().any(is_shared)
}
