//! The server's estimate of what an expression can cost.
//!
//! The `estimator` adds up the tree, and multiplies each loop by its most rounds. What `calls` cost
//! depends on the `size` of their arguments, which it looks up in the schema by `paths`. The
//! server's oddities are kept, since they decide its verdict.

mod calls;
mod estimator;
mod paths;
pub mod size;

pub use self::calls::LIBRARY_EQUALITY;
pub use self::estimator::Estimate;
