//! The `const` checks of a spoke's type, which turn a failed verdict into a compile error.
//!
//! Expansions call each on the span of the marker or field at fault, and `#[track_caller]` puts the
//! error there. `shape` is the spoke's. `variant` and `field` are indexes into it, and `variant` is
//! 0 for a struct or a newtype.

use crdsmith_rules::markers::Key;
use crdsmith_schema::asserts::enforce;
use crdsmith_schema::registry::Names;
use crdsmith_schema::shape::{Body, Shape};

use crate::pairing::{FieldLists, ItemPair, Role, hub_of, variants, within};
use crate::verdicts;

/// How many generic types and newtypes one check enters. `gen-crds` sees any that are deeper.
const FUEL: usize = 32;

/// `convert(hub = ..)` or `convert(within = ..)` names a fit type, and nothing in a hub is left out.
#[track_caller]
pub const fn hub(shape: &'static Shape) {
    if let Shape::Item(spoke) = shape
        && let Some(named) = hub_of(spoke)
        && !named.is_unseen()
    {
        enforce(verdicts::hub(spoke, named));
    }
    if let Shape::Item(spoke) = shape
        && let Some(named) = within(spoke.markers)
    {
        enforce(verdicts::within_a_struct(named));
    }
    match item_pair(shape) {
        Some(items) if matches!(items.spoke.body, Body::Enum(..)) => {
            enforce(verdicts::hub_variants(items));
        }
        _ => hub_fields(shape, 0),
    }
}

/// A root's hub is another version of its kind.
#[track_caller]
pub const fn same_kind(spoke: &'static Names, hub: &'static Names) {
    enforce(verdicts::same_kind(spoke, hub));
}

/// A variant has a counterpart, and leaves out none of its fields.
#[track_caller]
pub const fn variant(shape: &'static Shape, variant: usize) {
    if let Some(items) = item_pair(shape) {
        enforce(verdicts::variant(items, &variants(items.spoke)[variant]));
        hub_fields(shape, variant);
    }
}

/// A field's type converts to its counterpart's.
#[track_caller]
pub const fn field_type(shape: &'static Shape, variant: usize, field: usize) {
    if let Some(fields) = field_lists(shape, variant) {
        let field = &fields.spoke[field];
        let mut fuel = FUEL;
        enforce(verdicts::field_type(fields, field, &mut fuel));
    }
}

/// A field has a counterpart, or is `spoke_only` and can be kept.
#[track_caller]
pub const fn field_name(shape: &'static Shape, variant: usize, field: usize) {
    if let Some(fields) = field_lists(shape, variant) {
        let field = &fields.spoke[field];
        enforce(verdicts::field_name(fields, field));
        if matches!(fields.role(field), Role::SpokeOnly) {
            let spoke = fields.items.spoke;
            enforce(verdicts::kept_field_has_no_rule(field, spoke, spoke));
        }
    }
}

/// The value of a field's `or`, or of one side of its `fallback`, fits where it shows.
#[track_caller]
pub const fn stand_in(shape: &'static Shape, variant: usize, field: usize, key: Key) {
    if let Some(fields) = field_lists(shape, variant) {
        enforce(verdicts::stand_in(fields, &fields.spoke[field], key));
    }
}

/// One path in the `hub_only` or `elsewhere` of a struct or a variant is of a field that it lacks.
#[track_caller]
pub const fn hub_only_field(shape: &'static Shape, variant: usize, name: &'static str) {
    if let Some(fields) = field_lists(shape, variant)
        && let Some(marker) = fields.items.hub_only(fields.markers, name)
    {
        enforce(verdicts::hub_only_field(fields, marker));
        if marker.key.is(Key::HubOnly)
            && let Some(kept) = fields.scope().target(name)
        {
            let spoke = fields.items.spoke;
            enforce(verdicts::kept_field_has_no_rule(
                kept.field, kept.owner, spoke,
            ));
        }
    }
}

/// One entry in the `hub_only` of an enum names a variant and a stand-in for it.
#[track_caller]
pub const fn hub_only_variant(shape: &'static Shape, name: &str) {
    if let Some(items) = item_pair(shape)
        && let Some(marker) = items.hub_only(items.spoke.markers, name)
    {
        enforce(verdicts::hub_only_variant(items, marker));
    }
}

#[track_caller]
const fn hub_fields(shape: &'static Shape, variant: usize) {
    if let Some(fields) = field_lists(shape, variant) {
        enforce(verdicts::hub_fields(fields));
    }
}

/// The pair that the checks are about. `None` if either has an error of its own.
const fn item_pair(shape: &'static Shape) -> Option<ItemPair> {
    let Shape::Item(spoke) = shape else {
        return None;
    };
    let Some(named @ Shape::Item(hub)) = hub_of(spoke) else {
        return None;
    };
    if named.is_unseen() || verdicts::hub(spoke, named).is_err() {
        return None;
    }
    Some(ItemPair {
        spoke,
        hub,
        is_declared: true,
    })
}

const fn field_lists(shape: &'static Shape, variant: usize) -> Option<FieldLists> {
    if let Shape::Item(spoke) = shape
        && let Some(named) = within(spoke.markers)
        && verdicts::within_a_struct(named).is_ok()
    {
        return FieldLists::of_holder(spoke);
    }
    match item_pair(shape) {
        Some(items) => items.fields(variant),
        None => None,
    }
}
