//! Values with no parts, and the conversions between them.
//!
//! The checker converts constants with the same code that the evaluator uses for data.

use std::rc::Rc;

use crate::time::{self, SECOND, Timestamp};
use crate::types::Type;

/// A value with no parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    /// `null`
    Null,
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `uint`.
    Uint(u64),
    /// A `double`.
    Double(f64),
    /// A `string`.
    String(Rc<str>),
    /// A `bytes`.
    Bytes(Rc<[u8]>),
    /// A point in time.
    Timestamp(Timestamp),
    /// A length of time, in nanoseconds.
    Duration(i64),
}

impl Scalar {
    /// The value's type.
    pub fn value_type(&self) -> Type {
        match self {
            Self::Null => Type::Null,
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Uint(_) => Type::Uint,
            Self::Double(_) => Type::Double,
            Self::String(_) => Type::String,
            Self::Bytes(_) => Type::Bytes,
            Self::Timestamp(_) => Type::Timestamp,
            Self::Duration(_) => Type::Duration,
        }
    }

    /// What `string(..)` gives for it.
    pub fn text(&self) -> Option<Rc<str>> {
        Some(match self {
            Self::Null => return None,
            Self::String(text) => Rc::clone(text),
            Self::Bool(value) => value.to_string().into(),
            Self::Int(value) => value.to_string().into(),
            Self::Uint(value) => value.to_string().into(),
            Self::Double(value) => double_text(*value).into(),
            Self::Bytes(bytes) => str::from_utf8(bytes).ok()?.into(),
            Self::Timestamp(time) => time.to_string().into(),
            Self::Duration(nanos) => format!("{}s", time::seconds(*nanos)).into(),
        })
    }
}

/// Whether `function` is a conversion, such as `int`.
pub fn is_conversion(function: &str) -> bool {
    matches!(
        function,
        "bool" | "bytes" | "double" | "duration" | "dyn" | "int" | "string" | "timestamp" | "uint"
    )
}

/// Applies the conversion `function`, or says why it fails.
pub fn convert(function: &str, value: &Scalar) -> Result<Scalar, String> {
    let converted = match function {
        "bool" => to_bool(value).map(Scalar::Bool),
        "bytes" => to_bytes(value).map(Scalar::Bytes),
        "double" => to_double(value).map(Scalar::Double),
        "duration" => to_duration(value).map(Scalar::Duration),
        "dyn" => Some(value.clone()),
        "int" => to_int(value).map(Scalar::Int),
        "string" => value.text().map(Scalar::String),
        "timestamp" => to_timestamp(value).map(Scalar::Timestamp),
        "uint" => to_uint(value).map(Scalar::Uint),
        _ => None,
    };
    converted.ok_or_else(|| match value {
        Scalar::String(text) => format!("'{}' is not a valid {function}", text.escape_debug()),
        _ => format!("`{function}` can't convert this {}", value.value_type()),
    })
}

fn to_bool(value: &Scalar) -> Option<bool> {
    match value {
        Scalar::Bool(value) => Some(*value),
        Scalar::String(text) => match &**text {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(true),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

fn to_bytes(value: &Scalar) -> Option<Rc<[u8]>> {
    match value {
        Scalar::Bytes(bytes) => Some(Rc::clone(bytes)),
        Scalar::String(text) => Some(text.as_bytes().into()),
        _ => None,
    }
}

fn to_double(value: &Scalar) -> Option<f64> {
    match value {
        Scalar::Double(value) => Some(*value),
        Scalar::Int(value) => Some(*value as f64),
        Scalar::Uint(value) => Some(*value as f64),
        Scalar::String(text) => parse_double(text),
        _ => None,
    }
}

fn to_duration(value: &Scalar) -> Option<i64> {
    match value {
        Scalar::Duration(nanos) => Some(*nanos),
        Scalar::String(text) => time::parse_duration(text),
        _ => None,
    }
}

fn to_int(value: &Scalar) -> Option<i64> {
    match value {
        Scalar::Int(value) | Scalar::Duration(value) => Some(*value),
        Scalar::Uint(value) => i64::try_from(*value).ok(),
        Scalar::Double(value) if value.abs() < i64::MAX as f64 => Some(*value as i64),
        Scalar::String(text) => text.parse().ok(),
        Scalar::Timestamp(time) => Some(time.seconds()),
        _ => None,
    }
}

fn to_timestamp(value: &Scalar) -> Option<Timestamp> {
    match value {
        Scalar::Timestamp(time) => Some(*time),
        Scalar::Int(seconds) => Timestamp::new(i128::from(*seconds) * SECOND, 0),
        Scalar::String(text) => Timestamp::parse(text),
        _ => None,
    }
}

fn to_uint(value: &Scalar) -> Option<u64> {
    match value {
        Scalar::Uint(value) => Some(*value),
        Scalar::Int(value) => u64::try_from(*value).ok(),
        Scalar::Double(value) if (0.0..u64::MAX as f64).contains(value) => Some(*value as u64),
        Scalar::String(text) if !text.starts_with('+') => text.parse().ok(),
        _ => None,
    }
}

/// Reads a double, but refuses the two things that Rust takes and Go does not.
fn parse_double(text: &str) -> Option<f64> {
    let value: f64 = text.parse().ok()?;
    let overflowed = value.is_infinite() && text.contains(|next: char| next.is_ascii_digit());
    let is_signed_nan = value.is_nan() && text.starts_with(['+', '-']);
    (!overflowed && !is_signed_nan).then_some(value)
}

/// A double as Go's `%g` writes it.
fn double_text(value: f64) -> String {
    if value.is_infinite() {
        let sign = if value > 0.0 { '+' } else { '-' };
        return format!("{sign}Inf");
    }
    if let Some((digits, power)) = format!("{value:e}").split_once('e')
        && let Ok(power) = power.parse::<i32>()
        && !(-4..6).contains(&power)
    {
        return format!("{digits}e{power:+03}");
    }
    value.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_are_written_as_in_go() {
        let cases = [
            (0.0001, "0.0001"),
            (0.00001, "1e-05"),
            (100_000.0, "100000"),
            (1_500_000.0, "1.5e+06"),
            (f64::NEG_INFINITY, "-Inf"),
            (f64::NAN, "NaN"),
        ];
        for (value, text) in cases {
            assert_eq!(double_text(value), text);
        }
    }

    #[test]
    fn text_that_only_rust_reads_is_refused() {
        for (function, text) in [("uint", "+1"), ("double", "1e999"), ("double", "-nan")] {
            let refusal = format!("'{text}' is not a valid {function}");
            assert_eq!(
                convert(function, &Scalar::String(text.into())),
                Err(refusal)
            );
        }
        assert_eq!(
            convert("int", &Scalar::String("+1".into())),
            Ok(Scalar::Int(1))
        );
    }
}
