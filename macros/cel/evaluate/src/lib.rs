//! Evaluates an expression that `crdsmith-cel` has compiled, as the server does.
//!
//! [`evaluate`] walks the tree, and leaves each call to one of the libraries in `functions`. A
//! [`Meter`] counts the cost. This crate can't read an OpenAPI schema, so the caller turns its data
//! into a [`Value`], and lends it formats through a [`Host`].
//!
//! Where the server's result can't be known here, as for a named time zone, the result is
//! [`RuntimeError::Unsupported`] and never a guess.
//!
//! This crate is a part of crdsmith, which pins it exactly. Any release may change it.

mod compare;
mod error;
mod evaluator;
mod functions;
mod host;
mod meter;
mod opaque;
mod price;
#[cfg(test)]
mod tests;
mod value;

pub use self::error::RuntimeError;
pub use self::evaluator::{evaluate, evaluate_blind};
pub use self::host::Host;
pub use self::meter::Meter;
pub use self::value::{List, ListKind, Map, MapKind, Value};
