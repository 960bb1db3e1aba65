//! Decides whether a description can be a doc comment.
//!
//! It can if it comes back the same, and if rustdoc and clippy, which read it as Markdown, find no test to run and
//! nothing to warn of. In doubt the answer is no, as `description = ".."` is always right.

use super::literal::needs_escape;

/// `text` as a doc comment gives it back: without blanks at its ends or at the ends of its lines.
pub fn tidy(text: &str) -> String {
    text.trim()
        .lines()
        .map(str::trim_end)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Whether `text`, which is [`tidy`], can be a doc comment.
pub fn fits(text: &str) -> bool {
    !text.contains(|c| c != '\n' && needs_escape(c))
        && !text.contains("```")
        && !text.contains("~~~")
        && has_plain_blocks(text)
        && text
            .split("\n\n")
            .all(|paragraph| has_plain_spans(&without_code(paragraph)))
}

/// No indented code, no quotations, and lists that are indented as clippy wants them.
fn has_plain_blocks(text: &str) -> bool {
    // The columns where the text of the open list items starts.
    let mut open: Vec<usize> = Vec::new();
    let mut after_blank = true;
    for line in text.lines() {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        let innermost = open.last().copied();
        let is_plain = match list_marker(content) {
            _ if content.is_empty() => true,
            _ if content.starts_with('>')
                || (indent >= 4 && (after_blank || innermost.is_none())) =>
            {
                false
            }
            Some(width) => {
                open.retain(|column| *column <= indent);
                let is_aligned = indent < open.last().unwrap_or(&0) + 4;
                open.push(indent + width);
                let rest = &content[width..];
                is_aligned
                    && !rest.is_empty()
                    && !rest.starts_with([' ', '>', '#'])
                    && list_marker(rest).is_none()
            }
            None if after_blank => {
                open.retain(|column| *column <= indent);
                open.last().is_none_or(|column| *column == indent)
            }
            None => innermost.is_none_or(|column| column == indent),
        };
        if !is_plain {
            return false;
        }
        after_blank = content.is_empty();
    }
    true
}

/// The width of the bullet or number that starts `line`, with the space after it.
fn list_marker(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let punctuation: &[char] = if rest.len() == line.len() {
        &['-', '*', '+']
    } else {
        &['.', ')']
    };
    let rest = rest.strip_prefix(punctuation)?;
    Some(
        line.len()
            - if rest.is_empty() {
                rest
            } else {
                rest.strip_prefix(' ')?
            }
            .len(),
    )
}

/// `paragraph` with the inside of its code spans dropped, if it is plain where those are.
fn without_code(paragraph: &str) -> String {
    let is_unclear = paragraph.contains("``")
        || paragraph.contains("\\`")
        || paragraph
            .lines()
            .any(|line| line.matches('`').count() % 2 == 1);
    if is_unclear {
        paragraph.to_owned()
    } else {
        paragraph
            .split('`')
            .step_by(2)
            .collect::<Vec<_>>()
            .join("``")
    }
}

/// Nothing that rustdoc would take for an HTML tag, or for a link to a Rust item.
fn has_plain_spans(text: &str) -> bool {
    let is_url = |text: &str| text.starts_with("https://") || text.starts_with("http://");
    let is_tag = |after: &str| {
        after.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '!' | '?'))
    };
    let is_autolink = |after: &str| {
        after
            .split_once('>')
            .is_some_and(|(url, _)| is_url(url) && !url.contains(char::is_whitespace))
    };
    let is_no_path = |after: &str| {
        let Some((inside, rest)) = after.split_once(']') else {
            return false;
        };
        match rest.strip_prefix('(') {
            Some(target) => target
                .split_once(')')
                .is_some_and(|(url, _)| is_url(url) && !url.contains(char::is_whitespace)),
            None if rest.starts_with(':') || inside.contains(['`', '@', '<', '#', '^']) => false,
            None => inside.is_empty() || inside.trim().contains([' ', '"', '\'', '=']),
        }
    };
    text.split('<')
        .skip(1)
        .all(|after| !is_tag(after) || is_autolink(after))
        && text.split('[').skip(1).all(is_no_path)
}
