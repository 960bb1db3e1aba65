//! Arguments and exit codes.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Outcome};
use crate::io::report::Diagnostic;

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
    Validate(crate::commands::validate::Args),
    /// Print Rust types that generate the given CRDs
    Import(crate::commands::import::Args),
    /// Find the changes to CRDs that would break their users
    CheckCompat(crate::commands::compat::Args),
    /// Write a Markdown reference for each kind, and JSON Schemas for editors
    GenDocs(crate::commands::docs::Args),
    /// Check the linked types and write their CRDs
    GenCrds(crate::commands::crds::Args),
    /// Write the roles that the linked `rbac` markers ask for
    GenRbac(crate::commands::rbac::Args),
    /// Rewrite a kind's objects in its storage version, so that older versions can be removed
    #[cfg(feature = "cluster")]
    MigrateStorage(crate::commands::migrate::Args),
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
        Command::Validate(args) => crate::commands::validate::run(args),
        Command::Import(args) => crate::commands::import::run(args),
        Command::CheckCompat(args) => crate::commands::compat::run(args),
        Command::GenDocs(args) => crate::commands::docs::run(args),
        Command::GenCrds(args) => crate::commands::crds::run(args),
        Command::GenRbac(args) => crate::commands::rbac::run(args),
        #[cfg(feature = "cluster")]
        Command::MigrateStorage(args) => crate::commands::migrate::run(args),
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
