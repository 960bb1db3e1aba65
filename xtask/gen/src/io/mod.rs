//! What commands read and write.
//!
//! - CRDs come from files, through [`input`], or from the types that are [`linked`] into the
//!   program. [`lenient`] reads files for a command that has a use even for faulty CRDs.
//! - Generated files are written as [`yaml`] or other text, and [`output`] puts them in their
//!   [`folders`] in the [`workspace`].
//! - [`findings`] get a line of YAML or of Rust, and [`report`] is the one printer.
//! - [`markdown`] knows the markup that a description may hold.

mod disk;
pub mod findings;
pub mod folders;
pub mod input;
pub mod lenient;
pub mod linked;
pub mod markdown;
pub mod output;
pub mod report;
pub mod workspace;
pub mod yaml;
