//! The functions that expansions call. Each runs one check, and panics if it fails.
//!
//! Every frame down to the panic has `#[track_caller]`, which keeps the library's frames out of the
//! compile error.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Problem, Verdict};

use super::cel::{self, Read, Use};
use super::cursor::Cursor;
use super::path::Extent;
use super::{flattened, lists, supported, value};
use crate::shape::follow::Step;
use crate::shape::view::View;
use crate::shape::{Ref, Shape};

/// Turns a failure into a compile error, unless it is a warning.
#[track_caller]
pub const fn enforce(verdict: Verdict<'_>) {
    if let Err(failure) = verdict
        && failure.problem.level().stops()
    {
        panic!("{}", failure.render().as_str());
    }
}

#[track_caller]
const fn enforce_at(cursor: &Cursor, verdict: Verdict<'_>) {
    if let Err(failure) = &verdict
        && !cursor.allows(failure.problem)
        && cursor.item.weigh(failure.problem.level()).stops()
    {
        enforce(verdict);
    }
}

/// A marker against the type that it is on.
#[track_caller]
pub const fn marker(shape: &'static Shape, address: &[u16]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, super::marker::check(&cursor));
}

/// A marker's text that is a const, by itself.
#[track_caller]
pub const fn text(shape: &'static Shape, address: &[u16]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, super::marker::const_text(cursor.marker()));
}

/// A `default` that names a variant of the type whose shape is `owner`.
#[track_caller]
pub const fn default_variant(shape: &'static Shape, address: &[u16], owner: Ref, name: &str) {
    let cursor = Cursor::locate(shape, address);
    if let Err(failure) = value::named_variant(&cursor.view, owner.get(), name) {
        enforce(Err(failure.as_problem(Problem::InvalidDefault)));
    }
}

/// A field's type, and the field against the other fields and variants.
#[track_caller]
pub const fn field(shape: &'static Shape, address: &[u16]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, super::field::check(&cursor));
}

/// The type of a struct's field, which is cheaper to check than all that [`field`] does. On a
/// failure it calls that, which knows what is allowed there.
#[track_caller]
pub const fn field_type(shape: &'static Shape, number: u16) {
    if let Shape::Item(item) = shape
        && let own = &item.fields(0)[number as usize - 1]
        && let Err(_) = super::field::check_type(item, own, View::of_field(own))
    {
        field(shape, &[0, number]);
    }
}

/// A `#[serde(flatten)]`.
#[track_caller]
pub const fn flatten(shape: &'static Shape, address: &[u16]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, flattened::check(&cursor));
}

/// A variant against those before it.
#[track_caller]
pub const fn variant(shape: &'static Shape, address: &[u16]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, super::variant::check(&cursor));
}

/// A marker whose value is a path, which the macro has parsed into `steps`.
#[track_caller]
pub const fn path(shape: &'static Shape, address: &[u16], steps: &[Step]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, super::path::check(&cursor, steps, Extent::Whole));
}

/// A path that a column's filter reads.
#[track_caller]
pub const fn filter(shape: &'static Shape, address: &[u16], steps: &[Step]) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, super::path::check(&cursor, steps, Extent::Filter));
}

/// What a CEL expression asks of the types that it reads.
#[track_caller]
pub const fn expression(
    shape: &'static Shape,
    address: &[u16],
    reads: &[Read],
    uses: &[Use],
    is_transition: bool,
) {
    let cursor = Cursor::locate(shape, address);
    enforce_at(&cursor, cel::can_stand(&cursor, is_transition));
    enforce_at(&cursor, cel::check_reads(&cursor.view, reads));
    enforce_at(&cursor, cel::check_uses(&cursor.view, reads, uses));
    enforce_at(&cursor, cel::check_guards(&cursor.view, reads));
}

/// The type of a field that is not on the wire, or whose schema is replaced.
#[track_caller]
pub const fn hidden(shape: Ref) {
    enforce(supported::no_shared_state(shape));
}

/// The true type of a field whose items or values are cut off. `nesting` is the `items` and
/// `values` around the cut.
#[track_caller]
pub const fn cut(shape: Ref, nesting: &[Key]) {
    enforce(lists::nesting(View::of(shape), nesting));
}
