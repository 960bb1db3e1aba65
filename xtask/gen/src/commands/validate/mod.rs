//! `validate`: the API server's verdict on CRDs and objects, with no cluster.
//!
//! The documents are judged as if they were applied together: the CRDs first, and then each object
//! against the CRD of its kind. `kinds` finds that CRD, `judge` runs the checks, and `report`
//! keeps the count.

mod judge;
mod kinds;
mod report;

use std::io::{self, Write};
use std::path::PathBuf;

pub use self::judge::report;
pub use self::report::Report;
use crate::error::{Error, Outcome};
use crate::io::input;
use crate::io::report::deny_warnings;

/// The arguments of `validate`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file or folder of CRDs to check objects against, besides the linked types and the CRDs
    /// among the files
    #[arg(long = "crd", value_name = "PATH")]
    pub crds: Vec<PathBuf>,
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
/// When the input can't be read, or holds no document.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let given = if args.crds.is_empty() {
        Vec::new()
    } else {
        input::read_crds(&args.crds)?
    };
    let documents = input::read(&args.files)?;
    if documents.is_empty() {
        let files = input::list_paths(&args.files);
        return Err(Error(format!("there is nothing to validate in {files}")));
    }

    let report = report(documents, &given, &crdsmith_convert::crd::crds())?;
    for diagnostic in &report.diagnostics {
        diagnostic.print();
    }
    // A reader that has gone away changes nothing about the verdict.
    let _ = writeln!(io::stdout(), "{report}");
    if report.invalid > 0 {
        Ok(Outcome::Findings)
    } else if args.deny_warnings {
        Ok(deny_warnings(&report.diagnostics))
    } else {
        Ok(Outcome::Success)
    }
}
