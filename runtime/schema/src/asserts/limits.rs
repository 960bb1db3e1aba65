//! The markers that bound a number or a size.
//!
//! Each is checked by itself first, and then with the other bounds on its value. Of several that
//! conflict only the last one tells, so that one mistake gives one error.

use crdsmith_rules::Arg::{Float, Words};
use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::cursor::Cursor;
use crate::shape::integer::integer_bounds;
use crate::shape::{Marker, Shape, find};

/// A marker whose value is a number, on a value of this `kind`.
pub const fn number(cursor: &Cursor, kind: Kind) -> Verdict<'static> {
    let marker = cursor.marker();
    let key = marker.key;
    ensure!(verdict::constraint_fits(key, kind));
    let Some(value) = marker.value.number() else {
        return Ok(());
    };
    if !value.is_finite() {
        let message = "`{0}` must be a finite number";
        return fail(Problem::MalformedMarker, message, "", &[Words(key.name())]);
    }
    if matches!(key, Key::MultipleOf) {
        ensure!(verdict::multiple_of(value, kind));
    } else if let Shape::Int { name, min, max } = cursor.view.shape
        && (value < *min as f64 || value > *max as f64)
    {
        return fail(
            Problem::BoundOutOfRange,
            "`{0}` is {1}, which is outside the range of `{2}`",
            "change the bound, or use a wider type",
            &[Words(key.name()), Float(value), Words(name)],
        );
    }
    if matches!(key, Key::Maximum) {
        ensure!(verdict::maximum(value));
    }

    let later = later_siblings(cursor);
    if find(later, Key::Minimum).is_some()
        || find(later, Key::Maximum).is_some()
        || find(later, Key::MultipleOf).is_some()
    {
        return Ok(());
    }
    verdict::bounds(&cursor.view.bounds(), kind)
}

/// The flag that makes `bound` exclusive.
pub const fn exclusive(cursor: &Cursor, bound: Key) -> Verdict<'static> {
    let flag = cursor.marker().key;
    let view = &cursor.view;
    let kind = view.kind();
    if !flag.applies_to(kind) {
        // Its bound has said so, if there is one.
        if view.has(bound) {
            return Ok(());
        }
        return verdict::constraint_fits(flag, kind);
    }
    let type_has_bound = match view.shape {
        Shape::Int { min, max, .. } => {
            let bounds = integer_bounds(*min, *max);
            match bound {
                Key::Minimum => bounds.minimum.is_some(),
                _ => bounds.maximum.is_some(),
            }
        }
        _ => view.is_opaque(),
    };
    verdict::exclusive_flag(flag, type_has_bound || view.has(bound))
}

/// A marker that bounds this `measure`, on a value of this `kind`.
pub const fn size(cursor: &Cursor, measure: Measure, kind: Kind) -> Verdict<'static> {
    let marker = cursor.marker();
    let key = marker.key;
    if let Some(value) = marker.value.number()
        && (value < 0.0 || value != value.trunc())
    {
        return fail(
            Problem::MalformedMarker,
            "`{0}` takes a whole number that is not negative, not {1}",
            "",
            &[Words(key.name()), Float(value)],
        );
    }
    ensure!(verdict::constraint_fits(key, kind));

    let [min_key, max_key] = measure.markers();
    let opposite = if key.is(min_key) { max_key } else { min_key };
    if find(later_siblings(cursor), opposite).is_some() {
        return Ok(());
    }
    let sizes = cursor.view.sizes(measure);
    verdict::size_bounds(measure, sizes.min, sizes.max)
}

const fn later_siblings(cursor: &Cursor) -> &'static [Marker] {
    cursor.siblings.split_at(cursor.marker_index + 1).1
}
