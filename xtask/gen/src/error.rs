//! How a command ends: with an [`Outcome`] if it did its work, or else with an [`Error`].

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit code 0.
    Success,
    /// Exit code 1. The command has printed them.
    Findings,
}

/// Bad usage or unreadable input: exit code 2. The text names the cause and the place.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);
