//! The project's own commands, beside those that any user's xtask has.

mod known;
mod test;
mod workspace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use crdsmith_gen::__private::{self as generator, Diagnostic, Outcome};
// Linking the examples is what makes their kinds and roles known.
use {backup_operator as _, rbac_operator as _};

/// What a command of ours fails with: exit code 2.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, tests and tries crdsmith")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    Generator(generator::Command),
    /// Regenerates what crdsmith knows of Kubernetes' own types
    GenKnown(known::Args),
    /// Runs every check: formatting, lints, docs, generated files and tests
    Test,
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Generator(command) => return generator::run(&command),
        Command::GenKnown(args) => known::run(&args),
        Command::Test => test::run(),
    };
    match result {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(error) => {
            Diagnostic::error(error.to_string()).print();
            ExitCode::from(2)
        }
    }
}
