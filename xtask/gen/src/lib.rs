//! crdsmith's commands: generate, import, validate and compare Kubernetes CRDs.

mod cli;
mod report;

pub use cli::main;

/// For crdsmith's own xtask and tests. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::cli::{Command, Error, Outcome, run};
    pub use crate::report::{Diagnostic, Label, Level};
}
