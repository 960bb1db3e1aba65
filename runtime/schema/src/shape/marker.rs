//! Finding a marker in a list, and reading its value.
//!
//! The macro has held each value to its marker's form, so a reader that meets another form gives
//! an empty value and no error.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use serde_json::{Number, Value};

use super::model::{Lit, Marker};
use super::site::Site;

/// The first marker with this key.
pub const fn find(mut markers: &'static [Marker], key: Key) -> Option<&'static Marker> {
    let key = key as u8;
    while let [marker, later @ ..] = markers {
        if marker.key as u8 == key {
            return Some(marker);
        }
        markers = later;
    }
    None
}

/// Whether an `allow(..)` among these markers lifts `problem`.
pub const fn allows(mut markers: &[Marker], problem: Problem) -> bool {
    while let [marker, later_markers @ ..] = markers {
        if matches!(marker.key, Key::Allow) {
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
    /// Where its value stands, or its name for a flag or a group.
    pub const fn site(&self) -> Site {
        Site(self.at)
    }

    /// The markers in its parentheses.
    pub const fn parts(&self) -> &'static [Marker] {
        match self.value {
            Lit::Group(parts) => parts,
            _ => &[],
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
    /// A value that depends on a type parameter, where that can't be named.
    pub const UNSEEN: Self = Self::Computed(|| Value::Null);

    /// The value of a numeric const, whose type is `size` bytes wide.
    ///
    /// An `f32` of 0.7 widens to 0.699999988, but Rust writes it as 0.7. So it stands for the
    /// shortest decimal that gives it.
    pub const fn of_const(widened: f64, size: usize) -> Self {
        // Greater powers of ten are not exact.
        const MAX_SCALE: f64 = 1e22;
        let mut scale = 1.0;
        while size == size_of::<f32>() && scale <= MAX_SCALE {
            let decimal = (widened * scale).round() / scale;
            if decimal as f32 == widened as f32 {
                return Self::Float(decimal);
            }
            scale *= 10.0;
        }
        Self::Float(widened)
    }

    /// The string, for a marker whose form is text.
    pub const fn text(&self) -> &'static str {
        match self {
            Self::Str(text) => text,
            _ => "",
        }
    }

    /// The number, whole or not.
    pub const fn number(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            _ => None,
        }
    }

    /// The items of a list.
    pub const fn list(&self) -> &'static [Lit] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map.
    pub const fn entries(&self) -> &'static [(&'static str, Lit)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Whether any part of it is known only once it is serialized.
    pub fn is_computed(&self) -> bool {
        let mut members = self.entries().iter().map(|(_, member)| member);
        matches!(self, Self::Computed(_))
            || self.list().iter().any(Self::is_computed)
            || members.any(Self::is_computed)
    }

    /// The value as JSON. A flag is `true`, and what has no JSON form is null.
    pub fn to_json(&self) -> Value {
        match *self {
            Self::Flag => Value::Bool(true),
            Self::Null | Self::Group(_) | Self::Shape(_) | Self::With(_) => Value::Null,
            Self::Bool(value) => value.into(),
            Self::Int(int) => match Number::from_i128(int) {
                Some(exact) => exact.into(),
                None => (int as f64).into(),
            },
            Self::Float(float) => float.into(),
            Self::Str(text) => text.into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| (*key, value.to_json()))
                .collect(),
            Self::Computed(compute) => compute(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_const_is_the_number_that_was_written() {
        let of_f32 = |value: f32| Lit::of_const(value.into(), 4).number();
        assert_eq!(of_f32(0.7), Some(0.7));
        assert_eq!(of_f32(-1234.567), Some(-1234.567));
        assert_eq!(of_f32(1e-9), Some(1e-9));
        let greatest = f64::from(i32::MAX);
        assert_eq!(Lit::of_const(greatest, 4).number(), Some(greatest));
        assert_eq!(Lit::of_const(0.1 + 0.2, 8).number(), Some(0.1 + 0.2));
    }
}
