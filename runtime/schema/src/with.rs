//! What a shape holds for `convert(with = ..)`: one function over JSON, for the user's pair.

use std::ops::Not;

use serde_json::Value;

/// Picks one of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The version with the `convert` markers.
    Spoke,
    /// The version that they name.
    Hub,
}

/// Both, in the order of a pair.
pub const SIDES: [Side; 2] = [Side::Spoke, Side::Hub];

impl Side {
    /// `!`, for `const` code.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::Spoke => Self::Hub,
            Self::Hub => Self::Spoke,
        }
    }
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        self.other()
    }
}

/// What the macro makes of a module. It takes a value of the given side.
pub type With = fn(Side, Task, &Value) -> Result<Value, Fault>;

/// What a [`With`] is asked to do.
#[derive(Clone, Copy)]
pub enum Task {
    /// Gives the other side's value.
    Convert,
    /// Gives the value as its Rust type writes it.
    Rewrite,
}

/// Why a [`With`] gave no value.
pub enum Fault {
    /// The value lacks a required field, as in the objects that server-side apply sends.
    Incomplete,
    /// Anything else, with the reason.
    Failed(String),
}
