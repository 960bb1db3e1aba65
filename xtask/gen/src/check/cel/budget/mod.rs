//! The server's limits on the estimated cost of rules, and the bounds that would meet them.
//!
//! `limits` judges each `expression` and their total. For one that costs too much, `advice` tries
//! ever tighter bounds on the `sites` that its estimate depends on.

mod advice;
mod expression;
mod limits;
mod sites;

pub(super) use self::expression::{Expression, Role};
pub(super) use self::limits::check;
