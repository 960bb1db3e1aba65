//! The project's own commands, beside those that any user's xtask has.

mod bench;
mod demo;
mod known;
mod package;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use crdsmith_gen::__private::{self as generator, Diagnostic, Outcome};
// Linking an example is what makes its kinds and roles known.
use backup_operator as _;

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
    /// Packs the published crates into target/package, and builds each from its package
    Package(package::Args),
    /// Measures speed beside the peers, and fails if a target is missed
    Bench(bench::Args),
    /// Runs the RBAC operator on a local control plane, and shows the bindings that the samples give
    Demo(demo::Args),
    #[command(hide = true)]
    RbacOperator(Box<rbac_operator::Args>),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Generator(command) => return generator::run(&command),
        Command::GenKnown(args) => known::run(&args),
        Command::Test => test::run(),
        Command::Package(args) => package::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Demo(args) => demo::run(&args),
        Command::RbacOperator(args) => demo::operate(*args),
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
