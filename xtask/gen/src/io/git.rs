//! Reads files as they were at a git revision.
//!
//! It lists the revision's tree and reads each blob, so the work tree is left alone.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::error::Error;
use crate::io::input::{self, Document};

/// The documents in the file or folder `path` at `git_ref`. There are none if it didn't exist then.
pub fn read(git_ref: &str, path: &Path) -> Result<Vec<Document>, Error> {
    let path = std::path::absolute(path)
        .map_err(|error| Error(format!("can't use {}: {error}", path.display())))?;
    let git = Git::new(git_ref, &path);

    let mut documents = Vec::new();
    for file in git.files()? {
        if input::is_manifest(Path::new(&file.name)) || git.folder.join(&file.name) == path {
            let content = git.run(["cat-file", "blob", &file.object])?;
            let shown_name = format!("{git_ref}:{}", file.name);
            documents.extend(input::parse(&shown_name, &content)?);
        }
    }
    Ok(documents)
}

/// The nearest tag among the ancestors of the commit that is checked out where `path` is.
pub fn latest_tag(path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let git = Git::new("HEAD", &path);
    let tag = git.run(["describe", "--tags", "--abbrev=0"]).ok()?;
    Some(String::from_utf8_lossy(&tag).trim().to_owned())
}

/// Asks git about one path at one revision.
struct Git<'a> {
    git_ref: &'a str,
    path: &'a Path,
    /// Where git runs: the nearest folder, at or above `path`, that exists.
    folder: &'a Path,
}

/// A plain file in a commit.
struct File {
    /// Its path from the folder that git ran in.
    name: String,
    /// The hash of its content.
    object: String,
}

impl<'a> Git<'a> {
    fn new(git_ref: &'a str, path: &'a Path) -> Self {
        // The path itself may be gone from the work tree.
        let folder = path.ancestors().find(|folder| folder.is_dir());
        Self {
            git_ref,
            path,
            folder: folder.unwrap_or(path),
        }
    }

    /// The hash of the commit that the revision names.
    fn commit(&self) -> Result<String, Error> {
        let wanted = format!("{}^{{commit}}", self.git_ref);
        let hash = self.run([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &wanted,
        ])?;
        Ok(String::from_utf8_lossy(&hash).trim().to_owned())
    }

    /// The files at or below the path.
    fn files(&self) -> Result<Vec<File>, Error> {
        let commit = self.commit()?;
        let below_folder = self.path.strip_prefix(self.folder).unwrap_or(self.path);
        let pathspec = Path::new(".").join(below_folder);
        let options = ["ls-tree", "-r", "-z", &commit, "--"].map(OsStr::new);
        let listing = self.run(options.into_iter().chain([pathspec.as_os_str()]))?;
        let listing = String::from_utf8_lossy(&listing);
        Ok(listing.split_terminator('\0').filter_map(file).collect())
    }

    /// What git prints for `args`.
    fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, Error> {
        let output = Command::new("git")
            .arg("--literal-pathspecs")
            .args(args)
            .current_dir(self.folder)
            .output()
            .map_err(|error| Error(format!("can't run git: {error}")))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let cause = complaint
            .lines()
            .next()
            .unwrap_or("there is no such revision; a shallow clone may need to fetch it");
        Err(Error(format!(
            "can't read {} at `{}`: {cause}",
            self.path.display(),
            self.git_ref
        )))
    }
}

/// Reads `MODE TYPE OBJECT<tab>NAME`, unless the mode is that of a link or a submodule.
fn file(entry: &str) -> Option<File> {
    if !entry.starts_with("100") {
        return None;
    }
    let (details, name) = entry.split_once('\t')?;
    let (_, object) = details.rsplit_once(' ')?;
    Some(File {
        name: name.to_owned(),
        object: object.to_owned(),
    })
}
