//! What a list of markers stands on, and which rows of the marker table that admits.

use crdsmith_rules::markers::{Key, Position, Spec, TABLE};

/// What a list of markers stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Type,
    Field,
    Variant,
    /// `items(..)`, `values(..)`, `name(..)` or `generate_name(..)`.
    Nested,
    /// Any other marker that has parts.
    In(Key),
}

impl Host {
    /// The markers that may stand here. What takes more than the host to know, such as whether a
    /// type is a root, is left to `check`.
    pub fn specs(self) -> impl Iterator<Item = &'static Spec> {
        TABLE.iter().filter(move |spec| self.admits(spec.position))
    }

    /// Whether a marker with this position may stand here.
    pub fn admits(self, position: Position) -> bool {
        if let Self::In(parent) = self {
            return position == Position::In(parent);
        }
        match position {
            Position::Anywhere => true,
            Position::Root | Position::Type | Position::Struct => self == Self::Type,
            Position::Field | Position::Metadata => self == Self::Field,
            Position::Slot => matches!(self, Self::Field | Self::Nested),
            Position::Schema => self != Self::Variant,
            Position::In(_) => false,
        }
    }
}
