//! Writes text and JSON as Rust tokens. Whatever they hold stays inside the quotes.
//!
//! rustfmt leaves an attribute with JSON in it alone, so how that is broken up is our own choice.

use serde_json::Value;

/// The longest line, by rustfmt's default.
pub const WIDTH: usize = 100;
/// The columns of one level of indentation.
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
fn continued_string(text: &str, indent: usize) -> String {
    let mut out = "\"".to_owned();
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            out += "\\n";
        }
        // Rust skips the blanks that start a continued line, so a line's own go before the break.
        let content = line.trim_start_matches(' ');
        out += &line[..line.len() - content.len()];
        if !content.is_empty() {
            out += &format!("\\\n{:indent$}{}", "", escaped(content));
        }
    }
    out + "\""
}

/// `value` on one line.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(inline).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(map) => {
            let entry = |(key, value): (&String, _)| format!("{}: {}", string(key), inline(value));
            let entries: Vec<_> = map.iter().map(entry).collect();
            format!("{{{}}}", entries.join(", "))
        }
        other => other.to_string(),
    }
}

/// `value`, broken up if it doesn't fit on a line that is indented by `indent` and has `used` more
/// columns taken.
pub fn json(value: &Value, indent: usize, used: usize) -> String {
    let one_line = inline(value);
    if indent + used + one_line.len() <= WIDTH {
        return one_line;
    }
    let inner = indent + INDENT;
    match value {
        Value::String(text) if text.trim().contains('\n') => continued_string(text, inner),
        Value::Array(items) => format!("[{}]", block(&item_lines(items, inner), indent)),
        Value::Object(map) => {
            let mut lines = Vec::new();
            for (key, value) in map {
                let used = key.len() + r#""": ,"#.len();
                lines.push(format!("{}: {}", string(key), json(value, inner, used)));
            }
            format!("{{{}}}", block(&lines, indent))
        }
        _ => one_line,
    }
}

/// What stands between brackets that open on a line at `indent`.
fn block(lines: &[String], indent: usize) -> String {
    let inner = indent + INDENT;
    let mut out = "\n".to_owned();
    for line in lines {
        out += &format!("{:inner$}{line},\n", "");
    }
    out + &" ".repeat(indent)
}

/// A line for each item, or as few lines as will hold them if all are scalars.
fn item_lines(items: &[Value], indent: usize) -> Vec<String> {
    let comma = ",".len();
    if items.iter().any(|item| item.is_object() || item.is_array()) {
        return items.iter().map(|item| json(item, indent, comma)).collect();
    }
    let room = WIDTH.saturating_sub(indent + comma);
    let mut lines = Vec::<String>::new();
    for item in items.iter().map(inline) {
        match lines.last_mut() {
            Some(line) if line.len() + ", ".len() + item.len() <= room => {
                *line += &format!(", {item}");
            }
            _ => lines.push(item),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_raw_only_where_that_is_shorter_and_safe() {
        assert_eq!(string("plain"), r#""plain""#);
        assert_eq!(string(r"^\d$"), r#"r"^\d$""#);
        assert_eq!(string(r#"a "b""#), r##"r#"a "b""#"##);
        assert_eq!(string(r##"a"#"##), r##""a\"#""##);
        assert_eq!(string("\\\u{202e}"), r#""\\\u{202e}""#);
    }

    #[test]
    fn a_continued_line_keeps_its_own_blanks() {
        assert_eq!(continued_string("a\n  b", 1), "\"\\\n a\\n  \\\n b\"");
    }
}
