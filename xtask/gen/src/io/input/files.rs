//! Finds and loads the files that the arguments name.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::MAX_BYTES;
use crate::error::Error;

const STDIN: &str = "-";

/// The files under `paths`, each once: in the order given, and by name within a folder.
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        if path != Path::new(STDIN) && path.is_dir() {
            walk(path, &mut BTreeSet::new(), &mut files)?;
        } else {
            files.push(path.clone());
        }
        if files.len() == before {
            return Err(Error(format!(
                "{} has no .yaml, .yml or .json files",
                path.display()
            )));
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())));
    Ok(files)
}

fn walk(
    folder: &Path,
    visited: &mut BTreeSet<PathBuf>,
    files: &mut Vec<PathBuf>,
) -> Result<(), Error> {
    let failed = |error| unreadable(&folder.display().to_string(), &error);
    // A symbolic link may lead back up.
    if !visited.insert(fs::canonicalize(folder).map_err(failed)?) {
        return Ok(());
    }
    let entries = fs::read_dir(folder)
        .map_err(failed)?
        .map(|entry| Ok(entry?.path()));
    for path in entries
        .collect::<io::Result<BTreeSet<_>>>()
        .map_err(failed)?
    {
        if path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        {
            continue;
        }
        if path.is_dir() {
            walk(&path, visited, files)?;
        } else if is_manifest(&path) {
            files.push(path);
        }
    }
    Ok(())
}

/// Whether a file in a folder is read, going by its extension.
#[must_use]
pub fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|own| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|wanted| own.eq_ignore_ascii_case(wanted))
    })
}

/// A file's name for messages, and its bytes: at most one more than the limit, as a stream may never end.
pub(super) fn load(path: &Path) -> Result<(String, Vec<u8>), Error> {
    let (name, reader): (_, io::Result<Box<dyn Read>>) = if path == Path::new(STDIN) {
        ("<stdin>".to_owned(), Ok(Box::new(io::stdin())))
    } else {
        (
            path.display().to_string(),
            fs::File::open(path).map(|file| Box::new(file) as _),
        )
    };
    let mut bytes = Vec::new();
    match reader.and_then(|reader| reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Ok(_) => Ok((name, bytes)),
        Err(error) => Err(unreadable(&name, &error)),
    }
}

fn unreadable(name: &str, error: &io::Error) -> Error {
    Error(format!("can't read {name}: {error}"))
}
