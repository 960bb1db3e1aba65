//! The Rust files under the folder.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::Error;
use crate::io::disk::{failure, identity, is_hidden};
use crate::io::draft::Draft;
use crate::io::rust::source::Source;

/// One of them.
pub struct File {
    /// It is absolute.
    pub path: PathBuf,
    pub source: Source,
    /// Whether `source` is no longer what the disk has.
    pub was_edited: bool,
}

/// Parses each, in the order of their names. Links are not followed.
pub fn read(folder: &Path, disk: &Draft) -> Result<Vec<File>, Error> {
    std::fs::read_dir(folder).map_err(|error| failure("read the folder", folder, &error))?;
    let walk = WalkDir::new(identity(folder)).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_the_users) {
        let entry = entry.map_err(|error| Error(format!("can't read a folder: {error}")))?;
        if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "rs") {
            let source = disk.parse(entry.path()).map_err(|Error(cause)| {
                Error(format!(
                    "{cause}\nhelp: nothing was written; mend the file, or name a folder without it"
                ))
            })?;
            let path = entry.into_path();
            files.push(File {
                path,
                source,
                was_edited: false,
            });
        }
    }
    Ok(files)
}

/// The folders below `root` that have a `Cargo.toml`, as paths from it.
pub fn packages_below(root: &Path) -> Vec<String> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(is_the_users).flatten();
    let manifests = entries.filter(|it| it.depth() > 1 && it.file_name() == "Cargo.toml");
    let folder = |manifest: DirEntry| {
        let folder = manifest.path().parent()?.strip_prefix(root).ok()?;
        Some(folder.to_string_lossy().into_owned())
    };
    manifests.filter_map(folder).collect()
}

/// Hidden folders are not, nor is what cargo has built or vendored.
fn is_the_users(entry: &DirEntry) -> bool {
    let has = |name: &str| entry.path().join(name).exists();
    let is_built = has("CACHEDIR.TAG") || (entry.file_name() == "target" && has("../Cargo.toml"));
    entry.depth() == 0 || !(is_hidden(entry.path()) || is_built || has(".cargo-checksum.json"))
}

/// The same files, parsed again with their edits made.
pub fn after_edits(files: Vec<File>) -> Result<Vec<File>, Error> {
    let mut after = Vec::new();
    for mut file in files {
        if file.source.is_edited() {
            let name = PathBuf::from(&file.source.name);
            file.source = Source::parse(&name, &file.source.edited())?;
            file.was_edited = true;
        }
        after.push(file);
    }
    Ok(after)
}
