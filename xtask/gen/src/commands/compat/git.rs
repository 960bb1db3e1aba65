//! Reads files as they were at a git revision.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::error::Error;
use crate::io::input::{self, Document};

/// The documents in the file or folder `path` at `revision`. There are none if it didn't exist then.
pub fn read(revision: &str, path: &Path) -> Result<Vec<Document>, Error> {
    let path = std::path::absolute(path)
        .map_err(|error| Error(format!("can't use {}: {error}", path.display())))?;
    // The path itself may be gone from the work tree.
    let folder = path
        .ancestors()
        .find(|folder| folder.is_dir())
        .unwrap_or(&path);
    let below = Path::new(".").join(path.strip_prefix(folder).unwrap_or(&path));
    let git = |args: &[&OsStr]| {
        let output = Command::new("git")
            .arg("--literal-pathspecs")
            .args(args)
            .current_dir(folder)
            .output();
        let output = output.map_err(|error| Error(format!("can't run git: {error}")))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let cause = complaint
            .lines()
            .next()
            .unwrap_or("there is no such revision; a shallow clone may need to fetch it");
        Err(Error(format!(
            "can't read {} at `{revision}`: {cause}",
            path.display()
        )))
    };
    let wanted = format!("{revision}^{{commit}}");
    let commit = git(&[
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        &wanted,
    ]
    .map(OsStr::new))?;
    let commit = String::from_utf8_lossy(&commit).trim().to_owned();
    let listing = git(&[
        ["ls-tree", "-r", "-z", &commit, "--"]
            .map(OsStr::new)
            .as_slice(),
        &[below.as_os_str()],
    ]
    .concat())?;

    let mut documents = Vec::new();
    for entry in String::from_utf8_lossy(&listing).split_terminator('\0') {
        // `MODE TYPE OBJECT<tab>NAME`. Other modes are links and submodules.
        let Some((details, name)) = entry.split_once('\t').filter(|_| entry.starts_with("100"))
        else {
            continue;
        };
        let object = details.rsplit(' ').next().unwrap_or_default();
        if input::is_manifest(Path::new(name)) || folder.join(name) == path {
            let content = git(&["cat-file", "blob", object].map(OsStr::new))?;
            documents.extend(input::parse(&format!("{revision}:{name}"), &content)?);
        }
    }
    Ok(documents)
}
