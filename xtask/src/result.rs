//! How the project's own commands fail.

/// An error is printed as it is, and gives the exit code 2.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
