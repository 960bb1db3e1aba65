//! Gives scalars the types that kubectl gives them: YAML 1.1's, without dates and base 60.
//!
//! These are the choices of Go's YAML library, which no crate makes in just the same way.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

/// The value of a scalar, or why it has none. `is_plain` is set if it has no quotes and is no
/// block. `tag` is the name of a standard tag, such as `str` for `!!str`.
pub(super) fn resolve(text: &str, is_plain: bool, tag: Option<&str>) -> Result<Value, String> {
    match tag {
        Some(tag) => tagged(text, tag),
        None if is_plain => plain(text),
        None => Ok(text.into()),
    }
}

fn tagged(text: &str, tag: &str) -> Result<Value, String> {
    let fits: fn(&Value) -> bool = match tag {
        "null" => Value::is_null,
        "bool" => Value::is_boolean,
        "int" => |value| value.is_i64() || value.is_u64(),
        "float" => Value::is_number,
        "binary" => return binary(text),
        _ => return Ok(text.into()),
    };
    let value = plain(text)?;
    if !fits(&value) {
        return Err(format!("`{text}` is not a !!{tag}"));
    }
    Ok(value)
}

fn binary(text: &str) -> Result<Value, String> {
    let base64: String = text.split_whitespace().collect();
    match STANDARD.decode(base64) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into()),
        Err(error) => Err(format!("bad !!binary: {error}")),
    }
}

fn plain(text: &str) -> Result<Value, String> {
    if is_infinite_or_nan(text) {
        let message = format!("`{text}` is a number that JSON can't hold; quote it if it is text");
        return Err(message);
    }
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ => number(text).unwrap_or_else(|| text.into()),
    })
}

fn is_infinite_or_nan(text: &str) -> bool {
    matches!(text, ".nan" | ".NaN" | ".NAN") || matches!(unsigned(text), ".inf" | ".Inf" | ".INF")
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
        return None;
    }
    // Go drops any `_` after a digit or a sign, and after a dot only one between digits.
    if text.starts_with("._") {
        return None;
    }
    let text = text.replace('_', "");
    integer(&text).or_else(|| float(&text))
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
    // Rust would take this for the sign, which has had its turn.
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    if text.starts_with('-') {
        0_i64.checked_sub_unsigned(magnitude).map(Value::from)
    } else {
        Some(magnitude.into())
    }
}

fn float(text: &str) -> Option<Value> {
    // Rust's grammar is YAML's, once `inf` and `nan` are ruled out.
    let float = text.parse::<f64>().ok().filter(|float| float.is_finite())?;
    // kubectl sends `1.0` as `1`, which the server takes for an integer.
    if float.fract() == 0.0
        && let Some(whole) = integer(&format!("{float:.0}"))
    {
        return Some(whole);
    }
    Some(float.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tag_overrides_quotes_and_must_fit() {
        assert_eq!(resolve("1", false, None), Ok(json!("1")));
        assert_eq!(resolve("1", false, Some("int")), Ok(json!(1)));
        assert_eq!(resolve("aG\n k=", true, Some("binary")), Ok(json!("hi")));
        let error = resolve("1.5", true, Some("int")).unwrap_err();
        assert_eq!(error, "`1.5` is not a !!int");
    }

    #[test]
    fn what_only_rust_would_take_for_a_number_is_text() {
        for text in ["0x+1", "++1", "+inf", "-nan", "1e999"] {
            assert_eq!(plain(text), Ok(json!(text)));
        }
        assert_eq!(plain("-0x8000000000000000"), Ok(json!(i64::MIN)));
        assert!(plain("-.inf").is_err());
    }
}
