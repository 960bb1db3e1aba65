//! Makes all of a plan's changes, or none.
//!
//! Every new content is first staged in a temporary file beside its target, where most failures
//! show. Only then are they swapped in. A swap that fails undoes the earlier ones.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::plan::Change;
use crate::error::Error;
use crate::io::disk::{failure, folder_of, identity};

pub(super) fn apply(changes: &[Change]) -> Result<(), Error> {
    apply_then(changes, || Ok(()))
}

/// Makes the changes, and takes them back if `confirm` then fails.
pub(crate) fn apply_then(
    changes: &[Change],
    confirm: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    let new_folders: BTreeSet<_> = changes
        .iter()
        .flat_map(|change| folder_of(&change.path).ancestors())
        .filter(|folder| !folder.exists())
        .collect();
    let confirm_or_undo = |()| confirm().inspect_err(|_| undo_all(changes));
    let result = stage_and_swap(changes).and_then(confirm_or_undo);
    if result.is_err() {
        // In reverse, each comes before its parent.
        for folder in new_folders.into_iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
    result
}

fn stage_and_swap(changes: &[Change]) -> Result<(), Error> {
    let mut staged_files = Vec::new();
    for change in changes {
        let staged = stage(&change.path, change.new.as_deref());
        staged_files.push(staged.map_err(|error| failure("write", &change.path, &error))?);
    }
    for (index, staged) in staged_files.into_iter().enumerate() {
        let change = &changes[index];
        if let Err(error) = swap(&change.path, staged) {
            undo_all(&changes[..index]);
            let verb = match change.new {
                Some(_) => "write",
                None => "remove",
            };
            return Err(failure(verb, &change.path, &error));
        }
    }
    Ok(())
}

fn undo_all(changes: &[Change]) {
    for change in changes {
        // The failure that led here is the one to report.
        let _ = undo(change);
    }
}

fn undo(change: &Change) -> io::Result<()> {
    // Someone has edited it since, and that is theirs.
    if fs::read(&change.path).ok() != change.new {
        return Ok(());
    }
    let staged = stage(&change.path, change.old.as_deref())?;
    swap(&change.path, staged)
}

/// Writes `content`, if there is any, beside the file that `path` leads to.
fn stage(path: &Path, content: Option<&[u8]>) -> io::Result<Option<NamedTempFile>> {
    let Some(content) = content else {
        return Ok(None);
    };
    let target = identity(path);
    let folder = folder_of(&target);
    fs::create_dir_all(folder)?;
    // Opened as any new file is, since a temporary file's own mode would hide the result from other
    // users.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(content)?;
    if let Ok(old) = fs::metadata(&target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(Some(file))
}

/// Moves the staged file to `path`. With none, it removes the file there.
fn swap(path: &Path, staged: Option<NamedTempFile>) -> io::Result<()> {
    let Some(file) = staged else {
        return fs::remove_file(path);
    };
    file.persist(identity(path))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_confirmed_is_taken_back_but_for_an_edit_in_between() {
        let folder = tempfile::tempdir().unwrap();
        let change = |name: &str| Change {
            path: folder.path().join(name),
            old: None,
            new: Some(b"ours".to_vec()),
        };
        let changes = [change("new/left"), change("edited")];
        let edit_and_fail = || {
            fs::write(&changes[1].path, "theirs").unwrap();
            Err(Error("it does not build".to_owned()))
        };
        assert!(apply_then(&changes, edit_and_fail).is_err());
        assert!(!folder.path().join("new").exists());
        assert_eq!(fs::read_to_string(&changes[1].path).unwrap(), "theirs");
    }
}
