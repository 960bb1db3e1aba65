//! The temporary folder that holds a control plane's keys, data and logs.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Child;

use tempfile::TempDir;

use crate::watchdog;

/// The pause lets the servers die first, so that none writes into the folder again.
const REMOVE_AT_END_OF_INPUT: &str = r#"read _; sleep 1; rm -rf "$1""#;

/// A private temporary folder, removed on drop, and when this process ends in any way.
#[derive(Debug)]
pub(crate) struct Folder {
    path: TempDir,
    remover: Child,
}

impl Folder {
    pub(crate) fn new() -> io::Result<Self> {
        let path = tempfile::Builder::new()
            .prefix("crdsmith-envtest-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let remover = watchdog::shell(REMOVE_AT_END_OF_INPUT)
            .arg(path.path())
            .spawn()?;
        Ok(Self { path, remover })
    }

    pub(crate) fn path(&self) -> &Path {
        self.path.path()
    }

    /// Writes the file `name` in the folder.
    pub(crate) fn write(&self, name: &str, text: impl ToString) -> io::Result<()> {
        fs::write(self.path().join(name), text.to_string())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        watchdog::kill(&mut self.remover);
    }
}
