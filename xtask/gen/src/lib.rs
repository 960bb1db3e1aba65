//! crdsmith's commands: generate, import, validate and compare Kubernetes CRDs.

mod check;
mod cli;
mod compat;
mod crds;
mod docs;
mod folders;
mod import;
mod input;
#[cfg(feature = "cluster")]
mod migrate;
mod output;
mod rbac;
mod report;
mod validate;
mod view;
mod yaml;

pub use cli::main;

/// For crdsmith's own xtask and tests. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::cli::{Command, Error, Outcome, run};
    pub use crate::compat::Change;
    pub use crate::report::{Diagnostic, Label, Level};

    pub mod check {
        pub use crate::check::*;
    }

    pub mod crds {
        pub use crate::crds::*;
    }

    pub mod input {
        pub use crate::input::*;
    }

    pub mod output {
        pub use crate::output::*;
    }

    pub mod rbac {
        pub use crate::rbac::*;
    }

    pub mod validate {
        pub use crate::validate::*;
    }

    pub mod yaml {
        pub use crate::yaml::*;
    }
}
