//! Lays out attributes as rustfmt does by default, so that the output needs no formatting.
//!
//! Markers are packed into as many `#[cr(..)]` lines as keep each within rustfmt's limit. Only a
//! marker that is too wide by itself is broken over several lines.

use crdsmith_rules::markers::Key;
use serde_json::Value;

use super::literal::{self, INDENT, WIDTH};
use super::marker::{Argument, Marker};

/// rustfmt gives each argument a line of its own once two or more are wider than this.
const ARGUMENTS_WIDTH: usize = 70;

/// The columns that rustfmt sets aside around an attribute's content.
const FRAME: usize = "#[]".len() + 1;

/// Something in an attribute.
#[derive(Clone)]
pub enum Meta {
    /// Source text that stays on one line.
    Word(String),
    /// `name = value`
    Assign(String, Value),
    /// `name(a, b)`
    List(&'static str, Vec<Meta>),
}

impl From<&Marker> for Meta {
    fn from(marker: &Marker) -> Self {
        let name = marker.key.name();
        match &marker.value {
            Argument::Flag => Self::word(name),
            Argument::Json(value) => Self::Assign(name.to_owned(), value.clone()),
            Argument::Path(path) => Self::Word(format!("{name} = {path}")),
            Argument::Names(names) => {
                Self::List(name, names.iter().copied().map(Self::word).collect())
            }
            Argument::Pair(key, value) => {
                let pair = Self::Assign(literal::string(key), value.as_str().into());
                Self::List(name, vec![pair])
            }
            Argument::Group(parts) => Self::List(name, parts.iter().map(Self::from).collect()),
        }
    }
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn joined(parts: &[Meta]) -> String {
    let texts: Vec<_> = parts.iter().map(Meta::inline).collect();
    texts.join(", ")
}

impl Meta {
    fn word(text: &str) -> Self {
        Self::Word(text.to_owned())
    }

    fn inline(&self) -> String {
        match self {
            Self::Word(word) => word.clone(),
            Self::Assign(name, value) => format!("{name} = {}", literal::inline(value)),
            Self::List(name, parts) => format!("{name}({})", joined(parts)),
        }
    }

    /// Whether rustfmt keeps it on one line, given room.
    fn is_narrow(&self) -> bool {
        let Self::List(_, parts) = self else {
            return true;
        };
        match parts.as_slice() {
            [only] => only.is_narrow(),
            _ => width(&joined(parts)) <= ARGUMENTS_WIDTH,
        }
    }

    /// On a line that is indented by `indent` and has `used` more columns taken.
    fn layout(&self, indent: usize, used: usize) -> String {
        let one_line = self.inline();
        if self.is_narrow() && indent + used + width(&one_line) <= WIDTH {
            return one_line;
        }
        match self {
            Self::Word(_) => one_line,
            Self::Assign(name, value) => {
                let used = used + name.len() + " = ".len();
                format!("{name} = {}", literal::json(value, indent, used))
            }
            Self::List(name, parts) => {
                let used = used + name.len() + "()".len();
                format!("{name}({})", broken_arguments(parts, indent, used))
            }
        }
    }

    /// Cuts `items(..)` and `values(..)`, which may be repeated, into pieces that fit a line where
    /// they can.
    fn pieces(self, room: usize) -> Vec<Self> {
        match self {
            Self::List(name, parts) if name == Key::Items.name() || name == Key::Values.name() => {
                let runs = pack(parts, room.saturating_sub(name.len() + "()".len()));
                runs.into_iter().map(|run| Self::List(name, run)).collect()
            }
            other => vec![other],
        }
    }
}

/// What stands between the parentheses of a list that takes several lines.
fn broken_arguments(parts: &[Meta], indent: usize, used: usize) -> String {
    // A lone part that takes several lines starts on the list's own.
    if let [only] = parts {
        let hugged = only.layout(indent, used);
        if hugged.contains('\n') {
            return hugged;
        }
    }
    let inner = indent + INDENT;
    let line = |part: &Meta| format!("{:inner$}{}", "", part.layout(inner, ",".len()));
    let lines: Vec<_> = parts.iter().map(line).collect();
    format!("\n{}\n{:indent$}", lines.join(",\n"), "")
}

/// Groups `parts`, in order, into runs that are no wider than `room`, or else of one part.
fn pack(parts: Vec<Meta>, room: usize) -> Vec<Vec<Meta>> {
    let mut runs = Vec::<Vec<Meta>>::new();
    let mut used = 0;
    for part in parts.into_iter().flat_map(|part| part.pieces(room)) {
        let part_width = width(&part.inline());
        let joined_width = used + ", ".len() + part_width;
        match runs.last_mut() {
            Some(run) if joined_width <= room => {
                run.push(part);
                used = joined_width;
            }
            _ => {
                runs.push(vec![part]);
                used = part_width;
            }
        }
    }
    runs
}

/// One attribute, with its indentation and its line break.
pub fn attribute(meta: &Meta, indent: usize) -> String {
    format!("{:indent$}#[{}]\n", "", meta.layout(indent, FRAME))
}

/// An attribute whose `text` is never broken.
pub fn plain(text: &str, indent: usize) -> String {
    attribute(&Meta::word(text), indent)
}

/// `#[serde(key = "value")]`
pub fn serde(key: &str, value: &str, indent: usize) -> String {
    let setting = Meta::Assign(key.to_owned(), value.into());
    attribute(&Meta::List("serde", vec![setting]), indent)
}

/// `markers` in as many `#[cr(..)]` lines as they need.
pub fn cr_lines(markers: &[Marker], indent: usize) -> String {
    let runs = pack(markers.iter().map(Meta::from).collect(), ARGUMENTS_WIDTH);
    runs.into_iter()
        .map(|run| attribute(&Meta::List("cr", run), indent))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_items_marker_is_repeated_and_not_broken() {
        let pattern = "a".repeat(45);
        let parts = vec![
            Marker::json(Key::MaxLength, 10),
            Marker::json(Key::Pattern, pattern.as_str()),
        ];
        let markers = [
            Marker::flag(Key::Required),
            Marker::group(Key::Items, parts),
        ];
        let expected = format!(
            "#[cr(required, items(max_length = 10))]\n#[cr(items(pattern = \"{pattern}\"))]\n"
        );
        assert_eq!(cr_lines(&markers, 0), expected);
    }
}
