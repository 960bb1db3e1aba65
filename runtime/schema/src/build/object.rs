//! How a named field joins its object.

use crdsmith_rules::presence::Absent;

use super::draft::Draft;
use super::markers;
use crate::openapi::SchemaExt;
use crate::shape::{Field, Item};
use crate::trace::Origin;

/// Adds one of `item`'s named fields, whose schema is `draft`.
pub fn add_field(object: &mut Draft, item: &'static Item, field: &'static Field, draft: Draft) {
    // The draft knows more than the shape does: a foreign type may bring a default, or admit null.
    let by_type = match draft.schema.default {
        Some(_) => Absent::Defaulted(()),
        None if draft.is_option => Absent::None,
        None => Absent::Invalid,
    };
    let is_required = field.declared().with_type(by_type, ()).is_required();

    // The rule on an immutable field doesn't run when the field is gone, or is null.
    let origin = Origin::of_field(item, field);
    if !is_required {
        object.set_field(field.wire, draft);
        return markers::forbid_removal(object, origin);
    }
    if draft.schema.is_nullable() {
        markers::forbid_loss(&mut object.trace, origin);
    }
    object.set_required_field(field.wire, draft);
}
