//! A value against the constraints on it, with the server's own rounding.

use crate::facts::{Bounds, Kind, Measure};
use crate::message::Arg::{self, Float, Int, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;

/// The least number above the server's integers, which have 64 bits.
pub const INTEGER_LIMIT: f64 = (1u64 << 63) as f64;

const BELOW: &str = "{0} is below the minimum of {1}";
const ABOVE: &str = "{0} is above the maximum of {1}";
const NOT_ABOVE: &str = "{0} is not above the exclusive minimum of {1}";
const NOT_BELOW: &str = "{0} is not below the exclusive maximum of {1}";
const NOT_MULTIPLE: &str = "{0} is not a multiple of {1}";
const NO_WHOLE_MULTIPLE: &str =
    "the server takes no whole number, such as {0}, for a multiple of {1}";

/// A number against its bounds. Use [`Failure::as_problem`](crate::Failure::as_problem) for a default or an example.
pub const fn number(value: f64, bounds: &Bounds) -> Verdict<'static> {
    let shown = Float(value);
    if let Some(min) = bounds.minimum
        && value < min
    {
        return breaks(BELOW, shown, min);
    }
    if let Some(max) = bounds.maximum
        && value > max
    {
        return breaks(ABOVE, shown, max);
    }
    if let Some(min) = bounds.minimum
        && bounds.exclusive_minimum
        && value == min
    {
        return breaks(NOT_ABOVE, shown, min);
    }
    if let Some(max) = bounds.maximum
        && bounds.exclusive_maximum
        && value == max
    {
        return breaks(NOT_BELOW, shown, max);
    }
    match bounds.multiple_of {
        Some(factor) if !is_multiple(value, factor) => breaks(NOT_MULTIPLE, shown, factor),
        _ => Ok(()),
    }
}

/// A whole number against its bounds, which the server first cuts down to whole numbers.
pub const fn integer(value: i64, bounds: &Bounds) -> Verdict<'static> {
    let shown = Int(value);
    if let Some(min) = bounds.minimum
        && value < cast(min)
    {
        return breaks(BELOW, shown, min);
    }
    if let Some(max) = bounds.maximum
        && value > cast(max)
    {
        return breaks(ABOVE, shown, max);
    }
    if let Some(min) = bounds.minimum
        && bounds.exclusive_minimum
        && value == cast(min)
    {
        return breaks(NOT_ABOVE, shown, min.trunc());
    }
    if let Some(max) = bounds.maximum
        && bounds.exclusive_maximum
        && value == cast(max)
    {
        return breaks(NOT_BELOW, shown, max.trunc());
    }
    match bounds.multiple_of {
        Some(factor) if cast(factor) <= 0 => breaks(NO_WHOLE_MULTIPLE, shown, factor),
        Some(factor) if value % cast(factor) != 0 => breaks(NOT_MULTIPLE, shown, factor.trunc()),
        _ => Ok(()),
    }
}

const fn breaks(message: &'static str, value: Arg<'static>, bound: f64) -> Verdict<'static> {
    fail(Problem::InvalidValue, message, "", &[value, Float(bound)])
}

/// Go's cast, on x86-64.
const fn cast(bound: f64) -> i64 {
    if bound.abs() < INTEGER_LIMIT {
        bound as i64
    } else {
        i64::MIN
    }
}

const fn is_multiple(value: f64, factor: f64) -> bool {
    if factor <= 0.0 || factor.is_nan() {
        return false;
    }
    // The server multiplies by the inverse of a small factor, which rounds differently.
    let quotient = if factor < 1.0 {
        1.0 / factor * value
    } else {
        value / factor
    };
    is_whole(quotient)
}

/// Whether the server takes a float for an integer: it is within 2^53, and whole but for rounding.
pub const fn is_whole(value: f64) -> bool {
    let whole = value.trunc();
    value.abs() < (1u64 << 53) as f64
        && (value == whole || value > 0.0 && (value - whole) / (value + whole) < 1e-9)
}

/// The size of a string, a list or an object against its bounds.
pub const fn size(
    measure: Measure,
    size: usize,
    min: Option<i64>,
    max: Option<i64>,
) -> Verdict<'static> {
    let size = size as i64;
    let (message, bound) = match (min, max) {
        (Some(min), _) if size < min => ("{0} {1}, below the minimum of {2}", min),
        (_, Some(max)) if size > max => ("{0} {1}, above the maximum of {2}", max),
        _ => return Ok(()),
    };
    let what = match measure {
        Measure::Length => "the length is",
        Measure::Items => "the number of items is",
        Measure::Properties => "the number of entries is",
    };
    fail(
        Problem::InvalidValue,
        message,
        "",
        &[Words(what), Int(size), Int(bound)],
    )
}

/// The kind of a JSON value against its schema's. A number that [`is_whole`] is an [`Kind::Integer`].
pub const fn value_kind(value: Kind, schema: Kind) -> Verdict<'static> {
    let fits = value as u8 == schema as u8
        || value.is_open()
        || schema.is_open()
        || value.is_object() && schema.is_object()
        || matches!(
            (value, schema),
            (Kind::Integer, Kind::Number) | (Kind::Integer | Kind::String, Kind::IntOrString)
        );
    if fits {
        return Ok(());
    }
    fail(
        Problem::InvalidValue,
        "expected {0}, found {1}",
        "",
        &[Words(schema.noun()), Words(value.noun())],
    )
}
