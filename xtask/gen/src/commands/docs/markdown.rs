//! Puts a CRD's text into Markdown so that it stays text, on one line, in a table cell or outside.
//!
//! A CRD may come from anyone, so none of its text may become a tag, a link or the end of a cell.

use crate::io::markdown::bullet_offset;

/// Prose. Its `code spans`, paragraphs and list items survive; nothing else is markup.
pub fn prose(text: &str) -> String {
    let mut out = String::new();
    let mut gap = "";
    for line in text.trim().lines().map(str::trim) {
        if line.is_empty() {
            gap = "<br><br>";
            continue;
        }
        if gap == " " && bullet_offset(line).is_some() {
            gap = "<br>";
        }
        out += gap;
        out += &prose_line(line);
        gap = " ";
    }
    // Only at the very start could it begin a block.
    if let Some(offset) = bullet_offset(&out) {
        out.insert(offset, '\\');
    } else if out.starts_with(['#', '-', '+', '=']) {
        out.insert(0, '\\');
    }
    out
}

/// One line of prose, with its code spans if it is plain where those are.
fn prose_line(line: &str) -> String {
    let has_stray_backtick = line.matches('`').count() % 2 == 1;
    if has_stray_backtick || line.contains("``") {
        return escape(line);
    }
    let mut out = String::new();
    for (index, part) in line.split('`').enumerate() {
        let is_code = index % 2 == 1;
        out += &if is_code { code(part) } else { escape(part) };
    }
    out
}

/// Code, on one line.
pub fn code(text: &str) -> String {
    let text = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    // Renderers disagree about `|` inside backticks in a table, but not about an entity in
    // `<code>`.
    let breaks_backticks = text.contains(|c| matches!(c, '|' | '`') || is_hidden(c));
    let has_tag = text.split('<').skip(1).any(starts_a_tag);
    if text.is_empty() || breaks_backticks || has_tag {
        format!("<code>{}</code>", escape(&text))
    } else {
        format!("`{text}`")
    }
}

/// Whether a `<` before `text` would be taken for an HTML tag.
fn starts_a_tag(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '!'))
}

/// Each of `texts` as code, with commas between them.
pub fn code_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let spans: Vec<_> = texts.into_iter().map(|text| code(text.as_ref())).collect();
    spans.join(", ")
}

/// A link to an anchor on the same page.
pub fn link(text: &str, anchor: &str) -> String {
    format!("[{}](#{anchor})", escape(text))
}

/// The cell for a flag.
pub fn yes_or_no(flag: bool) -> String {
    if flag { "yes" } else { "no" }.to_owned()
}

/// Text with no markup at all.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '|' => out.push_str("&#124;"),
            '`' => out.push_str("&#96;"),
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
        out += &format!("| {} |\n", row.join(" | "));
    }
    out + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_keeps_code_paragraphs_and_items() {
        let text = "Use `a_b`\nor a_b.\n\nEither:\n- one\n2. two";
        let expected = r"Use `a_b` or a\_b.<br><br>Either:<br>- one<br>2. two";
        assert_eq!(prose(text), expected);
    }

    #[test]
    fn prose_begins_no_block_and_no_unclosed_span() {
        assert_eq!(prose("# title"), r"\# title");
        assert_eq!(prose("12. twelve"), r"12\. twelve");
        assert_eq!(prose("a ` b"), "a &#96; b");
    }

    #[test]
    fn code_leaves_backticks_where_they_are_unsafe() {
        assert_eq!(code("a < 1"), "`a < 1`");
        assert_eq!(code("a|b"), "<code>a&#124;b</code>");
        assert_eq!(code("<b>"), "<code>&lt;b&gt;</code>");
    }
}
