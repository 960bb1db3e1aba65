//! Rust that commands write: a [`marker`], the [`attribute`] that holds it, and a [`literal`] in it.
//! `source` edits a file of the user's in place.

pub mod attribute;
pub mod literal;
pub mod marker;
#[cfg(feature = "cli")]
pub(crate) mod source;
