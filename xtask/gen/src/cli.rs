//! Arguments and exit codes.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::report::Diagnostic;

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

#[derive(Debug, Parser)]
#[command(
    name = "crdsmith",
    version,
    about = "Generates, checks and compares Kubernetes CRDs"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

/// The commands. Another command line takes them in with `#[command(flatten)]`.
#[derive(Debug, Subcommand)]
pub enum Command {
    /// Give the API server's verdict on CRDs and objects, with no cluster
    Validate(crate::validate::Args),
    /// Print Rust types that generate the given CRDs
    Import(crate::import::Args),
    /// Find the changes to CRDs that would break their users
    CheckCompat(crate::compat::Args),
    /// Write a Markdown reference for each kind, and JSON Schemas for editors
    GenDocs(crate::docs::Args),
    /// Check the linked types and write their CRDs
    GenCrds(crate::crds::Args),
    /// Write the roles that the linked `rbac` markers ask for
    GenRbac(crate::rbac::Args),
    /// Rewrite a kind's objects in its storage version, so that older versions can be removed
    #[cfg(feature = "cluster")]
    MigrateStorage(crate::migrate::Args),
}

/// Runs the command that the process's arguments name. This is the whole of a user's xtask.
///
/// The exit code is 0 for success, 1 for findings, and 2 for bad usage or unreadable input.
#[must_use]
pub fn main() -> ExitCode {
    run(&Cli::parse().command)
}

/// Runs one command, and prints its error if it has one.
#[must_use]
pub fn run(command: &Command) -> ExitCode {
    let result: Result<Outcome, Error> = match command {
        Command::Validate(args) => crate::validate::run(args),
        Command::Import(args) => crate::import::run(args),
        Command::CheckCompat(args) => crate::compat::run(args),
        Command::GenDocs(args) => crate::docs::run(args),
        Command::GenCrds(args) => crate::crds::run(args),
        Command::GenRbac(args) => crate::rbac::run(args),
        #[cfg(feature = "cluster")]
        Command::MigrateStorage(args) => crate::migrate::run(args),
    };
    match result {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(Error(message)) => {
            Diagnostic::error(message).print();
            ExitCode::from(2)
        }
    }
}
