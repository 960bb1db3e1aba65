//! What the xtask and the benchmarks share.

pub mod launch;
pub mod workspace;

/// What a command of ours fails with: exit code 2.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
