//! How a named field joins its object.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;

use super::draft::Draft;
use super::markers;
use crate::openapi::SchemaExt;
use crate::shape::{Field, Item, find};
use crate::trace::Origin;

/// Adds one of `item`'s named fields, whose schema is `draft`.
pub fn add_field(object: &mut Draft, item: &'static Item, field: &'static Field, draft: Draft) {
    // The rule on an immutable field doesn't run when the field is gone, or is null.
    let origin = Origin::of_field(item, field);
    if !is_required(item, field, &draft) {
        object.set_field(field.wire, draft);
        return markers::forbid_removal(object, origin);
    }
    if draft.schema.is_nullable() {
        markers::forbid_loss(&mut object.trace, origin);
    }
    object.set_required_field(field.wire, draft);
}

/// Whether the object requires a field whose schema is `draft`.
pub fn is_required(item: &Item, field: &Field, draft: &Draft) -> bool {
    // The draft knows more than the shape does: a foreign type may bring a default, or admit null.
    // But schemars asks only whether the field itself has a default.
    let has_default = if item.is_in_dialect() {
        field.presence().default().is_some() || find(field.markers, Key::SchemaDefault).is_some()
    } else {
        draft.schema.default.is_some()
    };
    let by_type = match (has_default, draft.is_option) {
        (true, _) => Absent::Defaulted(()),
        (false, true) => Absent::None,
        (false, false) => Absent::Invalid,
    };
    field.declared().with_type(by_type, ()).is_required()
}
