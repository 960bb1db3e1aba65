//! Writes text and JSON as Rust tokens. Whatever they hold stays inside the quotes.

use serde_json::Value;

/// rustfmt's default.
pub const WIDTH: usize = 100;
pub const INDENT: usize = 4;

/// Whether `c` is a control character, or would be invisible or misleading in source code.
pub fn needs_escape(c: char) -> bool {
    let is_invisible = matches!(
        c,
        '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
    );
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}');
    c.is_control() || (c.is_whitespace() && c != ' ') || is_invisible || reorders
}

/// A string literal on one line. It is raw where that saves backslashes.
pub fn string(text: &str) -> String {
    if !text.contains(['\\', '"']) || text.contains(needs_escape) || text.contains("\"#") {
        return format!("\"{}\"", escaped(text));
    }
    let hash = if text.contains('"') { "#" } else { "" };
    format!("r{hash}\"{text}\"{hash}")
}

fn escaped(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            c if needs_escape(c) => out.extend(c.escape_unicode()),
            c => out.push(c),
        }
    }
    out
}

/// A string literal with a line of source, at `indent`, for each line of `text`.
fn lines(text: &str, indent: usize) -> String {
    let next_line = format!("\\\n{:indent$}", "");
    let mut out = "\"".to_owned();
    for (index, line) in text.split('\n').enumerate() {
        // Rust skips the blanks that start a continued line, so a line's own go before the break.
        let content = line.trim_start_matches(' ');
        out += if index > 0 { "\\n" } else { "" };
        out += &line[..line.len() - content.len()];
        out += if content.is_empty() { "" } else { &next_line };
        out += &escaped(content);
    }
    out + "\""
}

/// `value` on one line.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(inline).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(map) => {
            let entries: Vec<_> = map
                .iter()
                .map(|(key, value)| format!("{}: {}", string(key), inline(value)))
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

/// `value`, on a line that is indented by `indent` and has `used` more columns taken, broken up if it doesn't fit.
pub fn json(value: &Value, indent: usize, used: usize) -> String {
    let (one_line, inner) = (inline(value), indent + INDENT);
    let (open, parts, close) = match value {
        _ if indent + used + one_line.len() <= WIDTH => return one_line,
        Value::String(text) if text.trim().contains('\n') => return lines(text, inner),
        Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => (
            '[',
            items.iter().map(|item| json(item, inner, 1)).collect(),
            ']',
        ),
        Value::Array(items) => (
            '[',
            fill(items.iter().map(inline), WIDTH.saturating_sub(inner + 1)),
            ']',
        ),
        Value::Object(map) => {
            let entry = |(key, value): (&String, _)| {
                format!("{}: {}", string(key), json(value, inner, key.len() + 5))
            };
            ('{', map.iter().map(entry).collect(), '}')
        }
        _ => return one_line,
    };
    let body: String = parts
        .iter()
        .map(|part| format!("{:inner$}{part},\n", ""))
        .collect();
    format!("{open}\n{body}{:indent$}{close}", "")
}

/// Joins `parts` with commas into as few lines of `width` as will hold them.
pub fn fill(parts: impl Iterator<Item = String>, width: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for part in parts {
        match lines
            .last_mut()
            .filter(|line| line.len() + 2 + part.len() <= width)
        {
            Some(line) => *line += &format!(", {part}"),
            None => lines.push(part),
        }
    }
    lines
}
