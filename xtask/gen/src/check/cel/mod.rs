//! The CEL in a schema's `x-kubernetes-validations`: whether the server takes it, and what it says of a value.

mod budget;
mod eval;
mod rules;
mod run;
mod types;

pub(super) use self::rules::check;
pub(super) use self::run::{Moment, run};
