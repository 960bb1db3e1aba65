//! One field: its type, its presence, and its name among its neighbours.

use std::slice;

use crdsmith_rules::Arg::Words;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::presence::Written;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::cursor::Cursor;
use super::{cycle, flattened, lists, supported, variant};
use crate::shape::view::View;
use crate::shape::{Field, Item, find};

/// The first thing that is wrong with the cursor's field.
pub const fn check(cursor: &Cursor) -> Verdict<'static> {
    let item = cursor.item;
    let Some(field) = cursor.field() else {
        return Ok(());
    };
    ensure!(check_type(item, field, cursor.view));
    // In kube-derive's dialect `gen-crds` warns of the skipping.
    if !item.is_in_dialect() {
        ensure!(is_written_if_required(field));
    }
    if let Some(subresource) = find(item.markers, Key::Subresource)
        && find(subresource.parts(), Key::Status).is_some()
        && eq(field.wire, "status")
    {
        ensure!(verdict::status_presence(field.presence().is_required()));
    }

    if !field.is_flattened() {
        let neighbours = item.fields(cursor.variant_index);
        ensure!(flattened::no_clash(item, field.wire, neighbours));
    }
    variant::shared_field(cursor, field)
}

/// The part of that which depends on nothing but the field's type and markers, as its `view` has
/// them.
pub const fn check_type(
    item: &'static Item,
    field: &'static Field,
    view: View,
) -> Verdict<'static> {
    ensure!(supported::check(field.shape));
    let mut visits_left = cycle::MAX_VISITS;
    if let Some(through) = cycle::leads_to(item, slice::from_ref(field), 0, &mut visits_left) {
        return cycle::recursive(item, field, through);
    }
    match lists::rust_sets(view) {
        // In kube-derive's dialect a set is a plain list.
        Err(failure) if !item.is_in_dialect() => Err(failure),
        _ => Ok(()),
    }
}

const fn is_written_if_required(field: &'static Field) -> Verdict<'static> {
    let may_be_skipped = matches!(field.declared().written, Written::UnlessSkipped);
    if may_be_skipped && field.presence().is_required() {
        return fail(
            Problem::ConflictingMarkers,
            "`skip_serializing_if` may leave out `{0}`, which is required",
            "mark it `optional` instead",
            &[Words(field.rust)],
        );
    }
    Ok(())
}
