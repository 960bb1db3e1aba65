//! What is wrong with an expression: a finding whose place is the wrong bytes.
//!
//! The place is empty if something is missing at the expression's end.

use std::ops::Range;

use crdsmith_rules::{Problem, SyntaxError};

/// A reason for which the API server refuses an expression.
pub type Error = SyntaxError;

/// An error with no cure yet.
pub(crate) fn new(problem: Problem, range: Range<usize>, message: impl Into<String>) -> Error {
    Error::new(problem, range, message, "")
}

/// Boxed, to keep the parser's stack frames small.
pub(crate) fn syntax(
    range: Range<usize>,
    message: impl Into<String>,
    help: Option<&str>,
) -> Box<Error> {
    Box::new(new(Problem::CelSyntax, range, message).with_help(help))
}
