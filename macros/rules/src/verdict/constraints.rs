//! Constraints against their type and each other.

use super::values::INTEGER_LIMIT;
use crate::facts::{Bounds, Kind, Measure};
use crate::markers::Key;
use crate::message::Arg::{Float, Int, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;

/// Whether a constraint does anything to a value of this kind.
pub const fn constraint_fits(constraint: Key, kind: Kind) -> Verdict<'static> {
    if constraint.applies_to(kind) {
        return Ok(());
    }
    let (help, other) = match (
        constraint.counterpart(kind),
        kind,
        constraint.spec().constrains,
    ) {
        (Some(other), Kind::Array, Some(Kind::String | Kind::Number)) => (
            "use `{2}` for the list, or `items({0} = ..)` for each item",
            other.name(),
        ),
        (Some(other), Kind::Map, Some(Kind::String | Kind::Number)) => (
            "use `{2}` for the map, or `values({0} = ..)` for each value",
            other.name(),
        ),
        (_, Kind::Object, Some(Kind::String | Kind::Number)) => {
            ("move it to one of the fields, or use a `rule`", "")
        }
        (Some(other), ..) => ("use `{2}`", other.name()),
        (None, Kind::Array, _) => ("move it into `items(..)`", ""),
        (None, Kind::Map, _) => ("move it into `values(..)`", ""),
        (None, ..) => ("remove it", ""),
    };
    fail(
        Problem::InapplicableConstraint,
        "`{0}` does nothing here, since this is {1}",
        help,
        &[Words(constraint.name()), Words(kind.noun()), Words(other)],
    )
}

/// An `exclusive_minimum` or `exclusive_maximum` flag, given whether its bound is there.
pub const fn exclusive_flag(flag: Key, has_bound: bool) -> Verdict<'static> {
    if has_bound {
        return Ok(());
    }
    let bound = if matches!(flag, Key::ExclusiveMinimum) {
        "minimum"
    } else {
        "maximum"
    };
    fail(
        Problem::ExclusiveWithoutBound,
        "`exclusive_{0}` is a flag, and there is no `{0}` for it to apply to",
        "write `{0} = .., exclusive_{0}`",
        &[Words(bound)],
    )
}

/// The `multiple_of` marker.
pub const fn multiple_of(factor: f64, kind: Kind) -> Verdict<'static> {
    let (message, help) = if factor <= 0.0 {
        (
            "the server refuses every value when `multiple_of` is {0}",
            "use a number above 0",
        )
    } else if factor < 1.0 && matches!(kind, Kind::Integer) {
        (
            "the server refuses every integer when `multiple_of` is {0}",
            "use a whole number",
        )
    } else {
        return Ok(());
    };
    fail(
        Problem::UnsatisfiableConstraint,
        message,
        help,
        &[Float(factor)],
    )
}

/// The `maximum` marker. The server casts it to an integer to compare it with one, and the cast can overflow.
pub const fn maximum(maximum: f64) -> Verdict<'static> {
    if maximum < INTEGER_LIMIT {
        return Ok(());
    }
    fail(
        Problem::UnsatisfiableConstraint,
        "a `maximum` of about 2^63 or more overflows in the server, which then refuses every whole number",
        "remove it: the server takes no larger integer anyway",
        &[],
    )
}

/// Whether any value lies between a minimum and a maximum. See also [`exclusive_flag`] and [`multiple_of`].
pub const fn bounds(bounds: &Bounds, kind: Kind) -> Verdict<'static> {
    let Some(min) = bounds.minimum else {
        return Ok(());
    };
    let Some(max) = bounds.maximum else {
        return Ok(());
    };
    let step = match bounds.multiple_of {
        Some(step) if step > 0.0 && step == step.trunc() => step,
        _ if matches!(kind, Kind::Integer) => 1.0,
        _ => 0.0,
    };
    let (message, help) = if min > max {
        (
            "the `minimum`, {0}, is above the `maximum`, {1}, so no value is valid",
            "swap them, or correct one",
        )
    } else if min == max && (bounds.exclusive_minimum || bounds.exclusive_maximum) {
        (
            "both bounds are {0} and one is exclusive, so no value is valid",
            "widen the range",
        )
    } else if step == 0.0 || has_multiple(bounds, min, max, step) {
        return Ok(());
    } else if step == 1.0 {
        (
            "no integer lies within the bounds {0} and {1}",
            "widen the range",
        )
    } else {
        (
            "no multiple of {2} lies within the bounds {0} and {1}",
            "widen the range, or change `multiple_of`",
        )
    };
    fail(
        Problem::UnsatisfiableConstraint,
        message,
        help,
        &[Float(min), Float(max), Float(step)],
    )
}

const fn has_multiple(bounds: &Bounds, min: f64, max: f64, step: f64) -> bool {
    let mut first = (min / step).ceil() * step;
    if bounds.exclusive_minimum && first == min {
        first += step;
    }
    first < max || first == max && !bounds.exclusive_maximum
}

/// Whether any size lies between a `min_` and a `max_` marker.
pub const fn size_bounds(measure: Measure, min: Option<i64>, max: Option<i64>) -> Verdict<'static> {
    let (message, help, min, max) = match (min, max) {
        (_, Some(max)) if max < 0 => (
            "`max_{0}` is {2}, so no value is valid",
            "use 0 or more",
            0,
            max,
        ),
        (Some(min), Some(max)) if min > max => (
            "`min_{0}`, {1}, is above `max_{0}`, {2}, so no value is valid",
            "swap them, or correct one",
            min,
            max,
        ),
        _ => return Ok(()),
    };
    fail(
        Problem::UnsatisfiableConstraint,
        message,
        help,
        &[Words(measure.suffix()), Int(min), Int(max)],
    )
}
