//! From a tree to a verdict: whether the server compiles the expression.
//!
//! The `checker` gives each node a type, inferring with `unify`. Then `literals` and `constants`
//! make the server's later checks. `program` does all that against a schema, and `demands` without
//! one, for the paths that `reads` finds. `condition` does it for a webhook's match condition.
//! `releases` finds what an older server lacks, and `hint` has the words of most errors.

mod checker;
mod collections;
pub(crate) mod condition;
mod constants;
pub(crate) mod demands;
mod hint;
pub(crate) mod kinds;
mod literals;
pub(crate) mod options;
pub(crate) mod program;
pub(crate) mod reads;
pub(crate) mod releases;
mod unify;
