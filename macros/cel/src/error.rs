//! What is wrong with an expression.

use std::fmt;
use std::ops::Range;

use crdsmith_rules::Problem;

/// A reason for which the API server refuses an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The sort of mistake.
    pub problem: Problem,
    /// The bytes of the expression that are wrong. Empty if something is missing at its end.
    pub range: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
}

impl Error {
    pub(crate) fn new(problem: Problem, range: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            problem,
            range,
            message: message.into(),
            help: None,
        }
    }

    /// Boxed, to keep the parser's stack frames small.
    pub(crate) fn syntax(
        range: Range<usize>,
        message: impl Into<String>,
        help: Option<&str>,
    ) -> Box<Self> {
        Box::new(Self::new(Problem::CelSyntax, range, message).with_help(help))
    }

    pub(crate) fn with_help(self, help: Option<impl Into<String>>) -> Self {
        Self {
            help: help.map(Into::into),
            ..self
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help
            .iter()
            .try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}
