//! What each marker does to a schema.
//!
//! A field's markers are applied after its type's, and add to them. `apply` picks what to do for
//! each marker. Most are *plain*: they only set a keyword, their row in the marker table says which
//! and how, and a new one needs no code here. Each step notes in the trace what it wrote.

mod application;
mod apply;
mod bounds;
mod plain;
mod rules;
mod verbatim;

pub use self::apply::apply;
pub use self::rules::{forbid_loss, forbid_removal};
