//! The paths that only name fields: the scale subresource's, a selectable field's and a rule's.

use std::ops::Range;

use super::step::{Step, To};
use crate::finding::SyntaxError;
use crate::pattern::control_escape;
use crate::problem::Problem;

/// A path of the scale subresource. The server only splits it at the dots.
pub fn scale(path: &str) -> Vec<Step> {
    let names = path.strip_prefix('.').unwrap_or(path);
    let mut start = path.len() - names.len();
    let mut steps = Vec::new();
    for name in names.split('.') {
        let range = start..start + name.len();
        start = range.end + 1;
        steps.push(Step {
            to: To::Field(name.to_owned()),
            range,
        });
    }
    steps
}

/// A `selectable_field`: names after dots. Every step is a [`To::Field`].
pub fn selectable(path: &str) -> Result<Vec<Step>, SyntaxError> {
    let dialect = Dialect {
        has_brackets: false,
        problem: Problem::InvalidSelectableField,
        help: "write wire names after dots, as in \".spec.color\"",
    };
    if path.is_empty() {
        return Err(dialect.error(0..0, "the path is empty"));
    }
    dialect.parse(path)
}

/// A rule's `field_path`: names after dots, or quoted in brackets. Every step is a [`To::Field`].
pub fn field_path(path: &str) -> Result<Vec<Step>, SyntaxError> {
    let dialect = Dialect {
        has_brackets: true,
        problem: Problem::InvalidFieldPath,
        help: "write wire names relative to the rule, as in \".limits.cpu\" or \".labels['a.b']\"",
    };
    if let Some(offset) = path.find(['\n', '\r']) {
        return Err(dialect.error(offset..offset + 1, "a path can't have a line break"));
    }
    dialect.parse(path)
}

/// How the two paths that share the server's parser differ.
struct Dialect {
    has_brackets: bool,
    problem: Problem,
    help: &'static str,
}

impl Dialect {
    fn error(&self, range: Range<usize>, message: &str) -> SyntaxError {
        SyntaxError::new(self.problem, range, message, self.help)
    }

    fn parse(&self, path: &str) -> Result<Vec<Step>, SyntaxError> {
        let mut tokens = tokens(path);
        let mut steps = Vec::new();
        while let Some(opener) = tokens.next() {
            let too_short = || self.error(opener.start..path.len(), "the path ends too soon");
            match &path[opener.clone()] {
                "." => {
                    let range = tokens.next().ok_or_else(too_short)?;
                    let to = To::Field(path[range.clone()].to_owned());
                    steps.push(Step { to, range });
                }
                "[" if self.has_brackets => {
                    let range = tokens.next().ok_or_else(too_short)?;
                    let to = To::Field(self.quoted_name(path, range.clone())?);
                    let closer = tokens.next().ok_or_else(too_short)?;
                    if &path[closer.clone()] != "]" {
                        return Err(self.error(closer, "expected `]`"));
                    }
                    steps.push(Step { to, range });
                }
                "[" => return Err(self.error(opener, "this path can't have brackets")),
                _ => return Err(self.error(opener, "expected a dot before this")),
            }
        }
        Ok(steps)
    }

    fn quoted_name(&self, path: &str, range: Range<usize>) -> Result<String, SyntaxError> {
        let opened = path[range.clone()].strip_prefix('\'');
        let Some(quoted) = opened.and_then(|opened| opened.strip_suffix('\'')) else {
            return Err(self.error(
                range,
                "brackets take a name in single quotes, never an index",
            ));
        };
        unescape(quoted).ok_or_else(|| self.error(range, "this name has an unknown escape"))
    }
}

/// Splits a simple path into `.`, `[`, `]`, quoted names and bare names.
fn tokens(path: &str) -> impl Iterator<Item = Range<usize>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let unread = &path.as_bytes()[offset..];
        let len = match unread.first()? {
            b'.' | b'[' | b']' => Some(1),
            b'\'' => unread
                .windows(2)
                .position(|pair| pair[1] == b'\'' && pair[0] != b'\\')
                .map(|i| i + 2),
            _ => unread.iter().position(|byte| b".[]".contains(byte)),
        };
        let start = offset;
        offset += len.unwrap_or(unread.len());
        Some(start..offset)
    })
}

/// The name that stands between the quotes, unless it has an unknown escape.
fn unescape(quoted: &str) -> Option<String> {
    let mut name = String::new();
    let mut chars = quoted.chars();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        name.push(match escaped {
            None => c,
            Some(literal @ ('\'' | '\\')) => literal,
            Some('b') => '\x08',
            Some(letter) => control_escape(letter)?,
        });
    }
    Some(name)
}
