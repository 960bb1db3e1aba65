//! The command line: it parses the arguments, runs one command, and makes an exit code of its end.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::all;
use crate::commands::{
    compat, crds, deploy, docs, import, local, migrate, rbac, validate, webhooks,
};
#[cfg(feature = "cli")]
use crate::commands::{port, scaffold};
use crate::error::{Error, Outcome};
use crate::io::kubernetes::OldestServer;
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
    /// Make a workspace with a kind, an operator and an xtask
    #[cfg(feature = "cli")]
    New(scaffold::NewArgs),
    /// Add a kind, a version or admission hooks to such a workspace
    #[cfg(feature = "cli")]
    #[command(subcommand)]
    Add(scaffold::Addition),
    /// Move an API from kube-derive to crdsmith, with the same CRDs and the same JSON
    #[cfg(feature = "cli")]
    Port(port::Args),
    /// Give the API server's verdict on CRDs and objects, with no cluster
    Validate(validate::Args),
    /// Print Rust types that generate the given CRDs
    Import(import::Args),
    /// Find the changes to CRDs that would break their users
    CheckCompat(compat::Args),
    /// Write a Markdown reference for each kind, and JSON Schemas for editors
    GenDocs(docs::Args),
    /// Check the linked types and write their CRDs
    GenCrds(crds::Args),
    /// Write the roles that the linked `rbac` markers ask for
    GenRbac(rbac::Args),
    /// Check the linked admission hooks and write their webhook configurations
    GenWebhooks(webhooks::Args),
    /// Write what installs the linked operator: a kustomization, one YAML file or a Helm chart
    GenDeploy(deploy::Args),
    /// Run every generator
    Gen(all::Args),
    /// Start a control plane on this machine with the linked CRDs, until Ctrl-C
    Cluster(OldestServer),
    /// Start one, install the linked operator, and run it there under its own role
    Run(local::RunArgs),
    /// Rewrite a kind's objects in its storage version, so that older versions can be removed
    MigrateStorage(migrate::Args),
}

/// Runs the command that the process's arguments name. This is the whole of a user's xtask.
///
/// The exit code is 0 for success, 1 for findings, and 2 for bad usage or unreadable input.
///
/// # Examples
///
/// Given the arguments `gen-crds --stdout`, this program prints the CRD `backups.ops.example.com`.
///
/// ```standalone_crate
/// use crdsmith::custom_resource;
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
///
/// // Types usually have a crate of their own, which `use my_api as _;` links in.
/// #[custom_resource(root, group = "ops.example.com", version = "v1")]
/// pub struct Backup {
///     pub metadata: ObjectMeta,
///     pub schedule: String,
/// }
///
/// fn main() -> std::process::ExitCode {
/// #   // A doctest gets no arguments, so it runs itself again with some.
/// #   if std::env::args().len() == 1 {
/// #       let mut xtask = std::process::Command::new(std::env::current_exe().unwrap());
/// #       let output = xtask.args(["gen-crds", "--stdout"]).output().unwrap();
/// #       assert!(output.status.success());
/// #       let yaml = String::from_utf8(output.stdout).unwrap();
/// #       assert!(yaml.contains("name: backups.ops.example.com"));
/// #       return std::process::ExitCode::SUCCESS;
/// #   }
///     crdsmith_gen::main()
/// }
/// ```
#[must_use]
pub fn main() -> ExitCode {
    run(&Cli::parse().command)
}

/// Runs one command, and prints its error if it has one.
#[must_use]
pub fn run(command: &Command) -> ExitCode {
    crdsmith_schema::value::lend_matcher(crdsmith_patterns::is_match);
    let result = match command {
        #[cfg(feature = "cli")]
        Command::New(args) => scaffold::new(args),
        #[cfg(feature = "cli")]
        Command::Add(addition) => scaffold::add(addition),
        #[cfg(feature = "cli")]
        Command::Port(args) => port::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Import(args) => import::run(args),
        Command::CheckCompat(args) => compat::run(args),
        Command::GenDocs(args) => docs::run(args),
        Command::GenCrds(args) => crds::run(args),
        Command::GenRbac(args) => rbac::run(args),
        Command::GenWebhooks(args) => webhooks::run(args),
        Command::GenDeploy(args) => deploy::run(args),
        Command::Gen(args) => all::run(args),
        Command::Cluster(oldest) => local::cluster(oldest),
        Command::Run(args) => local::run(args),
        Command::MigrateStorage(args) => migrate::run(args),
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
