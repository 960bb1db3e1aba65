//! Decides whether a description can be a doc comment.
//!
//! It can if it comes back the same, and if rustdoc and clippy, which read it as Markdown, find no
//! test to run and nothing to warn of. In doubt the answer is no, as `description = ".."` is always
//! right.

use crate::io::markdown::bullet_width;
use crate::io::rust::literal::needs_escape;

/// Markdown takes a line with this much indentation for code.
const CODE_INDENT: usize = 4;

/// `text` as a doc comment gives it back: without blanks at its ends or at the ends of its lines.
pub fn tidy(text: &str) -> String {
    let lines: Vec<_> = text.trim().lines().map(str::trim_end).collect();
    lines.join("\n")
}

/// Whether `text`, which is [`tidy`], can be a doc comment.
pub fn fits(text: &str) -> bool {
    let has_hidden = text.contains(|c| c != '\n' && needs_escape(c));
    let has_fence = text.contains("```") || text.contains("~~~");
    let has_marker = text.lines().any(looks_like_a_marker);
    if has_hidden || has_fence || has_marker || !has_plain_blocks(text) {
        return false;
    }
    let mut paragraphs = text.split("\n\n");
    paragraphs.all(|paragraph| has_plain_spans(&without_code(paragraph)))
}

/// The macro warns of a line such as `+optional` in a doc comment.
fn looks_like_a_marker(line: &str) -> bool {
    let line = line.trim_start_matches(['/', ' ']);
    let is_name = |rest: &str| rest.starts_with(|c: char| c.is_ascii_lowercase());
    line.strip_prefix('+').is_some_and(is_name) || line.starts_with("#[cr(")
}

/// No indented code, no quotations, and lists that are indented as clippy wants them.
fn has_plain_blocks(text: &str) -> bool {
    let mut lists = OpenItems::default();
    let mut is_after_blank = true;
    for line in text.lines() {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        if !content.is_empty() && !lists.accept(indent, content, is_after_blank) {
            return false;
        }
        is_after_blank = content.is_empty();
    }
    true
}

/// The list items that a line may go on with.
#[derive(Default)]
struct OpenItems {
    /// Where the text of each starts, outermost first.
    columns: Vec<usize>,
}

impl OpenItems {
    /// Takes in the next line that is not blank, and tells whether it is plain.
    fn accept(&mut self, indent: usize, content: &str, is_after_blank: bool) -> bool {
        let is_code = indent >= CODE_INDENT && (is_after_blank || self.columns.is_empty());
        if is_code || content.starts_with('>') {
            return false;
        }
        let bullet = bullet_width(content);
        if bullet.is_some() || is_after_blank {
            self.columns.retain(|column| *column <= indent);
        }
        let innermost = self.columns.last().copied();
        let Some(width) = bullet else {
            return innermost.is_none_or(|column| column == indent);
        };
        self.columns.push(indent + width);
        let is_aligned = indent < innermost.unwrap_or(0) + CODE_INDENT;
        let item = &content[width..];
        let begins_block = item.starts_with([' ', '>', '#']) || bullet_width(item).is_some();
        is_aligned && !item.is_empty() && !begins_block
    }
}

/// `paragraph` with the inside of its code spans dropped, if it is plain where those are.
fn without_code(paragraph: &str) -> String {
    let has_open_span = |line: &str| line.matches('`').count() % 2 == 1;
    let is_unclear = paragraph.contains("``")
        || paragraph.contains("\\`")
        || paragraph.lines().any(has_open_span);
    if is_unclear {
        return paragraph.to_owned();
    }
    let outside: Vec<_> = paragraph.split('`').step_by(2).collect();
    outside.join("``")
}

/// Nothing that rustdoc would take for an HTML tag, or for a link to a Rust item.
fn has_plain_spans(text: &str) -> bool {
    text.split('<').skip(1).all(is_plain_after_angle)
        && text.split('[').skip(1).all(is_plain_after_bracket)
}

/// Whether a `<` before `text` begins no tag.
fn is_plain_after_angle(text: &str) -> bool {
    let is_tag = text.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '!' | '?'));
    !is_tag || is_url_until(text, '>')
}

/// Whether a `[` before `text` begins no link, or one to the web.
fn is_plain_after_bracket(text: &str) -> bool {
    let Some((inside, after)) = text.split_once(']') else {
        return false;
    };
    if let Some(target) = after.strip_prefix('(') {
        return is_url_until(target, ')');
    }
    if after.starts_with(':') || inside.contains(['`', '@', '<', '#', '^']) {
        return false;
    }
    // No path has any of these.
    inside.is_empty() || inside.trim().contains([' ', '"', '\'', '='])
}

fn is_url_until(text: &str, end: char) -> bool {
    let Some((url, _)) = text.split_once(end) else {
        return false;
    };
    let has_scheme = url.starts_with("https://") || url.starts_with("http://");
    has_scheme && !url.contains(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_markdown_fits() {
        for text in [
            "- one\n  more\n  - inner\n\nAfter.",
            "A `Vec<T>` of [a link](https://example.com), if a < 1.",
            "One of [\"a\", \"b\"], as <https://example.com> says.",
        ] {
            assert!(fits(text), "{text}");
        }
    }

    #[test]
    fn what_rustdoc_would_run_or_warn_of_does_not() {
        for text in [
            "Say:\n\n    code",
            "- one\nlazy",
            "> quoted",
            "Use <name>.",
            "See [Pod].",
            "```\nx\n```",
        ] {
            assert!(!fits(text), "{text}");
        }
    }
}
