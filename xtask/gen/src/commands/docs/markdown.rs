//! Puts a CRD's text into Markdown so that it stays text, on one line, in a table cell or outside one.

use std::fmt::Write;

/// Prose. Its `code spans`, paragraphs and list items survive; nothing else is markup.
pub fn prose(text: &str) -> String {
    let mut out = String::new();
    let mut gap = "";
    for line in text.trim().lines().map(str::trim) {
        if line.is_empty() {
            gap = "<br><br>";
            continue;
        }
        out.push_str(if gap == " " && list_marker(line).is_some() {
            "<br>"
        } else {
            gap
        });
        gap = " ";
        let parts: Vec<_> = line.split('`').collect();
        if parts.len() % 2 == 0 || line.contains("``") {
            out.push_str(&escape(line));
            continue;
        }
        for (index, part) in parts.into_iter().enumerate() {
            out.push_str(&if index % 2 == 1 {
                code(part)
            } else {
                escape(part)
            });
        }
    }
    // Only at the very start could it begin a block.
    if let Some(at) = list_marker(&out).or(out.starts_with(['#', '-', '+', '=']).then_some(0)) {
        out.insert(at, '\\');
    }
    out
}

/// The offset of the punctuation that makes `line` a list item.
fn list_marker(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = line.len() - rest.len();
    let markers: &[char] = if digits == 0 {
        &['-', '*', '+']
    } else {
        &['.', ')']
    };
    rest.strip_prefix(markers)
        .filter(|after| after.is_empty() || after.starts_with(' '))
        .map(|_| digits)
}

/// Code, on one line.
pub fn code(text: &str) -> String {
    let text = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    // Renderers disagree about `|` inside backticks in a table, but not about an entity inside `<code>`.
    let is_tag =
        |after: &str| after.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '!'));
    if text.is_empty()
        || text.contains(|c| matches!(c, '|' | '`') || is_hidden(c))
        || text.split('<').skip(1).any(is_tag)
    {
        format!("<code>{}</code>", escape(&text))
    } else {
        format!("`{text}`")
    }
}

/// Text with no markup at all.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '|' | '`' => drop(write!(out, "&#{};", u32::from(c))),
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' => out.extend(['\\', c]),
            c if is_hidden(c) => out.push(' '),
            c => out.push(c),
        }
    }
    out
}

/// What breaks a line or reorders it without showing.
fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A table, followed by a blank line. The cells are Markdown already.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let mut out = format!("| {} |\n|{}\n", header.join(" | "), " --- |".repeat(N));
    for row in rows {
        let _ = writeln!(out, "| {} |", row.join(" | "));
    }
    out + "\n"
}
