//! The ways in which an evaluation ends without a value.

const NO_OVERLOAD: &str = "no such overload";

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuntimeError {
    /// It fails on the server too.
    Failed(String),
    /// It costs more than the server allows.
    OverBudget,
    /// It needs something that we lack, so the server's result is unknown.
    Unsupported(String),
    /// It takes more work than we allow ourselves, so the server's result is unknown.
    TooMuchWork,
}

impl RuntimeError {
    /// Whether it ends the evaluation. `&&`, `||` and the macros can absorb the others.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::OverBudget | Self::TooMuchWork)
    }

    pub(super) fn is_no_overload(&self) -> bool {
        matches!(self, Self::Failed(reason) if reason == NO_OVERLOAD)
    }
}

pub(super) type Outcome<T> = Result<T, RuntimeError>;

pub(super) fn failure(reason: impl Into<String>) -> RuntimeError {
    RuntimeError::Failed(reason.into())
}

/// The error for values whose types an operation does not take.
pub(super) fn no_overload() -> RuntimeError {
    failure(NO_OVERLOAD)
}

/// The error for data that the schema gives no type, or another than it has.
pub(super) fn invalid_data() -> RuntimeError {
    failure("invalid data for its schema's type")
}
