//! What commands read and write.
//!
//! - CRDs come from files, through [`input`] or [`git`], or from the types that are [`linked`] into the
//!   program. [`lenient`] reads files for a command that has a use even for faulty CRDs.
//! - Generated files are written as [`yaml`], by filling [`blanks`] or as other text, and [`output`] puts them in their
//!   [`folders`] in the [`workspace`], which [`cargo`] describes.
//! - The user's own [`rust`] and manifests are changed in a `draft`, which may add a `dependency` on crdsmith.
//! - [`findings`] get a line of YAML or of Rust, and [`report`] is the one printer.
//! - [`markdown`] knows the markup that a description may hold.

pub mod blanks;
pub mod cargo;
#[cfg(feature = "cli")]
pub(crate) mod dependency;
pub mod disk;
#[cfg(feature = "cli")]
pub(crate) mod draft;
pub mod findings;
pub mod folders;
pub mod git;
pub mod input;
pub mod kubernetes;
pub mod lenient;
pub mod linked;
pub mod markdown;
pub mod output;
pub mod report;
pub mod rust;
pub mod workspace;
pub mod yaml;
