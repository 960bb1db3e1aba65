//! The CEL in a schema's `x-kubernetes-validations`: whether the server takes it, and what it says
//! of a value.
//!
//! `crdsmith-cel` knows the language, and this folder joins it to OpenAPI. `types` gives it a
//! schema and `data` a value. `rules` compiles a version's rules and holds them to the `budget`,
//! and `run` evaluates them, with the words of `failure`.

mod budget;
mod data;
mod failure;
mod rules;
mod run;

pub(crate) use self::data::{parsed_format, typed};
pub(super) use self::rules::check;
pub(crate) use self::run::{HOST, Moment, Run, compile_rules, run, run_update};
