//! Carries out a plan, or reports it, and tells the user either way.

use std::time::Duration;

use super::apply::apply;
use super::batch::Batch;
use super::file::with_lf;
use super::plan::{Change, backup, plan};
use super::stdout::print;
use crate::error::{Error, Outcome};
use crate::io::report::Diagnostic;

/// After this long, a diff is made coarser instead of minimal.
const DIFF_TIMEOUT: Duration = Duration::from_secs(5);

/// Makes the disk hold the files of `batches`, or with `check` reports how it differs from them.
///
/// Each file gets a header that names its command. What that command has left over is removed.
///
/// # Errors
///
/// When a file can't be read or written. Nothing has changed then.
pub fn sync(batches: &[Batch], check: bool) -> Result<Outcome, Error> {
    let mut changes = Vec::new();
    for batch in batches {
        changes.extend(plan(batch)?.into_iter().map(|change| (batch, change)));
    }
    if changes.is_empty() {
        return Ok(Outcome::Success);
    }
    if check {
        for (batch, change) in &changes {
            report(&batch.command, change)?;
        }
        return Ok(Outcome::Findings);
    }
    write(changes)?;
    Ok(Outcome::Success)
}

fn write(changes: Vec<(&Batch, Change)>) -> Result<(), Error> {
    let mut with_backups = Vec::new();
    let mut warnings = Vec::new();
    for (batch, change) in changes {
        if let Some(backup) = backup(batch, &change)? {
            warnings.push(Diagnostic::warning(format!(
                "replaced {}, which `{}` did not write; the old file is now {}",
                change.path.display(),
                batch.command,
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
        change.announce(verb);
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
        (Some(_), Some(_)) => {
            print(&diff(change, " (generated)"))?;
            "is stale"
        }
    };
    Diagnostic::error(format!("{} {state}", change.path.display()))
        .help(format!("run `{command}` without `--check`"))
        .print();
    Ok(())
}

/// A change as a unified diff. `suffix` follows the name of the new file.
pub(crate) fn diff(change: &Change, suffix: &str) -> String {
    let name = change.path.display().to_string();
    let old = with_lf(change.old.as_deref().unwrap_or_default());
    let new = with_lf(change.new.as_deref().unwrap_or_default());
    similar::TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(&old, &new)
        .unified_diff()
        .header(&name, &format!("{name}{suffix}"))
        .to_string()
}
