//! crdsmith's commands: generate, import, validate and compare Kubernetes CRDs.

mod check;
mod cli;
mod commands;
mod error;
mod io;

pub use cli::main;

/// For crdsmith's own xtask and tests. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::cli::{Command, run};
    pub use crate::commands::compat::Change;
    pub use crate::error::{Error, Outcome};
    pub use crate::io::report::{Diagnostic, Label, Level};

    pub mod check {
        pub use crate::check::*;
    }

    pub mod crds {
        pub use crate::io::linked::*;
    }

    pub mod input {
        pub use crate::io::input::*;
    }

    pub mod output {
        pub use crate::io::output::*;
    }

    pub mod rbac {
        pub use crate::commands::rbac::*;
    }

    pub mod validate {
        pub use crate::commands::validate::*;
    }

    pub mod yaml {
        pub use crate::io::yaml::*;
    }
}
