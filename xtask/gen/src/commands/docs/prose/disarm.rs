//! Keeps a Markdown parser from taking an author's plain text for markup.
//!
//! A [`MARK`] goes beside each such character, which breaks the syntax and is taken out after
//! parsing. A backslash would not do, since code keeps those.

use crate::io::markdown::{bullet_offset, bullet_width};

/// A noncharacter, which Unicode keeps for such use.
pub const MARK: char = '\u{fdd0}';

/// `text` with no HTML, entities, escapes or link definitions, and with its lists nested as they look.
pub fn disarm(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<_> = text.trim().lines().map(str::trim_end).collect();
    let bullets = lines
        .iter()
        .filter_map(|line| bullet_offset(line.trim_start()));
    // One alone is as likely a sentence, as in "* means all".
    let has_lists = bullets.count() > 1;

    let mut out = String::new();
    let mut nesting = Nesting::default();
    let mut is_fenced = false;
    for line in lines {
        let content = line.trim_start_matches([' ', '\t']);
        let indent = &line[..line.len() - content.len()];
        is_fenced ^= content.starts_with("```") || content.starts_with("~~~");
        out += indent;
        if !is_fenced {
            out += &" ".repeat(nesting.shift(indent.len(), content));
        }
        if starts_no_block(content) || (!has_lists && bullet_offset(content).is_some()) {
            out.push(MARK);
        }
        push_marked(&mut out, content);
        out.push('\n');
    }
    out
}

/// Whether a line only looks like the start of a block.
fn starts_no_block(content: &str) -> bool {
    if let Some(quoted) = content.strip_prefix('>') {
        let is_comparison = quoted
            .trim_start()
            .starts_with(|c: char| c.is_ascii_digit());
        return is_comparison || !(quoted.is_empty() || quoted.starts_with(' '));
    }
    // Kubernetes' comments have `---` between two parts, which would make the first a heading.
    content == "---"
}

fn push_marked(out: &mut String, line: &str) {
    for (offset, c) in line.char_indices() {
        out.push(c);
        let rest = &line[offset + c.len_utf8()..];
        let is_text = match c {
            '\\' | '&' => true,
            '<' => !is_web_address(rest),
            ']' => rest.starts_with(':'),
            _ => false,
        };
        if is_text {
            out.push(MARK);
        }
    }
}

/// Whether `text` starts with an address that may become a link.
pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// The list items that are open, outermost first.
#[derive(Default)]
struct Nesting(Vec<OpenItem>);

struct OpenItem {
    /// Where its author put the bullet.
    indent: usize,
    /// Where its text starts, once it is shifted.
    column: usize,
}

impl Nesting {
    /// How far to move a line to the right. Authors indent an inner list by two spaces, and under
    /// `1.` Markdown wants three.
    fn shift(&mut self, indent: usize, content: &str) -> usize {
        let Some(width) = bullet_width(content) else {
            if indent == 0 && !content.is_empty() {
                self.0.clear();
            }
            return 0;
        };
        self.0.retain(|outer| outer.indent + 2 <= indent);
        let least = self.0.last().map_or(0, |outer| outer.column);
        let shift = least.saturating_sub(indent);
        let column = indent + shift + width;
        self.0.push(OpenItem { indent, column });
        shift
    }
}
