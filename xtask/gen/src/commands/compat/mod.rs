//! `check-compat`: the changes between two revisions of some CRDs that would break their users.
//!
//! [`revisions`] reads both sides, from files, from git or from the linked types. [`crd`] compares
//! two CRDs: their names, each version's [`scale`] and [`schema`], and the [`clashes`] between
//! versions that no webhook converts. [`report`] gathers the findings and applies each [`waiver`],
//! and people read them in [`groups`].

mod change;
mod clashes;
mod crd;
mod groups;
mod report;
mod revisions;
mod scale;
mod schema;
mod waiver;

use std::path::{Path, PathBuf};

pub use self::change::Change;
use self::report::Report;
use self::waiver::Waiver;
use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::kubernetes::OldestServer;
use crate::io::report::Diagnostic;
use crate::io::{linked, output};

/// The arguments of `check-compat`.
#[derive(Debug, clap::Args)]
#[command(override_usage = "check-compat [OPTIONS] OLD NEW\n       \
                      check-compat [OPTIONS] --against GIT-REF [PATH]")]
pub struct Args {
    /// The CRDs as they were and as they are: each a file, a folder or `-`
    #[arg(value_name = "PATH", num_args = 0..=2)]
    paths: Vec<PathBuf>,
    /// Compare the generated CRDs, or those in PATH, with the files at this git revision
    #[arg(long, value_name = "GIT-REF")]
    against: Option<String>,
    /// Waive a finding: everywhere, or as NAME=PLACE for one field, version or CRD
    #[arg(long, visible_alias = "waive", value_name = "NAME[=PLACE]")]
    allow: Vec<Waiver>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    oldest: OldestServer,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Prints the findings on standard output.
///
/// # Errors
///
/// When either side can't be read.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let stdin = Path::new("-");
    let old;
    let new;
    match (&args.against, args.paths.as_slice()) {
        (None, [old_path, new_path]) if old_path != stdin || new_path != stdin => {
            old = revisions::in_files(old_path)?;
            new = revisions::in_files(new_path)?;
        }
        (Some(git_ref), [path]) if path != stdin => {
            old = revisions::in_git(git_ref, &args.paths)?;
            new = revisions::in_files(path)?;
        }
        (Some(git_ref), []) => {
            let folders = Folders::new(None, linked::CRD_FOLDER).all();
            let Some(generated) = revisions::generated(&folders, &args.oldest)? else {
                return Ok(Outcome::Findings);
            };
            old = revisions::in_git(git_ref, &folders)?;
            new = generated;
        }
        _ => {
            let usage =
                "give OLD and NEW, at most one of them `-`, or else `--against GIT-REF [PATH]`";
            return Err(Error(usage.to_owned()));
        }
    }

    let mut report = Report::of(&old, &new);
    for waiver in &args.allow {
        if report.waive(waiver) == 0 {
            Diagnostic::warning(format!("`--allow {waiver}` waives nothing")).print();
        }
    }
    let text = match args.format {
        Format::Text => report.text(),
        Format::Json => report.json(),
    };
    output::print(&text)?;
    if report.is_breaking() {
        Ok(Outcome::Findings)
    } else {
        Ok(Outcome::Success)
    }
}
