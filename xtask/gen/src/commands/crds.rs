//! `gen-crds`: checks the linked types as the server would, and writes their CRDs.
//!
//! An error or a lint in any CRD means that none is written. A warning stops nothing, unless
//! `--deny-warnings` is set.

use std::path::PathBuf;

use crdsmith_convert::crd::Built;

use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::linked::{FOLDER, Rendered, linked, module};
use crate::io::output::{self, File};
use crate::io::report::Warnings;

/// The arguments of `gen-crds`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write to [default: config/crd/bases]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the CRDs, and write no file
    #[arg(long, conflicts_with_all = ["out", "check"])]
    stdout: bool,
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Fail on a warning, and write nothing
    #[arg(long)]
    deny_warnings: bool,
    /// Cut each description to this many bytes, at the end of a sentence; 0 drops them all
    #[arg(long, value_name = "N")]
    max_desc_len: Option<usize>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let generated = linked(args.max_desc_len)?;
    let warnings = Warnings::denied_if(args.deny_warnings);
    if generated.report(warnings) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    if args.stdout {
        let documents = generated.crds.iter().map(|crd| document(&crd.yaml));
        output::print(&documents.collect::<String>())?;
        return Ok(Outcome::Success);
    }
    let folders = Folders::new(args.out.as_deref(), FOLDER);
    let mut files = Vec::new();
    for Rendered { built, yaml } in &generated.crds {
        files.push(File {
            path: folders.of(module(built)).join(file_name(built)),
            text: document(yaml),
        });
    }
    output::sync("gen-crds", &folders.all(), &files, args.check)
}

fn document(yaml: &str) -> String {
    format!("---\n{yaml}")
}

/// The name that controller-gen gives a CRD's file.
fn file_name(built: &Built) -> String {
    let spec = &built.crd.spec;
    format!("{}_{}.yaml", spec.group, spec.names.plural)
}
