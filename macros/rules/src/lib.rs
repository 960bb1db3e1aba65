//! The marker table and the rules that crdsmith's macro, const checks and generator share.
//!
//! The tables and the models come first: [`markers`], [`problem`], [`finding`] and [`presence`].
//! The rules are in [`verdict`] and [`names`]. Those are `const fn`s over plain [`facts`], so the
//! compiler can run them. [`pattern`] and [`path`] parse text, which needs a heap, so only the macro
//! and the generator call them.
//!
//! This crate is a part of crdsmith's implementation, and any release may change it.

pub mod case;
pub mod facts;
pub mod finding;
pub mod kubernetes;
pub mod markers;
pub mod message;
pub mod names;
pub mod path;
pub mod pattern;
pub mod presence;
pub mod problem;
pub mod serde_keys;
pub mod text;
pub mod url;
pub mod verdict;

pub use finding::{Finding, SyntaxError};
pub use kubernetes::Kubernetes;
pub use message::{Arg, Failure, Message, Verdict};
pub use problem::{Level, Problem};
