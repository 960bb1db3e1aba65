//! Gives scalars the types that kubectl gives them: YAML 1.1's, without dates and base 60.

use base64::Engine;
use serde_json::Value;

/// The value of a scalar. `tag` is the name of a standard tag, such as `str` for `!!str`.
pub(super) fn resolve(text: &str, plain: bool, tag: Option<&str>) -> Result<Value, String> {
    let fits: fn(&Value) -> bool = match tag {
        None if plain => |_| true,
        Some("null") => Value::is_null,
        Some("bool") => Value::is_boolean,
        Some("int") => |value| value.is_i64() || value.is_u64(),
        Some("float") => Value::is_number,
        Some("binary") => {
            let bytes = base64::engine::general_purpose::STANDARD
                .decode(text.split_whitespace().collect::<String>());
            return bytes
                .map(|bytes| String::from_utf8_lossy(&bytes).into())
                .map_err(|e| format!("bad !!binary: {e}"));
        }
        _ => return Ok(text.into()),
    };
    Some(untagged(text)?)
        .filter(fits)
        .ok_or_else(|| format!("`{text}` is not a !!{}", tag.unwrap_or_default()))
}

fn untagged(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ if matches!(text, ".nan" | ".NaN" | ".NAN")
            || matches!(unsigned(text), ".inf" | ".Inf" | ".INF") =>
        {
            return Err(format!(
                "`{text}` is a number that JSON can't hold; quote it if it is text"
            ));
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) => {
            let digits = text.replace('_', "");
            integer(&digits)
                .or_else(|| float(&digits))
                .unwrap_or_else(|| text.into())
        }
        _ => text.into(),
    })
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn integer(text: &str) -> Option<Value> {
    let digits = unsigned(text);
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'o' | b'O', ..] => (8, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let size = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') {
        0_i64.checked_sub_unsigned(size).map(Value::from)
    } else {
        Some(size.into())
    }
}

fn float(text: &str) -> Option<Value> {
    // Rust's grammar is YAML's, once `inf` and `nan` are ruled out.
    let float = text.parse::<f64>().ok().filter(|float| float.is_finite())?;
    // kubectl sends `1.0` as `1`, which the server takes for an integer.
    let whole = if float.fract() == 0.0 {
        integer(&format!("{float:.0}"))
    } else {
        None
    };
    Some(whole.unwrap_or_else(|| float.into()))
}
