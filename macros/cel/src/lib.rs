//! Kubernetes' CEL for crdsmith: parser, type checker and cost estimate.
//!
//! It follows what an API server of a given release does with the rules of a new CRD, in three stages,
//! each in a folder of its own:
//!
//! 1. `syntax`: [`parse`] turns the text into an [`ast`].
//! 2. `check`: [`compile`] types it against a whole [`Schema`]. The macro has no schema, so
//!    [`demands`] finds what the expression asks of any.
//! 3. `cost`: [`Program::estimate`] reckons the most that it can cost.
//!
//! The other modules hold what the stages share: types, scalars and the library's signatures.
//! `crdsmith-evaluate` runs a [`Program`] on a value.
//!
//! This crate is a part of crdsmith, which pins it exactly. Any release may change it.

mod check;
mod cost;
mod error;
mod escape;
pub mod library;
pub mod scalar;
mod syntax;
pub mod template;
#[cfg(test)]
mod tests;
pub mod time;
pub mod types;

pub use self::check::condition::match_condition;
pub use self::check::demands::{Demands, Pair, demands};
pub use self::check::kinds::{Kind, Kinds};
pub use self::check::options::Expect;
pub use self::check::program::{Program, compile};
pub use self::check::reads::{Access, Read, Reads, Source, Step};
pub use self::check::releases::{IP_LIBRARY, SOUND_CONTAINS_CIDR, TWO_VARIABLES};
pub use self::cost::{Estimate, LIBRARY_EQUALITY, size};
pub use self::error::Error;
pub use self::escape::{escape, unescape};
pub use self::syntax::ast;
pub use self::syntax::parse::{is_transition, parse};
pub use self::types::{Field, Form, Schema, Type};
