//! Works out how the disk differs from a command's files. It only reads.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::batch::{Batch, InTheWay};
use super::file::{File, has_header, may_have_header, with_lf};
use crate::error::Error;
use crate::io::disk::{failure, folder_of, identity};

/// A file's content before and after; `None` where there is no file.
pub(crate) struct Change {
    pub path: PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl Change {
    /// Tells the user that it was made.
    pub fn announce(&self, verb: &str) {
        // The file is in place, so a closed standard error is no reason to fail.
        let _ = writeln!(io::stderr(), "{verb} {}", self.path.display());
    }
}

/// The files that are missing or stale, in the order given, and then those that are left over.
pub(super) fn plan(batch: &Batch) -> Result<Vec<Change>, Error> {
    let Batch {
        command,
        folders,
        files,
        ..
    } = batch;
    let mut changes = Vec::new();
    // By identity, so that no file is both wanted and left over.
    let mut seen = BTreeSet::new();
    for file in files {
        if !seen.insert(identity(&file.path)) {
            let path = file.path.display();
            return Err(Error(format!("`{command}` would write {path} twice")));
        }
        changes.extend(update(command, file)?);
    }

    let mut searched: BTreeSet<_> = folders.iter().map(PathBuf::as_path).collect();
    searched.extend(files.iter().map(|file| folder_of(&file.path)));
    for folder in searched {
        for path in candidates(folder).map_err(|error| failure("list", folder, &error))? {
            if seen.insert(identity(&path)) {
                changes.extend(removal(command, path));
            }
        }
    }
    Ok(changes)
}

/// The change that keeps, as `NAME.orig`, the file that `change` replaces. There is none if that
/// file is the command's own.
pub(super) fn backup(batch: &Batch, change: &Change) -> Result<Option<Change>, Error> {
    let command = &batch.command;
    let Some(replaced) = &change.old else {
        return Ok(None);
    };
    if has_header(command, replaced) {
        return Ok(None);
    }
    if let InTheWay::Refuse(help) = batch.in_the_way {
        let path = change.path.display();
        return Err(Error(format!(
            "`{command}` did not write {path}, and won't replace it\nhelp: {help}"
        )));
    }
    let path = change.path.with_added_extension("orig");
    let old = read(&path)?;
    if old.as_ref().is_some_and(|old| old != replaced) {
        return Err(Error(format!(
            "`{command}` did not write {}, and can't keep it as {}: move one away",
            change.path.display(),
            path.display()
        )));
    }
    let new = Some(replaced.clone());
    Ok(Some(Change { path, old, new }))
}

/// The change that writes `file`, unless the disk has it already.
fn update(command: &str, file: &File) -> Result<Option<Change>, Error> {
    let old = read(&file.path)?;
    let new = file.with_header(command);
    if let Some(old) = &old
        && (old == new.as_bytes() || with_lf(old) == new)
    {
        return Ok(None);
    }
    Ok(Some(Change {
        path: file.path.clone(),
        old,
        new: Some(new.into_bytes()),
    }))
}

/// The change that removes a file, if the command wrote it.
fn removal(command: &str, path: PathBuf) -> Option<Change> {
    // A file that can't be read can't be shown to be ours.
    let old = fs::read(&path).ok()?;
    has_header(command, &old).then_some(Change {
        path,
        old: Some(old),
        new: None,
    })
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::read(path) {
        Ok(content) => Ok(Some(content)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failure("replace", path, &error)),
    }
}

/// The plain files directly in `folder` that a command could have written, by name.
fn candidates(folder: &Path) -> io::Result<Vec<PathBuf>> {
    // With a trailing slash, a file in the folder's stead is an error and not an empty folder.
    let entries = WalkDir::new(folder.join(""))
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name();
    let mut paths = Vec::new();
    for entry in entries {
        match entry.map_err(walkdir::Error::into_io_error) {
            Ok(entry) if entry.file_type().is_file() && may_have_header(entry.path()) => {
                paths.push(entry.into_path());
            }
            Err(Some(error)) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(paths)
}
