//! Writes YAML that means the same to YAML 1.1, YAML 1.2 and kubectl, laid out as controller-gen's.
//!
//! A library's emitter quotes what its own reader would misread, and may choose otherwise in its
//! next release. These bytes are committed by users and read by three dialects, so the choices are
//! made here. Lines are never folded.

use std::fmt::{self, Write};

use serde_json::{Map, Number, Value};

/// Parsers look no further than 1,024 characters for the `:` after a key.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// One YAML document, without a leading `---`, ending in a line break. Keys are sorted.
#[must_use]
pub fn to_string(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, 0);
    out
}

/// A document for each of `values`, each after a `---`.
#[must_use]
pub fn documents<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    let texts = values.into_iter().map(to_string);
    texts.map(|text| format!("---\n{text}")).collect()
}

/// Writes from the current column. Any further lines are indented by `indent`.
fn write_value(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Object(map) if !map.is_empty() => return write_map(out, map, indent),
        Value::Array(items) if !items.is_empty() => return write_list(out, items, indent),
        Value::String(text) if fits_block(text) => return write_block(out, text, indent.max(2)),
        Value::String(text) => write_text(out, text),
        Value::Object(_) => out.push_str("{}"),
        Value::Array(_) => out.push_str("[]"),
        Value::Number(number) => write_number(out, number),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Null => out.push_str("null"),
    }
    out.push('\n');
}

fn write_map(out: &mut String, map: &Map<String, Value>, indent: usize) {
    // Any crate in the build may turn on serde_json's `preserve_order`.
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    for (index, (key, value)) in entries.into_iter().enumerate() {
        if index > 0 {
            pad(out, indent);
        }
        let start = out.len();
        write_text(out, key);
        if out.len() - start > LONGEST_SIMPLE_KEY {
            out.insert_str(start, "? ");
            out.push('\n');
            pad(out, indent);
        }
        out.push(':');
        // A list's dashes stand right under its key.
        let inner = if value.is_array() { indent } else { indent + 2 };
        if has_children(value) {
            out.push('\n');
            pad(out, inner);
        } else {
            out.push(' ');
        }
        write_value(out, value, inner);
    }
}

fn has_children(value: &Value) -> bool {
    match value {
        Value::Object(map) => !map.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

fn write_list(out: &mut String, items: &[Value], indent: usize) {
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            pad(out, indent);
        }
        out.push_str("- ");
        write_value(out, item, indent + 2);
    }
}

fn pad(out: &mut String, mut width: usize) {
    const SPACES: &str = "                                                                ";
    while width > 0 {
        let count = width.min(SPACES.len());
        out.push_str(&SPACES[..count]);
        width -= count;
    }
}

fn write_number(out: &mut String, number: &Number) {
    // Writing to a `String` cannot fail.
    let _ = match number.as_f64() {
        Some(float) if number.is_f64() => write_float(out, float),
        _ => write!(out, "{number}"),
    };
}

fn write_float(out: &mut String, float: f64) -> fmt::Result {
    // This takes in the negative zero.
    if float == 0.0 {
        return write!(out, "0");
    }
    if float.fract() == 0.0 && float.abs() < 1e19 {
        return write!(out, "{float:.0}");
    }
    if (1e-7..1e19).contains(&float.abs()) {
        return write!(out, "{float}");
    }
    // YAML 1.1 needs both the point and the exponent's sign.
    let text = format!("{float:e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let point = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    write!(out, "{digits}{point}e{sign}{exponent}")
}

/// Whether a literal block holds `text` with no indentation hint, and no blank at a line's end for
/// an editor to strip.
fn fits_block(text: &str) -> bool {
    let fits_line = |line: &str| !line.ends_with([' ', '\t']) && line.split('\t').all(is_printable);
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && text.split('\n').all(fits_line)
}

fn write_block(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.split_terminator('\n') {
        if !line.is_empty() {
            pad(out, indent);
            out.push_str(line);
        }
        out.push('\n');
    }
}

/// Writes `text` on one line.
fn write_text(out: &mut String, text: &str) {
    if !is_printable(text) || may_be_typed(text) {
        write_escaped(out, text);
    } else if has_syntax(text) {
        out.push('\'');
        out.push_str(&text.replace('\'', "''"));
        out.push('\'');
    } else {
        out.push_str(text);
    }
}

fn write_escaped(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            c if needs_escape(c) => out.push_str(&format!("\\u{:04X}", u32::from(c))),
            c => out.push(c),
        }
    }
    out.push('"');
}

fn is_printable(text: &str) -> bool {
    // The byte loop settles nearly every string, and is the faster one in an unoptimised xtask.
    let bytes = text.as_bytes();
    let mut offset = 0;
    while offset < bytes.len() && bytes[offset] >= b' ' && bytes[offset] <= b'~' {
        offset += 1;
    }
    offset == bytes.len() || !text[offset..].chars().any(needs_escape)
}

/// Control characters, what only YAML 1.1 takes for a line break, and what no stream may hold.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Whether `text`, unquoted, would be cut short or start some other construct.
fn has_syntax(text: &str) -> bool {
    let first_is_indicator = match text.as_bytes() {
        [b'-' | b'?' | b':']
        | [b'-' | b'?' | b':', b' ', ..]
        | [b'-', b'-', b'-', ..]
        | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b",[]{}#&*!|>'\"%@`".contains(first),
        [] => true,
    };
    first_is_indicator
        || text.starts_with(char::is_whitespace)
        || text.ends_with(|c: char| c == ':' || c.is_whitespace())
        || text.contains(": ")
        || text.contains(" #")
}

/// Whether some dialect may read `text`, unquoted, as a null, a boolean, a number, a date or a
/// merge key.
fn may_be_typed(text: &str) -> bool {
    const WORDS: [&str; 13] = [
        "", "~", "null", "y", "n", "yes", "no", "on", "off", "true", "false", "<<", "=",
    ];
    const FLOATS: [&str; 5] = [".inf", ".nan", "inf", "nan", "infinity"];
    const LONGEST_WORD: usize = "infinity".len();

    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let starts_as_number = matches!(
        unsigned.as_bytes(),
        [b'0'..=b'9' | b'_', ..] | [b'.'] | [b'.', b'0'..=b'9' | b'_' | b'.', ..]
    );
    if starts_as_number {
        return unsigned.bytes().all(may_be_in_number_or_date);
    }
    unsigned.len() <= LONGEST_WORD && (is_one_of(text, &WORDS) || is_one_of(unsigned, &FLOATS))
}

fn may_be_in_number_or_date(byte: u8) -> bool {
    byte.is_ascii_hexdigit() || b"_.,:+- xXoOpPtTzZ".contains(&byte)
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}
