//! The CRDs of the types that are linked into this program, checked, with each finding on its line
//! of Rust.
//!
//! Each root registers itself when its crate is linked, so an xtask needs no list of them.

mod generate;
mod size;

pub(crate) use self::generate::FOLDER;
pub use self::generate::{Generated, Rendered, Warnings, generate, linked, module};
