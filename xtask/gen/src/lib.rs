//! crdsmith's commands: generate, import, validate and compare Kubernetes CRDs.
//!
//! The crate is one function, [`main`], which is the whole of a small program in your workspace.
//! That program links the crate with your `#[custom_resource]` types, and so finds them all with no
//! list to keep.
//!
//! ```toml
//! # xtask/Cargo.toml
//! [dependencies]
//! crdsmith-gen = { version = "0.1", default-features = false }
//! my-api = { path = "../my-api" }
//!
//! # .cargo/config.toml
//! [alias]
//! xtask = "run --quiet --package xtask --"
//! ```
//!
//! ```no_run
//! // xtask/src/main.rs
//! # use std as my_api;
//! use my_api as _;
//!
//! fn main() -> std::process::ExitCode {
//!     crdsmith_gen::main()
//! }
//! ```
//!
//! # Commands
//!
//! | `cargo xtask ..` | what it does |
//! | --- | --- |
//! | `gen-crds` | checks the linked types as the API server would, and writes their CRDs |
//! | `gen-rbac` | writes the roles that the linked `rbac` markers ask for |
//! | `gen-webhooks` | checks the linked admission hooks, and writes their configurations |
//! | `gen-deploy` | writes what installs the operator: a kustomization, one YAML file or a Helm chart |
//! | `gen-docs` | writes a Markdown reference for each kind, and JSON Schemas for editors |
//! | `gen` | does all five |
//! | `cluster`, `run` | starts a local control plane with the CRDs, or with the operator running |
//! | `validate` | gives the API server's verdict on CRDs and objects, with no cluster |
//! | `check-compat` | finds the changes to CRDs that would break their users |
//! | `import` | prints Rust types that generate the given CRDs |
//! | `migrate-storage` | rewrites a kind's objects in its storage version |
//!
//! Each has `--help`. The exit code is 0 for success, 1 for findings, and 2 for bad usage or
//! unreadable input. With `--check`, the `gen-` commands write nothing and fail if a file is stale,
//! which suits CI.
//!
//! # Features
//!
//! | feature | what it adds |
//! | --- | --- |
//! | `cluster` (default) | `migrate-storage`, and the Kubernetes client that it needs, which is slow to build |
//! | `cli` | the `crdsmith` binary, which has no types linked in, and `new`, `add` and `port` |
//! | `envtest` | `cluster` and `run`. Without it, they build the xtask again with it |
//!
//! The library picks no Kubernetes version. Your types' crate does, with a feature of `k8s-openapi`
//! such as `latest`.

mod all;
mod check;
mod cli;
mod commands;
mod deploy;
mod error;
mod io;
mod spelling;

pub use cli::main;

/// For crdsmith's own xtask and tests. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::cli::{Command, run};
    pub use crate::commands::compat::Change;
    #[cfg(feature = "envtest")]
    pub use crate::commands::local::hold;
    pub use crate::error::{Error, Outcome};
    pub use crate::io::report::{Diagnostic, Label, Level};

    pub mod cargo {
        pub use crate::io::cargo::cargo;
    }

    pub mod check {
        pub use crate::check::*;
    }

    pub mod crds {
        pub use crate::io::linked::*;
        pub use crate::io::report::Warnings;
    }

    pub mod input {
        pub use crate::io::input::*;
    }

    pub mod output {
        pub use crate::io::output::*;
    }

    pub mod rbac {
        pub use crate::io::linked::roles;
    }

    pub mod validate {
        pub use crate::commands::validate::*;
    }

    pub mod yaml {
        pub use crate::io::yaml::*;
    }
}
