//! Lays out attributes as rustfmt does with its defaults, so that the output is formatted with no toolchain at hand.

use serde_json::Value;

use super::literal::{self, INDENT, WIDTH};
use super::model::{Argument, Marker};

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
            Argument::Flag => Self::Word(name.to_owned()),
            Argument::Json(value) => Self::Assign(name.to_owned(), value.clone()),
            Argument::Path(path) => Self::Word(format!("{name} = {path}")),
            Argument::Names(names) => Self::List(
                name,
                names
                    .iter()
                    .map(|name| Self::Word((*name).to_owned()))
                    .collect(),
            ),
            Argument::Pair(key, value) => Self::List(
                name,
                vec![Self::Assign(literal::string(key), value.as_str().into())],
            ),
            Argument::Group(parts) => Self::List(name, parts.iter().map(Self::from).collect()),
        }
    }
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn joined(parts: &[Meta]) -> String {
    parts
        .iter()
        .map(Meta::inline)
        .collect::<Vec<_>>()
        .join(", ")
}

impl Meta {
    fn inline(&self) -> String {
        match self {
            Self::Word(word) => word.clone(),
            Self::Assign(name, value) => format!("{name} = {}", literal::inline(value)),
            Self::List(name, parts) => format!("{name}({})", joined(parts)),
        }
    }

    /// Whether rustfmt keeps it on one line, given room.
    fn is_narrow(&self) -> bool {
        match self {
            Self::List(_, parts) => match parts.as_slice() {
                [only] => only.is_narrow(),
                _ => width(&joined(parts)) <= ARGUMENTS_WIDTH,
            },
            _ => true,
        }
    }

    /// On a line that is indented by `indent` and has `used` more columns taken.
    fn layout(&self, indent: usize, used: usize) -> String {
        let (one_line, inner) = (self.inline(), indent + INDENT);
        match self {
            _ if self.is_narrow() && indent + used + width(&one_line) <= WIDTH => one_line,
            Self::Word(_) => one_line,
            Self::Assign(name, value) => format!(
                "{name} = {}",
                literal::json(value, indent, used + name.len() + 3)
            ),
            Self::List(name, parts) => {
                // A lone part that takes several lines starts on this one.
                if let [only] = parts.as_slice()
                    && let hugged = only.layout(indent, used + name.len() + 2)
                    && hugged.contains('\n')
                {
                    return format!("{name}({hugged})");
                }
                let lines: Vec<_> = parts
                    .iter()
                    .map(|part| format!("{:inner$}{}", "", part.layout(inner, 1)))
                    .collect();
                format!("{name}(\n{}\n{:indent$})", lines.join(",\n"), "")
            }
        }
    }

    /// Cuts `items(..)` and `values(..)`, which may be repeated, into pieces that fit a line where they can.
    fn pieces(self, room: usize) -> Vec<Self> {
        match self {
            Self::List(name @ ("items" | "values"), parts) => {
                pack(parts, room.saturating_sub(name.len() + 2))
                    .into_iter()
                    .map(|parts| Self::List(name, parts))
                    .collect()
            }
            other => vec![other],
        }
    }
}

/// Groups `parts`, in order, into runs that are no wider than `room`, or else of one part.
fn pack(parts: Vec<Meta>, room: usize) -> Vec<Vec<Meta>> {
    let mut runs = Vec::<(usize, Vec<Meta>)>::new();
    for part in parts.into_iter().flat_map(|part| part.pieces(room)) {
        let own = width(&part.inline());
        match runs.last_mut().filter(|(used, _)| used + 2 + own <= room) {
            Some((used, run)) => {
                *used += 2 + own;
                run.push(part);
            }
            None => runs.push((own, vec![part])),
        }
    }
    runs.into_iter().map(|(_, run)| run).collect()
}

/// One attribute, with its indentation and its line break.
pub fn attribute(meta: &Meta, indent: usize) -> String {
    format!("{:indent$}#[{}]\n", "", meta.layout(indent, FRAME))
}

/// `markers` in as many `#[cr(..)]` lines as they need.
pub fn cr_lines(markers: &[Marker], indent: usize) -> String {
    let runs = pack(markers.iter().map(Meta::from).collect(), ARGUMENTS_WIDTH);
    runs.into_iter()
        .map(|run| attribute(&Meta::List("cr", run), indent))
        .collect()
}
