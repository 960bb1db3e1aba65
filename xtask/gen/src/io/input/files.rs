//! Finds and loads the files that the arguments name.
//!
//! A folder is searched in the order of its names, through symbolic links, and past any name that
//! starts with a dot. A file that is named outright is read whatever it is called.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::limits::MAX_BYTES;
use crate::error::Error;

/// The files under `paths`, each once: in the order given, and by name within a folder.
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let manifests = search(path)?;
        if manifests.is_empty() {
            let folder = path.display();
            return Err(Error(format!("{folder} has no .yaml, .yml or .json files")));
        }
        files.extend(manifests);
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(identity(file)));
    Ok(files)
}

/// The manifests in `folder` and below it.
fn search(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    // Many links may lead to one folder.
    let mut visited = BTreeSet::new();
    let is_searched = |entry: &DirEntry| {
        if entry.depth() > 0 && is_hidden(entry.path()) {
            return false;
        }
        !entry.file_type().is_dir() || visited.insert(identity(entry.path()))
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();

    let mut manifests = Vec::new();
    for entry in entries.into_iter().filter_entry(is_searched) {
        let file = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                match error.io_error() {
                    // A link that leads back up.
                    None => continue,
                    Some(cause) if path.is_dir() => return Err(unreadable(path, cause)),
                    // A broken link, which matters only if it is to be read.
                    Some(_) => path.to_owned(),
                }
            }
        };
        if is_manifest(&file) && !is_hidden(&file) {
            manifests.push(file);
        }
    }
    Ok(manifests)
}

/// Whether a file in a folder is read, going by its extension.
#[must_use]
pub fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// A file's bytes: at most one more than the limit, as a stream may never end.
pub(super) fn load(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = if is_stdin(path) {
        read_limited(io::stdin())
    } else {
        fs::File::open(path).and_then(read_limited)
    };
    bytes.map_err(|error| unreadable(path, &error))
}

fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What messages call a file.
pub(super) fn name(path: &Path) -> String {
    if is_stdin(path) {
        "<stdin>".to_owned()
    } else {
        path.display().to_string()
    }
}

/// A command's arguments, for a message about them all.
pub(crate) fn list_paths(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    names.join(", ")
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error(format!("can't read {}: {error}", name(path)))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_once_and_a_broken_one_counts_only_as_a_manifest() {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path();
        for folder in [".git", "real"] {
            fs::create_dir(root.join(folder)).unwrap();
            fs::write(root.join(folder).join("a.yaml"), "").unwrap();
        }
        symlink("real", root.join("linked")).unwrap();
        symlink("..", root.join("real/up")).unwrap();
        for broken in [".#lock.yaml", "broken", "broken.yaml"] {
            symlink("nowhere", root.join(broken)).unwrap();
        }
        let expected = [root.join("broken.yaml"), root.join("linked/a.yaml")];
        assert_eq!(search(root).unwrap(), expected);
    }
}
