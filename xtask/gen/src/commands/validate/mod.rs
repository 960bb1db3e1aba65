//! `validate`: the API server's verdict on CRDs and objects, with no cluster.
//!
//! The documents are judged as if they were applied together: the CRDs first, and then each object
//! against the CRD of its kind. `kinds` finds that CRD, and `old` the object that it replaces.
//! `judge` runs the checks, and `report` keeps the count. What can't be read is reported, and stops
//! nothing.

mod builtin;
mod judge;
mod kinds;
mod old;
mod report;

use std::io::{self, Write};
use std::path::PathBuf;

use crdsmith_convert::crd::crds;
use crdsmith_schema::build::for_kubernetes;

pub use self::judge::{Setting, report};
pub use self::report::Report;
use crate::error::{Error, Outcome};
use crate::io::input;
use crate::io::kubernetes::OldestServer;
use crate::io::report::deny_warnings;
use crate::spelling::counted;

/// The arguments of `validate`.
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// A file or folder of CRDs to check objects against, besides the linked types and the CRDs
    /// among the files
    #[arg(long = "crd", value_name = "PATH")]
    pub crds: Vec<PathBuf>,
    /// A file or folder of the objects as they are stored. An object that is among them is judged
    /// as an update
    #[arg(long, value_name = "PATH")]
    pub old: Vec<PathBuf>,
    /// Fail on an object whose kind has no CRD here, unless it is built into Kubernetes
    #[arg(long)]
    pub deny_unknown_kinds: bool,
    /// Whose verdict to give.
    #[command(flatten)]
    pub oldest: OldestServer,
    /// Fail on a warning too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Files or folders of CRDs and objects, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

/// Prints what is wrong on standard error, and the counts on standard output.
///
/// # Errors
///
/// When the input holds no document, or some of it can't be read. The rest is judged first.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let kubernetes = args.oldest.get()?;
    let mut inputs = input::Reading::default();
    let given = inputs.absorb(input::read_each_crd(&args.crds));
    let old = inputs.absorb(input::read_each(&args.old));
    inputs.found = inputs.absorb(input::read_each(&args.files));
    if inputs.found.is_empty() && inputs.faults.len() <= 1 {
        inputs.whole()?;
        let files = input::list_paths(&args.files);
        return Err(Error(format!("there is nothing to validate in {files}")));
    }

    let setting = Setting {
        given: &given,
        linked: &for_kubernetes(kubernetes, crds),
        old: (!args.old.is_empty()).then_some(&old),
        denies_unknown_kinds: args.deny_unknown_kinds,
        kubernetes,
    };
    let report = report(&setting, inputs);
    for diagnostic in &report.diagnostics {
        diagnostic.print();
    }
    // A reader that has gone away changes nothing about the verdict.
    for note in report.skipped_kinds() {
        let _ = writeln!(io::stderr(), "note: {note}");
    }
    let _ = writeln!(io::stdout(), "{report}");
    if report.unreadable > 0 {
        let inputs = counted(report.unreadable, "input");
        Err(Error(format!("{inputs} could not be read")))
    } else if report.invalid > 0 {
        Ok(Outcome::Findings)
    } else if args.deny_warnings {
        Ok(deny_warnings(&report.diagnostics))
    } else {
        Ok(Outcome::Success)
    }
}
