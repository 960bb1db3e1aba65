//! Values with no parts, and the conversions between them.

use std::rc::Rc;

use crate::Type;
use crate::time::{self, SECOND, Timestamp};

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

/// Applies the conversion `function`, such as `int`. `None` if that is not a conversion.
pub fn convert(function: &str, value: &Scalar) -> Option<Result<Scalar, String>> {
    use Scalar::{Bool, Bytes, Double, Duration, Int, String, Uint};
    let converted = match (function, value) {
        ("dyn", _)
        | ("bool", Bool(_))
        | ("bytes", Bytes(_))
        | ("double", Double(_))
        | ("duration", Duration(_))
        | ("int", Int(_))
        | ("timestamp", Scalar::Timestamp(_))
        | ("uint", Uint(_)) => Some(value.clone()),
        ("string", _) => value.text().map(String),
        ("bool", String(text)) => match &**text {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => Some(Bool(true)),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => Some(Bool(false)),
            _ => None,
        },
        ("bytes", String(text)) => Some(Bytes(text.as_bytes().into())),
        ("double", Int(value)) => Some(Double(*value as f64)),
        ("double", Uint(value)) => Some(Double(*value as f64)),
        ("double", String(text)) => parse_double(text).map(Double),
        ("duration", String(text)) => time::parse_duration(text).map(Duration),
        ("int", Uint(value)) => i64::try_from(*value).ok().map(Int),
        ("int", Double(value)) => (value.abs() < i64::MAX as f64).then_some(Int(*value as i64)),
        ("int", String(text)) => text.parse().ok().map(Int),
        ("int", Duration(nanos)) => Some(Int(*nanos)),
        ("int", Scalar::Timestamp(time)) => {
            i64::try_from(time.nanos.div_euclid(SECOND)).ok().map(Int)
        }
        ("timestamp", Int(seconds)) => {
            Timestamp::new(i128::from(*seconds) * SECOND, 0).map(Scalar::Timestamp)
        }
        ("timestamp", String(text)) => Timestamp::parse(text).map(Scalar::Timestamp),
        ("uint", Int(value)) => u64::try_from(*value).ok().map(Uint),
        ("uint", Double(value)) => (0.0..u64::MAX as f64)
            .contains(value)
            .then_some(Uint(*value as u64)),
        ("uint", String(text)) => text
            .parse()
            .ok()
            .filter(|_| !text.starts_with('+'))
            .map(Uint),
        ("bool" | "bytes" | "double" | "duration" | "int" | "timestamp" | "uint", _) => None,
        _ => return None,
    };
    Some(converted.ok_or_else(|| match value {
        String(text) => format!("'{}' is not a valid {function}", text.escape_debug()),
        _ => format!("`{function}` can't convert this {}", value.value_type()),
    }))
}

fn parse_double(text: &str) -> Option<f64> {
    let value: f64 = text.parse().ok()?;
    let overflowed = value.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    (!(overflowed || value.is_nan() && text.starts_with(['+', '-']))).then_some(value)
}

/// A double as Go's `%g` writes it.
fn double_text(value: f64) -> String {
    let scientific = format!("{value:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
    {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        None if value.is_infinite() => if value > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
        _ => value.to_string(),
    }
}
