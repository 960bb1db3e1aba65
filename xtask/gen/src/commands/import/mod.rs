//! `import`: Rust types whose `gen-crds` gives back the CRDs that they were made from.
//!
//! [`examine`] refuses what the server would, and notes the slips to allow, [`hidden`] ones too.
//! [`build`] turns each schema into the nameless items of the [`model`], one for each distinct
//! shape. A node's markers are the difference between its [`keywords`] and those that its Rust type
//! gives. [`sharing`] copies the items that no one name would fit, and [`formatless`] spares numbers
//! a marker each. [`names`] names the items, and [`emit`] writes them, laid out as rustfmt would.

mod build;
mod doc;
mod emit;
mod examine;
mod externs;
mod formatless;
mod groups;
mod hidden;
mod items;
mod keywords;
mod kubernetes;
mod layout;
mod lints;
mod model;
mod names;
mod root;
mod sharing;
mod site;
mod variants;
mod words;

use std::path::PathBuf;

use crate::error::{Error, Outcome};
use crate::io::kubernetes::OldestServer;
use crate::io::report::Diagnostic;
use crate::io::{input, output};

/// The arguments of `import`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Use k8s-openapi's types where the shape matches: shorter, but no longer the same CRD to the letter
    #[arg(long)]
    reuse_k8s_types: bool,
    #[command(flatten)]
    oldest: OldestServer,
    /// Files or folders of CRDs, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// Prints a `lib.rs`, or else why the API server would refuse one of the CRDs.
///
/// # Errors
///
/// When the input can't be read, or holds no CRD.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let oldest = args.oldest.get()?;
    let crds = input::read_crds(&args.files)?;
    match examine::all(&crds, oldest) {
        Ok(sources) => {
            let mut groups = groups::build(&sources, args.reuse_k8s_types);
            let newtypes = formatless::extract(&mut groups);
            output::print(&emit::library(&groups, &newtypes))?;
            Ok(Outcome::Success)
        }
        Err(errors) => {
            for error in errors {
                error.print();
            }
            let summary = "nothing was imported, as the API server would refuse this input";
            Diagnostic::error(summary).print();
            Ok(Outcome::Findings)
        }
    }
}
