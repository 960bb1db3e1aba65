//! Whether a type contains itself, and how to cut the cycle.
//!
//! The search goes depth first from one field, and remembers nothing, since `const` code has no
//! heap. So it has limits, and `gen-crds` finds a cycle that is out of its reach.

use crdsmith_rules::Arg::Words;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict};

use crate::shape::view::View;
use crate::shape::{Field, Item, Shape};

/// rustc allows `const` code 128 frames.
const MAX_DEPTH: usize = 48;
/// How many fields one search may visit. rustc warns of a long run.
pub(super) const MAX_VISITS: usize = 20_000;

/// The cure for a cycle. `through` is the type of the field to cut it at, if that is known.
pub const fn how_to_cut(through: Option<&Shape>) -> &'static str {
    match through {
        Some(Shape::List { .. }) => {
            "cut the cycle with `#[cr(items(schemaless, preserve_unknown_fields))]`"
        }
        Some(Shape::Map { .. }) => {
            "cut the cycle with `#[cr(values(schemaless, preserve_unknown_fields))]`"
        }
        _ => "cut the cycle with `#[cr(schemaless, preserve_unknown_fields)]`",
    }
}

/// If one of the `fields` holds `target`, the first item on the way there. It calls itself only for
/// a field that holds an item, since a call is what costs most in `const` code.
pub(super) const fn leads_to(
    target: &Item,
    mut fields: &'static [Field],
    depth: usize,
    visits_left: &mut usize,
) -> Option<&'static Item> {
    while let [field, later @ ..] = fields
        && *visits_left > 0
    {
        fields = later;
        *visits_left -= 1;
        if !field.shape.may_hold_item {
            continue;
        }
        let mut shape = field.shape.get();
        while let Shape::Option(inner)
        | Shape::List { item: inner, .. }
        | Shape::Map { value: inner, .. } = shape
        {
            shape = inner.get();
        }
        let Shape::Item(item) = shape else {
            continue;
        };
        // One instantiation of a generic type may well hold another.
        if item.is(target) && !item.generic {
            return Some(item);
        }
        if depth == MAX_DEPTH {
            *visits_left = 0;
        }
        let variant_count = item.variant_count();
        let mut variant = 0;
        while variant < variant_count {
            if leads_to(target, item.fields(variant), depth + 1, visits_left).is_some() {
                return Some(item);
            }
            variant += 1;
        }
    }
    None
}

/// The failure for an `item` whose `field` leads back to it, first `through` that item.
pub(super) const fn recursive(
    item: &'static Item,
    field: &'static Field,
    through: &'static Item,
) -> Verdict<'static> {
    let message = if through.is(item) {
        "`{0}` contains itself, and a CRD's schema can't be recursive: `{0}::{1}` -> `{0}`"
    } else {
        "`{0}` contains itself, and a CRD's schema can't be recursive: \
         `{0}::{1}` -> `{2}` -> .. -> `{0}`"
    };
    let help = how_to_cut(Some(View::of_field(field).shape));
    let args = [Words(item.name), Words(field.rust), Words(through.name)];
    fail(Problem::RecursiveType, message, help, &args)
}
