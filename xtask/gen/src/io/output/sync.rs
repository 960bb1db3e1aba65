//! Carries out a plan, or reports it, and tells the user either way.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::apply::apply;
use super::file::{File, with_lf};
use super::plan::{Change, backup, plan};
use super::stdout::print;
use crate::error::{Error, Outcome};
use crate::io::report::Diagnostic;

/// After this long, a diff is made coarser instead of minimal.
const DIFF_TIMEOUT: Duration = Duration::from_secs(5);

/// Makes the disk hold `files`, or with `check` reports how it differs from them.
///
/// Each file gets a header that names `command`, such as `gen-crds`. A file with that header that
/// is not among `files`, directly in one of `folders` or beside one of `files`, is left over and is
/// removed. A file without it that is in the way is kept as `NAME.orig`, with a warning.
///
/// # Errors
///
/// When a file can't be read or written. Nothing has changed then.
pub fn sync(
    command: &str,
    folders: &[PathBuf],
    files: &[File],
    check: bool,
) -> Result<Outcome, Error> {
    let changes = plan(command, folders, files)?;
    if changes.is_empty() {
        return Ok(Outcome::Success);
    }
    if check {
        for change in &changes {
            report(command, change)?;
        }
        return Ok(Outcome::Findings);
    }
    write(command, changes)?;
    Ok(Outcome::Success)
}

fn write(command: &str, changes: Vec<Change>) -> Result<(), Error> {
    let mut with_backups = Vec::new();
    let mut warnings = Vec::new();
    for change in changes {
        if let Some(backup) = backup(command, &change)? {
            warnings.push(Diagnostic::warning(format!(
                "replaced {}, which `{command}` did not write; the old file is now {}",
                change.path.display(),
                backup.path.display()
            )));
            with_backups.push(backup);
        }
        with_backups.push(change);
    }
    apply(&with_backups)?;

    for change in &with_backups {
        let verb = match change.new {
            Some(_) => "wrote",
            None => "removed",
        };
        // The files are in place, so a closed standard error is no reason to fail.
        let _ = writeln!(io::stderr(), "{verb} {}", change.path.display());
    }
    for warning in warnings {
        warning.print();
    }
    Ok(())
}

/// Prints the error for a change that `--check` found to be needed.
fn report(command: &str, change: &Change) -> Result<(), Error> {
    let state = match (&change.old, &change.new) {
        (None, _) => "is missing",
        (_, None) => "is left over: nothing generates it any more",
        (Some(old), Some(new)) => {
            print(&diff(&change.path, &with_lf(old), &with_lf(new)))?;
            "is stale"
        }
    };
    Diagnostic::error(format!("{} {state}", change.path.display()))
        .help(format!("run `{command}` without `--check`"))
        .print();
    Ok(())
}

fn diff(path: &Path, old: &str, new: &str) -> String {
    let name = path.display().to_string();
    similar::TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(old, new)
        .unified_diff()
        .header(&name, &format!("{name} (generated)"))
        .to_string()
}
