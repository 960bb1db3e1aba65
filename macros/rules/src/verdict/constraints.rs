//! Constraints against their type and each other, and values against constraints.

use crate::facts::{Bounds, Kind, Measure};
use crate::markers::Key;
use crate::message::Arg::{Float, Int, Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::{is_one_of, nearest};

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

/// The least number above the server's integers, which have 64 bits.
pub const INTEGER_LIMIT: f64 = (1u64 << 63) as f64;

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
    let (Some(min), Some(max)) = (bounds.minimum, bounds.maximum) else {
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

const BELOW: &str = "{0} is below the minimum of {1}";
const ABOVE: &str = "{0} is above the maximum of {1}";
const NOT_ABOVE: &str = "{0} is not above the exclusive minimum of {1}";
const NOT_BELOW: &str = "{0} is not below the exclusive maximum of {1}";
const NOT_MULTIPLE: &str = "{0} is not a multiple of {1}";

/// A number against its bounds. Use [`Failure::as_problem`](crate::Failure::as_problem) for a default or an example.
pub const fn number(value: f64, bounds: &Bounds) -> Verdict<'static> {
    let (message, bound) = match *bounds {
        Bounds {
            minimum: Some(min), ..
        } if value < min => (BELOW, min),
        Bounds {
            maximum: Some(max), ..
        } if value > max => (ABOVE, max),
        Bounds {
            minimum: Some(min),
            exclusive_minimum: true,
            ..
        } if value == min => (NOT_ABOVE, min),
        Bounds {
            maximum: Some(max),
            exclusive_maximum: true,
            ..
        } if value == max => (NOT_BELOW, max),
        Bounds {
            multiple_of: Some(factor),
            ..
        } if !is_multiple(value, factor) => (NOT_MULTIPLE, factor),
        _ => return Ok(()),
    };
    fail(
        Problem::InvalidValue,
        message,
        "",
        &[Float(value), Float(bound)],
    )
}

/// A whole number against its bounds, which the server first cuts down to whole numbers.
pub const fn integer(value: i64, bounds: &Bounds) -> Verdict<'static> {
    /// Go's cast, on x86-64.
    const fn cast(bound: f64) -> i64 {
        if bound.abs() < INTEGER_LIMIT {
            bound as i64
        } else {
            i64::MIN
        }
    }
    let (message, bound) = match *bounds {
        Bounds {
            minimum: Some(min), ..
        } if value < cast(min) => (BELOW, min),
        Bounds {
            maximum: Some(max), ..
        } if value > cast(max) => (ABOVE, max),
        Bounds {
            minimum: Some(min),
            exclusive_minimum: true,
            ..
        } if value == cast(min) => (NOT_ABOVE, min.trunc()),
        Bounds {
            maximum: Some(max),
            exclusive_maximum: true,
            ..
        } if value == cast(max) => (NOT_BELOW, max.trunc()),
        Bounds {
            multiple_of: Some(factor),
            ..
        } if cast(factor) <= 0 => (
            "the server takes no whole number, such as {0}, for a multiple of {1}",
            factor,
        ),
        Bounds {
            multiple_of: Some(factor),
            ..
        } if value % cast(factor) != 0 => (NOT_MULTIPLE, factor.trunc()),
        _ => return Ok(()),
    };
    fail(
        Problem::InvalidValue,
        message,
        "",
        &[Int(value), Float(bound)],
    )
}

const fn is_multiple(value: f64, factor: f64) -> bool {
    factor > 0.0
        && is_whole(if factor < 1.0 {
            1.0 / factor * value
        } else {
            value / factor
        })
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

/// The string formats that Kubernetes 1.34 checks.
pub const STRING_FORMATS: &[&str] = &[
    "date-time",
    "byte",
    "date",
    "duration",
    "uri",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "cidr",
    "mac",
    "uuid",
    "uuid3",
    "uuid4",
    "uuid5",
    "password",
    "bsonobjectid",
    "isbn",
    "isbn10",
    "isbn13",
    "creditcard",
    "ssn",
    "hexcolor",
    "rgbcolor",
];

/// The server checks none of these. They tell client generators how wide a number is.
const INTEGER_FORMATS: &[&str] = &[
    "int32", "int64", "int", "int8", "int16", "uint", "uint8", "uint16", "uint32", "uint64",
];

/// The entry of [`STRING_FORMATS`] that a format names. The server ignores dashes, so `datetime` is `date-time`.
pub const fn string_format(format: &str) -> Option<&'static str> {
    let mut i = 0;
    while i < STRING_FORMATS.len() {
        let (mut a, mut b) = (format.as_bytes(), STRING_FORMATS[i].as_bytes());
        loop {
            (a, b) = match (a, b) {
                ([], []) => return Some(STRING_FORMATS[i]),
                ([b'-', a @ ..], b) | (a, [b'-', b @ ..]) => (a, b),
                ([x, a @ ..], [y, b @ ..]) if *x == *y => (a, b),
                _ => break,
            };
        }
        i += 1;
    }
    None
}

/// The kind that a format is for.
const fn format_subject(format: &str) -> Option<Kind> {
    if is_one_of(format, INTEGER_FORMATS) {
        Some(Kind::Integer)
    } else if is_one_of(format, &["double", "float"]) {
        Some(Kind::Number)
    } else if string_format(format).is_some() {
        Some(Kind::String)
    } else if is_one_of(format, &["int-or-string"]) {
        Some(Kind::IntOrString)
    } else {
        None
    }
}

/// Whether a format exists, whatever it is on.
pub const fn format_known(format: &str) -> Verdict<'_> {
    if format.is_empty() || format_subject(format).is_some() {
        return Ok(());
    }
    if is_one_of(format, &["k8s-short-name", "k8s-long-name"]) {
        let message =
            "Kubernetes 1.34 checks the format `{0}` in defaults only, and never in objects";
        return fail(
            Problem::UnknownFormat,
            message,
            "use `max_length` and a `pattern`",
            &[Text(format)],
        );
    }
    let meant = match format.as_bytes() {
        b"url" | b"URL" | b"uri-reference" => Some("uri"),
        b"base64" | b"binary" | b"bytes" => Some("byte"),
        b"time" | b"timestamp" | b"rfc3339" => Some("date-time"),
        [b'i', b'p', ..] if crate::text::contains(format, b'6') => Some("ipv6"),
        [b'i', b'p', ..] => Some("ipv4"),
        _ => nearest(format, STRING_FORMATS),
    };
    let (help, meant) = match meant {
        Some(meant) => ("write `format = \"{1}\"`", meant),
        None => (
            "use a `pattern`, or a format such as `date-time`, `duration`, `uri`, `hostname`, `cidr` or `uuid`",
            "",
        ),
    };
    let message = "the server does not know the format `{0}`, and so checks nothing";
    fail(
        Problem::UnknownFormat,
        message,
        help,
        &[Text(format), Words(meant)],
    )
}

/// The `format` marker: it is known, and fits the kind.
pub const fn format(format: &str, kind: Kind) -> Verdict<'_> {
    let Some(subject) = format_subject(format) else {
        return format_known(format);
    };
    if value_kind(subject, kind).is_ok() {
        return Ok(());
    }
    let help = match kind {
        Kind::Array => "write `items(format = \"{0}\")`",
        Kind::Map => "write `values(format = \"{0}\")`",
        _ => "remove it, or change the field's type",
    };
    let args = [Text(format), Words(subject.noun()), Words(kind.noun())];
    fail(
        Problem::FormatTypeMismatch,
        "the format `{0}` is for {1}, and this is {2}",
        help,
        &args,
    )
}
