//! Puts a CRD's text into Markdown so that it stays text, on one line, in a table cell or outside.
//!
//! A CRD may come from anyone, so none of its text may become a tag, a link or the end of a cell.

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

/// Text with no markup, for inside HTML. There a backslash may or may not escape, but an entity does.
pub fn escape_in_html(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' | '"' => {
                out += &format!("&#{};", u32::from(c))
            }
            c => out += &escape(c.encode_utf8(&mut [0; 4])),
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
    fn code_leaves_backticks_where_they_are_unsafe() {
        assert_eq!(code("a < 1"), "`a < 1`");
        assert_eq!(code("a|b"), "<code>a&#124;b</code>");
        assert_eq!(code("<b>"), "<code>&lt;b&gt;</code>");
    }
}
