//! `format` and `strings.quote`.

use crdsmith_cel::format::{Piece, pieces};
use crdsmith_cel::scalar::Scalar;

use super::meter::allow_length;
use super::{Fault, Outcome, Value, error, no_overload};

pub(super) fn fill(template: &str, values: &[Value]) -> Outcome<String> {
    let (mut filled, mut values) = (String::new(), values.iter());
    for piece in pieces(template).map_err(Fault::Error)? {
        match piece {
            Piece::Text(text) => filled.push_str(text),
            Piece::Clause(letter, precision) => {
                let Some(value) = values.next() else {
                    return error("the template has too few values");
                };
                filled.push_str(&clause(letter, precision.unwrap_or(6), value)?);
            }
        }
        allow_length(filled.len())?;
    }
    Ok(filled)
}

fn clause(letter: char, precision: usize, value: &Value) -> Outcome<String> {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let whole = |value: i128| {
        let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
        match letter {
            'b' => format!("{sign}{size:b}"),
            'o' => format!("{sign}{size:o}"),
            'x' | 'X' => format!("{sign}{size:x}"),
            _ => value.to_string(),
        }
    };
    let text = match (letter, value) {
        ('s', _) => plain(value)?,
        ('f', Value::Scalar(Scalar::Double(value))) if value.is_finite() && precision <= 100 => {
            fixed(*value, precision)
        }
        ('f' | 'e', _)
            if matches!(value, Value::Scalar(Scalar::Double(_))) || is_special(value) =>
        {
            return Err(Fault::Unsupported(format!(
                "`%{letter}` of this value depends on the server's locale data"
            )));
        }
        ('b', Value::Scalar(Scalar::Bool(value))) => whole((*value).into()),
        ('b' | 'o' | 'd' | 'x' | 'X', Value::Scalar(Scalar::Int(value))) => whole((*value).into()),
        ('b' | 'o' | 'd' | 'x' | 'X', Value::Scalar(Scalar::Uint(value))) => whole((*value).into()),
        ('x' | 'X', Value::Scalar(Scalar::String(text))) => hex(text.as_bytes()),
        ('x' | 'X', Value::Scalar(Scalar::Bytes(bytes))) => hex(bytes),
        _ => return error(format!("`%{letter}` can't format a {}", value.type_name())),
    };
    Ok(if letter == 'X' {
        text.to_ascii_uppercase()
    } else {
        text
    })
}

fn is_special(value: &Value) -> bool {
    matches!(value.str(), Ok("NaN" | "Infinity" | "-Infinity"))
}

/// A double with its thousands set apart, as in American English.
fn fixed(value: f64, precision: usize) -> String {
    let mut text = format!("{:.precision$}", value.abs());
    for at in (1..=text.find('.').unwrap_or(text.len()))
        .rev()
        .step_by(3)
        .skip(1)
    {
        text.insert(at, ',');
    }
    if value < 0.0 {
        format!("-{text}")
    } else {
        text
    }
}

/// What `%s` gives.
fn plain(value: &Value) -> Outcome<String> {
    let text = match value {
        Value::Scalar(Scalar::Null) => "null".to_owned(),
        Value::Scalar(value) => value.text().map_or_else(no_overload, Ok)?.to_string(),
        Value::Type(name) => name.to_string(),
        Value::List(list) => format!(
            "[{}]",
            list.items
                .iter()
                .map(nested)
                .collect::<Outcome<Vec<_>>>()?
                .join(", ")
        ),
        Value::Map(map) => {
            let entries = map
                .entries
                .values()
                .map(|(key, value)| Ok((nested(key)?, nested(value)?)));
            let mut entries = entries.collect::<Outcome<Vec<_>>>()?;
            entries.sort();
            format!(
                "{{{}}}",
                entries
                    .iter()
                    .map(|(key, value)| format!("{key}:{value}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        _ => return error(format!("`%s` can't format a {}", value.type_name())),
    };
    allow_length(text.len()).map(|()| text)
}

/// A value inside a list or a map.
fn nested(value: &Value) -> Outcome<String> {
    let text = plain(value)?;
    Ok(match value {
        Value::Scalar(Scalar::Double(value)) if value.is_finite() => format!("{value:.6}"),
        Value::Scalar(Scalar::String(_) | Scalar::Double(_)) => quote(&text, true),
        Value::Scalar(Scalar::Bytes(_)) => format!("b{}", quote(&text, true)),
        Value::Scalar(Scalar::Timestamp(_)) => format!("timestamp(\"{text}\")"),
        Value::Scalar(Scalar::Duration(_)) => format!("duration(\"{text}\")"),
        _ => text,
    })
}

/// `text` in double quotes. With `all_controls`, control characters that have no letter are escaped too.
pub(super) fn quote(text: &str, all_controls: bool) -> String {
    let escaped = text
        .chars()
        .map(|next| match "\x07\x08\x0c\n\r\t\x0b\\\"".find(next) {
            Some(at) => format!("\\{}", &"abfnrtv\\\""[at..=at]),
            None if all_controls && next.is_ascii_control() => {
                format!("\\x{:02x}", u32::from(next))
            }
            None => next.to_string(),
        });
    format!("\"{}\"", escaped.collect::<String>())
}
