//! Finds and loads the files that the arguments name.
//!
//! A folder is searched in the order of its names, through symbolic links, and past any name that
//! starts with a dot. A file that is named outright is read whatever it is called.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::limits::MAX_BYTES;
use super::reading::Reading;
use crate::error::Error;
use crate::io::disk::{identity, is_hidden};

/// The files under `paths`, each once: in the order given, and by name within a folder.
pub(super) fn expand(paths: &[PathBuf]) -> Reading<PathBuf> {
    let mut files = Reading::default();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.found.push(path.clone());
            continue;
        }
        let mut in_folder = Reading::default();
        search(path, &mut BTreeSet::new(), &mut in_folder);
        if in_folder.found.is_empty() && in_folder.faults.is_empty() {
            let message = format!("{} has no .yaml, .yml or .json files", path.display());
            files.faults.push(Error(message));
        }
        let manifests = files.absorb(in_folder);
        files.found.extend(manifests);
    }
    let mut seen = BTreeSet::new();
    files.found.retain(|file| seen.insert(identity(file)));
    files
}

/// Adds the manifests in `folder` and below it, unless it is among the `visited`: many links may
/// lead to one folder, and a link may lead back up.
///
/// walkdir opens a link's folder before a filter can skip it, and its error then has no path.
fn search(folder: &Path, visited: &mut BTreeSet<PathBuf>, manifests: &mut Reading<PathBuf>) {
    if !visited.insert(identity(folder)) {
        return;
    }
    let entries = sorted_entries(folder).map_err(|error| unreadable(folder, &error));
    for path in manifests.attempt(entries).unwrap_or_default() {
        if is_hidden(&path) {
            continue;
        }
        if path.is_dir() {
            search(&path, visited, manifests);
        } else if is_manifest(&path) {
            manifests.found.push(path);
        }
    }
}

fn sorted_entries(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    let entries = fs::read_dir(folder)?;
    entries.map(|entry| Ok(entry?.path())).collect()
}

/// Whether a file in a folder is read, going by its extension.
#[must_use]
pub fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"]
        .iter()
        .any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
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
    use std::os::unix::fs::{PermissionsExt, symlink};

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
        assert_eq!(expand(&[root.to_owned()]).whole().unwrap(), expected);
    }

    #[test]
    fn a_link_to_an_unreadable_folder_is_named_unless_it_is_hidden() {
        let locked = tempfile::tempdir().unwrap();
        let set_mode = |mode| fs::set_permissions(&locked, fs::Permissions::from_mode(mode));
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path();
        fs::write(root.join("a.yaml"), "").unwrap();

        set_mode(0o000).unwrap();
        let refusal = fs::read_dir(&locked).err();
        symlink(&locked, root.join(".hidden")).unwrap();
        let with_hidden_link = expand(&[root.to_owned()]).whole();
        let link = root.join("link");
        symlink(&locked, &link).unwrap();
        let with_plain_link = expand(&[root.to_owned()]).whole();
        set_mode(0o700).unwrap();

        assert_eq!(with_hidden_link.unwrap(), [root.join("a.yaml")]);
        let expected = match refusal {
            Some(refusal) => Err(format!("can't read {}: {refusal}", link.display())),
            // No mode keeps the superuser out.
            None => Ok(vec![root.join("a.yaml")]),
        };
        assert_eq!(with_plain_link.map_err(|error| error.0), expected);
    }
}
