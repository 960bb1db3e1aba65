//! `format` and `strings.quote`.

use crate::error::{Outcome, RuntimeError, failure, no_overload};
use crate::meter::allow_length;
use crate::value::{Map, Value};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::template::{Piece, pieces};

const DEFAULT_PRECISION: usize = 6;
/// The most digits after the point that we write.
const MAX_PRECISION: usize = 100;

pub(super) fn fill(template: &str, values: &[Value]) -> Outcome<String> {
    let mut filled = String::new();
    let mut values = values.iter();
    for piece in pieces(template).map_err(failure)? {
        match piece {
            Piece::Text(text) => filled.push_str(text),
            Piece::Placeholder { letter, precision } => {
                let Some(value) = values.next() else {
                    return Err(failure("the template has too few values"));
                };
                let precision = precision.unwrap_or(DEFAULT_PRECISION);
                filled.push_str(&placeholder(letter, precision, value)?);
            }
        }
        allow_length(filled.len())?;
    }
    Ok(filled)
}

fn placeholder(letter: char, precision: usize, value: &Value) -> Outcome<String> {
    if letter == 's' {
        return display(value);
    }
    let Value::Scalar(scalar) = value else {
        return Err(cannot_format(letter, value));
    };
    let mut text = match (letter, scalar) {
        ('f', Scalar::Double(value)) if value.is_finite() && precision <= MAX_PRECISION => {
            fixed(*value, precision)
        }
        ('f' | 'e', _) if stands_for_double(scalar) => {
            let reason = format!("`%{letter}` of this value depends on the server's locale data");
            return Err(RuntimeError::Unsupported(reason));
        }
        ('b', Scalar::Bool(value)) => whole(letter, (*value).into()),
        ('b' | 'o' | 'd' | 'x' | 'X', Scalar::Int(value)) => whole(letter, (*value).into()),
        ('b' | 'o' | 'd' | 'x' | 'X', Scalar::Uint(value)) => whole(letter, (*value).into()),
        ('x' | 'X', Scalar::String(text)) => hex(text.as_bytes()),
        ('x' | 'X', Scalar::Bytes(bytes)) => hex(bytes),
        _ => return Err(cannot_format(letter, value)),
    };
    if letter == 'X' {
        text.make_ascii_uppercase();
    }
    Ok(text)
}

fn cannot_format(letter: char, value: &Value) -> RuntimeError {
    failure(format!("`%{letter}` can't format a {}", value.type_name()))
}

fn stands_for_double(value: &Scalar) -> bool {
    match value {
        Scalar::Double(_) => true,
        Scalar::String(text) => matches!(&**text, "NaN" | "Infinity" | "-Infinity"),
        _ => false,
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A whole number in the base that `letter` names. Go writes a sign, and no two's complement.
fn whole(letter: char, value: i128) -> String {
    let sign = if value < 0 { "-" } else { "" };
    let magnitude = value.unsigned_abs();
    match letter {
        'b' => format!("{sign}{magnitude:b}"),
        'o' => format!("{sign}{magnitude:o}"),
        'x' | 'X' => format!("{sign}{magnitude:x}"),
        _ => value.to_string(),
    }
}

/// A double with its thousands set apart, as in American English.
fn fixed(value: f64, precision: usize) -> String {
    let mut text = format!("{:.precision$}", value.abs());
    let mut ungrouped = text.find('.').unwrap_or(text.len());
    while ungrouped > 3 {
        ungrouped -= 3;
        text.insert(ungrouped, ',');
    }
    if value < 0.0 {
        text.insert(0, '-');
    }
    text
}

/// What `%s` gives.
fn display(value: &Value) -> Outcome<String> {
    let text = match value {
        Value::Scalar(Scalar::Null) => "null".to_owned(),
        Value::Scalar(value) => value.text().ok_or_else(no_overload)?.to_string(),
        Value::Type(name) => name.to_string(),
        Value::List(list) => {
            let items: Outcome<Vec<_>> = list.items.iter().map(display_nested).collect();
            format!("[{}]", items?.join(", "))
        }
        Value::Map(map) => display_map(map)?,
        _ => return Err(cannot_format('s', value)),
    };
    allow_length(text.len())?;
    Ok(text)
}

/// The entries are in the order of their keys' texts.
fn display_map(map: &Map) -> Outcome<String> {
    let mut pairs = Vec::new();
    for entry in map.entries.values() {
        pairs.push([display_nested(&entry.key)?, display_nested(&entry.value)?]);
    }
    pairs.sort();
    let entries: Vec<String> = pairs.iter().map(|pair| pair.join(":")).collect();
    Ok(format!("{{{}}}", entries.join(", ")))
}

/// A value inside a list or a map.
fn display_nested(value: &Value) -> Outcome<String> {
    let text = display(value)?;
    Ok(match value {
        Value::Scalar(Scalar::Double(value)) if value.is_finite() => format!("{value:.6}"),
        Value::Scalar(Scalar::String(_) | Scalar::Double(_)) => quote_as_go(&text),
        Value::Scalar(Scalar::Bytes(_)) => format!("b{}", quote_as_go(&text)),
        Value::Scalar(Scalar::Timestamp(_)) => format!("timestamp(\"{text}\")"),
        Value::Scalar(Scalar::Duration(_)) => format!("duration(\"{text}\")"),
        _ => text,
    })
}

/// `text` in double quotes, with the escapes that have a letter.
pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for next in text.chars() {
        match next {
            '\x07' => quoted.push_str(r"\a"),
            '\x08' => quoted.push_str(r"\b"),
            '\x0c' => quoted.push_str(r"\f"),
            '\n' => quoted.push_str(r"\n"),
            '\r' => quoted.push_str(r"\r"),
            '\t' => quoted.push_str(r"\t"),
            '\x0b' => quoted.push_str(r"\v"),
            '\\' | '"' => quoted.extend(['\\', next]),
            _ => quoted.push(next),
        }
    }
    quoted.push('"');
    quoted
}

/// Like [`quote`], but the control characters that have no letter are escaped too.
fn quote_as_go(text: &str) -> String {
    let mut quoted = String::new();
    for next in quote(text).chars() {
        if next.is_ascii_control() {
            quoted.push_str(&format!("\\x{:02x}", u32::from(next)));
        } else {
            quoted.push(next);
        }
    }
    quoted
}
