//! The little that `const` code can know of a value's CEL type.

use std::fmt;

use crate::types::Type;

/// A CEL type that a schema can give, without its parts.
///
/// An int-or-string has no kind: it passes every demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `boolean`.
    Bool,
    /// An `integer`.
    Int,
    /// A `number`.
    Double,
    /// A `string` with none of the formats below.
    String,
    /// A string of the format `byte`.
    Bytes,
    /// A string of the format `date` or `date-time`.
    Timestamp,
    /// A string of the format `duration`.
    Duration,
    /// An `array`.
    List,
    /// An `object` with `additionalProperties`.
    Map,
    /// Any other `object`.
    Object,
}

impl Kind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 10] = [
        Self::Bool,
        Self::Int,
        Self::Double,
        Self::String,
        Self::Bytes,
        Self::Timestamp,
        Self::Duration,
        Self::List,
        Self::Map,
        Self::Object,
    ];

    /// The least specific type of this kind.
    pub(super) fn widest(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int => Type::Int,
            Self::Double => Type::Double,
            Self::String => Type::String,
            Self::Bytes => Type::Bytes,
            Self::Timestamp => Type::Timestamp,
            Self::Duration => Type::Duration,
            Self::List => Type::list(Type::Dyn),
            Self::Map => Type::map(Type::String, Type::Dyn),
            Self::Object => Type::Object(None),
        }
    }
}

/// A set of kinds. It displays as a phrase, such as "an int or a double".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u16);

impl Kinds {
    /// Every kind.
    pub const ALL: Self = Self((1 << Kind::ALL.len()) - 1);

    /// The kinds that pass `test`.
    pub(super) fn such_that(mut test: impl FnMut(Kind) -> bool) -> Self {
        let passing = Kind::ALL.into_iter().filter(|kind| test(*kind));
        Self(passing.map(|kind| 1 << kind as u16).sum())
    }

    /// Whether `kind` is one of these.
    pub const fn contains(self, kind: Kind) -> bool {
        self.0 & (1 << kind as u16) != 0
    }

    /// The set as bits: `1 << kind as u16` for each kind.
    pub const fn bits(self) -> u16 {
        self.0
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nouns: Vec<_> = Kind::ALL
            .iter()
            .filter(|kind| self.contains(**kind))
            .map(|kind| kind.widest().noun())
            .collect();
        match &nouns[..] {
            [] => f.write_str("values of several types at once"),
            [only] => f.write_str(only),
            [others @ .., last] => write!(f, "{} or {last}", others.join(", ")),
        }
    }
}
