//! What reading and writing ask of a path.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::Error;

/// The error for what could not be done to `path`.
#[must_use]
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error(format!("can't {verb} {}: {error}", path.display()))
}

/// The folder that a file is in, even if its path is a bare name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Whether its name begins with a dot.
#[must_use]
pub fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

/// One name for a file, however its path is spelled and whichever link leads to it.
#[must_use]
pub fn identity(path: &Path) -> PathBuf {
    let absolute = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
    absolute.unwrap_or_else(|_| path.to_owned())
}
