//! Follows a path through shapes, in `const` code. Its twin for finished schemas is
//! [`openapi::follow`](crate::openapi::follow).

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;

use super::HasShape;
use super::lookup::Lookup;
use super::presence::Presence;
use super::view::View;

/// One step of a path, which the macro has parsed.
#[derive(Clone, Copy)]
pub enum Step {
    /// A field by its wire name, or an entry of a map.
    Field(&'static str),
    /// The items of a list.
    Items,
    /// CEL's `[..]`: the items of a list, or the values of a map.
    Index,
    /// The variable of a CEL comprehension: the items of a list, or the keys of a map.
    Each,
}

/// Whose path it is.
#[derive(Clone, Copy)]
pub enum Language {
    /// A column's, the scale subresource's, a selectable field's or a rule's `field_path`.
    JsonPath,
    /// What a CEL expression reads. Its checker judges a selection from what is no object.
    Cel,
}

/// Where a path stopped: at its end, or at the first step that found nothing certain.
pub struct End<'a> {
    /// What the last step taken started from.
    pub parent: View,
    /// What that step found.
    pub found: Lookup,
    /// That step, and any after it.
    pub last_steps: &'a [Step],
}

impl View {
    /// Takes `steps` from here, for as long as each finds something.
    pub const fn follow<'a>(&self, mut steps: &'a [Step], language: Language) -> End<'a> {
        let mut end = End {
            parent: *self,
            found: Lookup::Found(*self, Presence::UNKNOWN),
            last_steps: steps,
        };
        while let [step, later @ ..] = steps
            && let Lookup::Found(parent, _) = end.found
        {
            end = End {
                parent,
                found: parent.step(*step, language),
                last_steps: steps,
            };
            steps = later;
        }
        end
    }

    const fn step(&self, step: Step, language: Language) -> Lookup {
        let kind = self.kind();
        let is_cel = matches!(language, Language::Cel);
        if let Step::Field(name) = step
            && (!is_cel || matches!(kind, Kind::Object | Kind::Map))
        {
            return self.lookup(name, &mut None);
        }
        let inner = match (step, kind) {
            (Step::Items | Step::Index | Step::Each, Kind::Array) => self.inside(Key::Items),
            (Step::Index, Kind::Map) => self.inside(Key::Values),
            (Step::Each, Kind::Map) => Self::of(String::SHAPE),
            (_, Kind::Unknown | Kind::Any) => return Lookup::Unknown,
            _ if is_cel => return Lookup::Unknown,
            _ => return Lookup::Missing,
        };
        Lookup::Found(inner, Presence::UNKNOWN)
    }
}
