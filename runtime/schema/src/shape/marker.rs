//! Markers as static data.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use serde_json::Value;

use super::Site;

/// One marker, as written. `site` is its value's place, or its name's for a flag or a group.
pub struct Marker {
    pub key: Key,
    pub value: Lit,
    pub site: Site,
}

/// A marker's value.
pub enum Lit {
    /// No value, as in `optional`.
    Flag,
    Null,
    Bool(bool),
    Int(i128),
    /// A literal with a fraction or an exponent, or any numeric const.
    Float(f64),
    /// A string, or a bare Rust name.
    Str(&'static str),
    List(&'static [Lit]),
    Map(&'static [(&'static str, Lit)]),
    /// The markers in parentheses, as in `rule(..)` or `items(..)`.
    Group(&'static [Marker]),
    /// A variant or a const, known only once it is serialized.
    Computed(fn() -> Value),
    /// The type that `convert(hub = ..)` names.
    Shape(super::Ref),
    /// The module that `convert(with = ..)` names.
    With(crate::with::With),
}

/// The first marker with this key.
pub const fn find(markers: &'static [Marker], key: Key) -> Option<&'static Marker> {
    let mut rest = markers;
    while let [marker, tail @ ..] = rest {
        if marker.key as u8 == key as u8 {
            return Some(marker);
        }
        rest = tail;
    }
    None
}

/// Whether an `allow(..)` among these markers lifts `problem`.
pub const fn allows(mut markers: &[Marker], problem: Problem) -> bool {
    while let [marker, later_markers @ ..] = markers {
        if marker.key.is(Key::Allow) {
            let mut names = marker.value.list();
            while let [name, later_names @ ..] = names {
                if problem.is_lifted_by(name.text()) {
                    return true;
                }
                names = later_names;
            }
        }
        markers = later_markers;
    }
    false
}

impl Marker {
    /// The markers in its parentheses.
    pub const fn parts(&self) -> &'static [Marker] {
        if let Lit::Group(parts) = self.value {
            parts
        } else {
            &[]
        }
    }

    /// The text of one of its parts.
    pub const fn part(&self, key: Key) -> Option<&'static str> {
        match find(self.parts(), key) {
            Some(part) => Some(part.value.text()),
            None => None,
        }
    }
}

impl Lit {
    /// The string, for a marker whose form is text.
    pub const fn text(&self) -> &'static str {
        if let Self::Str(text) = self { text } else { "" }
    }

    pub const fn number(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    pub const fn list(&self) -> &'static [Lit] {
        if let Self::List(list) = self {
            list
        } else {
            &[]
        }
    }

    pub const fn entries(&self) -> &'static [(&'static str, Lit)] {
        if let Self::Map(entries) = self {
            entries
        } else {
            &[]
        }
    }

    pub fn to_json(&self) -> Value {
        match *self {
            Self::Flag => Value::Bool(true),
            Self::Null | Self::Group(_) | Self::Shape(_) | Self::With(_) => Value::Null,
            Self::Bool(value) => value.into(),
            Self::Int(int) => serde_json::Number::from_i128(int)
                .map_or_else(|| (int as f64).into(), Value::Number),
            Self::Float(float) => float.into(),
            Self::Str(text) => text.into(),
            Self::List(list) => list.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| (*key, value.to_json()))
                .collect(),
            Self::Computed(compute) => compute(),
        }
    }
}
