//! `check-compat`: the changes between two revisions of some CRDs that would break their users.

mod change;
mod combinators;
mod crd;
mod git;
mod patterns;
mod render;
mod rules;
mod schema;
mod values;
mod waiver;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crdsmith_convert::crd::Built;
use crdsmith_schema::registry::CRDSMITH_ROOTS;
use serde_json::Value;

pub use self::change::Change;
use self::change::{Finding, Severity};
use self::waiver::Waiver;
use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::input::{self, Crd, Document};
use crate::io::linked;
use crate::io::output;
use crate::io::report::{Diagnostic, Label};
use crate::io::view;
use crate::io::wary;

/// The arguments of `check-compat`.
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "check-compat [OPTIONS] OLD NEW\n       check-compat [OPTIONS] --against GIT-REF [PATH]"
)]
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
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// A CRD on one side of the comparison.
struct Revision {
    json: Value,
    /// Its source, unless it comes from linked types.
    document: Option<Document>,
}

/// By name.
type Revisions = BTreeMap<String, Revision>;

fn revisions(crds: Vec<Crd>) -> Revisions {
    let revision = |crd: Crd| {
        (
            crd.name(),
            Revision {
                json: view::to_json(&crd.definition),
                document: Some(crd.document),
            },
        )
    };
    crds.into_iter().map(revision).collect()
}

/// A finding, ready to show.
struct Entry {
    crd: String,
    finding: Finding,
    label: Option<Label>,
    waived: bool,
}

impl Entry {
    fn is(&self, severity: Severity) -> bool {
        !self.waived && self.finding.change.severity() == severity
    }
}

/// Prints the findings on standard output.
///
/// # Errors
///
/// When either side can't be read.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let read = |path: &PathBuf| wary::read_warily(std::slice::from_ref(path)).map(revisions);
    let stdin = Path::new("-");
    let (old, new) = match (&args.against, args.paths.as_slice()) {
        (None, [old, new]) if old != stdin || new != stdin => (read(old)?, read(new)?),
        (Some(revision), [path]) if path != stdin => (
            at_revision(revision, std::slice::from_ref(path))?,
            read(path)?,
        ),
        (Some(revision), []) => {
            let folders = Folders::new(None, linked::FOLDER).all();
            let Some(new) = generated(&folders)? else {
                return Ok(Outcome::Findings);
            };
            (at_revision(revision, &folders)?, new)
        }
        _ => {
            return Err(Error(
                "give OLD and NEW, at most one of them `-`, or else `--against GIT-REF [PATH]`"
                    .to_owned(),
            ));
        }
    };
    let mut entries = compare(&old, &new);
    for waiver in &args.allow {
        let mut covered = entries
            .iter_mut()
            .filter(|entry| waiver.covers(&entry.crd, &entry.finding))
            .peekable();
        if covered.peek().is_none() {
            Diagnostic::warning(format!("`--allow {waiver}` waives nothing")).print();
        }
        covered.for_each(|entry| entry.waived = true);
    }
    output::print(&match args.format {
        Format::Text => render::text(&entries, old.len()),
        Format::Json => render::json(&entries),
    })?;
    Ok(
        if entries.iter().any(|entry| entry.is(Severity::Breaking)) {
            Outcome::Findings
        } else {
            Outcome::Success
        },
    )
}

/// The CRDs of the linked types, or `None` if they have errors. With no linked types, those that were last written.
fn generated(folders: &[PathBuf]) -> Result<Option<Revisions>, Error> {
    if CRDSMITH_ROOTS.is_empty() {
        return input::read_crds(folders).map(revisions).map(Some);
    }
    let generated = linked::linked(None)?;
    let revision = |(built, _): &(Built, String)| {
        (
            built.crd.metadata.name.clone().unwrap_or_default(),
            Revision {
                json: view::to_json(&built.crd),
                document: None,
            },
        )
    };
    Ok((generated.report() == Outcome::Success)
        .then(|| generated.crds.iter().map(revision).collect()))
}

fn at_revision(revision: &str, paths: &[PathBuf]) -> Result<Revisions, Error> {
    let documents = paths
        .iter()
        .map(|path| git::read(revision, path))
        .collect::<Result<Vec<_>, _>>()?;
    let crds = input::crds(documents.into_iter().flatten().collect())?;
    if crds.is_empty() {
        let paths: Vec<_> = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        let warning = Diagnostic::warning(format!(
            "`{revision}` has no CRD in {}, so all are new",
            paths.join(", ")
        ));
        warning
            .help("commit what `gen-crds` writes, for later changes to be compared with")
            .print();
    }
    Ok(revisions(crds))
}

fn compare(old: &Revisions, new: &Revisions) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (name, before) in old {
        let after = new.get(name);
        let findings = after.map_or_else(
            || vec![removed(before, old, new)],
            |after| crd::compare(&before.json, &after.json),
        );
        for finding in findings {
            let label = after
                .unwrap_or(before)
                .document
                .as_ref()
                .map(|document| document.label(&finding.pointer));
            entries.push(Entry {
                crd: name.clone(),
                finding,
                label,
                waived: false,
            });
        }
    }
    entries
}

fn removed(gone: &Revision, old: &Revisions, new: &Revisions) -> Finding {
    let kind = |revision: &Revision| revision.json["spec"]["names"]["kind"].clone();
    let successor = new
        .iter()
        .find(|(name, other)| !old.contains_key(*name) && kind(other) == kind(gone));
    let note =
        successor.map(|(name, _)| format!("; {name} is another CRD, which won't have its objects"));
    Finding {
        change: Change::CrdRemoved,
        version: String::new(),
        path: String::new(),
        pointer: "/metadata/name".to_owned(),
        message: format!("the CRD is removed{}", note.unwrap_or_default()),
    }
}
