//! The four kinds of path in a CRD, each parsed as the server parses it, and reduced to steps through a schema.

mod column;

use std::ops::Range;

pub use column::{MAX_DEPTH, column};

use crate::finding::SyntaxError;
use crate::problem::Problem;

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Where it goes.
    pub to: To,
    /// Its bytes in the path; for a field, those of the name.
    pub range: Range<usize>,
}

/// Where a step goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum To {
    /// To a field of an object, or to an entry of a map.
    Field(String),
    /// To the items of a list, by an index or a slice.
    Items,
    /// To the items of a list that pass a test. These are the paths that the test reads, from an item.
    Filter(Vec<Vec<Step>>),
    /// Somewhere that a schema can't tell, as with `*` or `..`. Nothing after it can be checked.
    Anywhere,
}

/// A path of the scale subresource. The server only splits it at the dots.
pub fn scale(path: &str) -> Vec<Step> {
    let mut start = usize::from(path.starts_with('.'));
    let step = |name: &str| {
        let range = start..start + name.len();
        start = range.end + 1;
        Step {
            to: To::Field(name.to_owned()),
            range,
        }
    };
    path.strip_prefix('.')
        .unwrap_or(path)
        .split('.')
        .map(step)
        .collect()
}

/// A `selectable_field`: names after dots. Every step is a [`To::Field`].
pub fn selectable(path: &str) -> Result<Vec<Step>, SyntaxError> {
    let problem = Problem::InvalidSelectableField;
    let help = "write wire names after dots, as in \".spec.color\"";
    let fault = match simple(path, false) {
        Ok(steps) if !steps.is_empty() => return Ok(steps),
        Ok(_) => (0..0, "the path is empty"),
        Err(fault) => fault,
    };
    Err(SyntaxError::new(problem, fault.0, fault.1, help))
}

/// A rule's `field_path`: names after dots, or quoted in brackets. Every step is a [`To::Field`].
pub fn field_path(path: &str) -> Result<Vec<Step>, SyntaxError> {
    let steps = match path.find(['\n', '\r']) {
        Some(at) => Err((at..at + 1, "a path can't have a line break")),
        None => simple(path, true),
    };
    steps.map_err(|(range, message)| {
        SyntaxError::new(
            Problem::InvalidFieldPath,
            range,
            message,
            "write wire names relative to the rule, as in \".limits.cpu\" or \".labels['a.b']\"",
        )
    })
}

fn simple(path: &str, brackets: bool) -> Result<Vec<Step>, (Range<usize>, &'static str)> {
    let mut tokens = tokens(path);
    let mut steps = Vec::new();
    while let Some(opener) = tokens.next() {
        let mut next = || {
            tokens
                .next()
                .ok_or((opener.start..path.len(), "the path ends too soon"))
        };
        let (name, range) = match &path[opener.clone()] {
            "." => next().map(|range| (path[range.clone()].to_owned(), range))?,
            "[" if !brackets => return Err((opener, "this path can't have brackets")),
            "[" => {
                let range = next()?;
                let quoted = path[range.clone()]
                    .strip_prefix('\'')
                    .and_then(|rest| rest.strip_suffix('\''));
                let quoted = quoted.ok_or((
                    range.clone(),
                    "brackets take a name in single quotes, never an index",
                ))?;
                let name =
                    unescape(quoted).ok_or((range.clone(), "this name has an unknown escape"))?;
                let closer = next()?;
                if &path[closer.clone()] != "]" {
                    return Err((closer, "expected `]`"));
                }
                (name, range)
            }
            _ => return Err((opener, "expected a dot before this")),
        };
        steps.push(Step {
            to: To::Field(name),
            range,
        });
    }
    Ok(steps)
}

/// Splits a simple path into `.`, `[`, `]`, quoted names and bare names.
fn tokens(path: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &path.as_bytes()[at..];
        let len = match rest.first()? {
            b'.' | b'[' | b']' => Some(1),
            b'\'' => rest
                .windows(2)
                .position(|pair| pair[1] == b'\'' && pair[0] != b'\\')
                .map(|i| i + 2),
            _ => rest.iter().position(|byte| b".[]".contains(byte)),
        };
        let start = at;
        at += len.unwrap_or(rest.len());
        Some(start..at)
    })
}

fn unescape(quoted: &str) -> Option<String> {
    let mut name = String::new();
    let mut chars = quoted.chars();
    while let Some(c) = chars.next() {
        name.push(match (c == '\\').then(|| chars.next()).flatten() {
            None => c,
            Some(c @ ('\'' | '\\')) => c,
            Some(letter) => {
                crate::pattern::control_escape(letter).or((letter == 'b').then_some('\x08'))?
            }
        });
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(steps: &[Step]) -> String {
        let step = |step: &Step| match &step.to {
            To::Field(name) => name.clone(),
            To::Items => "[]".into(),
            To::Filter(reads) => format!(
                "?({})",
                reads
                    .iter()
                    .map(|read| show(read))
                    .collect::<Vec<_>>()
                    .join(",")
            ),
            To::Anywhere => "*".into(),
        };
        steps.iter().map(step).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn reads_simple_paths() {
        assert_eq!(show(&scale(".spec.a[0]")), "spec a[0]");
        assert_eq!(show(&field_path(r".a['b.\'c'].d").unwrap()), "a b.'c d");
        for bad in ["a", ".a.", ".a[0]", ".a['b'", r"['\q']", ".a]", " "] {
            assert!(field_path(bad).is_err(), "{bad}");
        }
        assert_eq!(selectable(".a['b']").unwrap_err().place, 2..3);
    }

    #[test]
    fn reads_column_paths() {
        for (path, steps) in [
            (
                ".status.conditions[?(@.type == \"Ready\")].status",
                "status conditions ?(type) status",
            ),
            (r".metadata.labels.a\.b/c", "metadata labels a.b/c"),
            (".metadata.labels['a.b']", "metadata labels a b"),
            (".a[*].b[-1:].c[0,1]", "a [] b [] c *"),
            (".a..b", "a * b"),
            (".a[?(@.b)]", "a ?(b)"),
        ] {
            assert_eq!(show(&column(path).unwrap()), steps);
        }
        for bad in [
            ".a[",
            ".a[b]",
            ".a[\"b\"]",
            ".a[?(@.b=1)]",
            ".a[?(@.b==c)]",
            ".a | length",
            ".a[?(@.b=='c']",
            ".a,.b",
        ] {
            assert_eq!(
                column(bad).unwrap_err().problem,
                Problem::ColumnPathSyntax,
                "{bad}"
            );
        }
    }
}
