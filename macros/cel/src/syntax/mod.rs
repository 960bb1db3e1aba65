//! From text to a tree.
//!
//! `lex` splits the text into tokens. `parse` takes them from a `cursor` by the grammar and adds
//! nodes to a `tree`, and `macros` expands each macro as soon as it is read. The first error is
//! the only one.

pub mod ast;
mod cursor;
mod error;
mod lex;
pub(crate) mod macros;
pub(crate) mod parse;
mod quoted;
mod tree;
