//! What the xtask and the benchmarks share.

pub mod launch;
pub mod result;
pub mod workspace;
