//! Kubernetes' CEL for crdsmith: parser, type checker and cost estimate.
//!
//! It follows what a Kubernetes 1.34 API server does with the rules of a new CRD. There are two ways in:
//! [`compile`] checks an expression against a whole schema, and [`demands`] finds what it asks of any schema.
//!
//! This crate is a part of crdsmith, which pins it exactly. Any release may change it.

pub mod ast;
mod check;
mod cost;
mod demands;
mod error;
mod escape;
pub mod format;
mod hint;
mod kinds;
mod lex;
pub mod library;
mod literals;
mod macros;
mod parse;
mod reads;
pub mod scalar;
mod schema;
#[cfg(test)]
mod tests;
pub mod time;
mod types;
mod unify;

pub use check::{Expect, Program, compile};
pub use cost::Estimate;
pub use demands::{Demands, Pair, demands};
pub use error::Error;
pub use escape::{escape, unescape};
pub use kinds::{Kind, Kinds};
pub use parse::parse;
pub use reads::{Access, Read, Step};
pub use schema::{Field, Form, Schema};
pub use types::Type;
