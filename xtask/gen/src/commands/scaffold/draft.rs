//! The files that a command is about to write, and writing all of them or none.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::args::Generation;
use super::source::Source;
use crate::error::Error;
use crate::io::cargo::{cannot_run, cargo};
use crate::io::disk::failure;
use crate::io::folders::from_current_folder;
use crate::io::output::{Change, apply_then};

/// What a build leaves in a workspace.
const BUILD_PRODUCTS: [&str; 2] = ["Cargo.lock", "target"];

/// New and edited files. Paths start from the workspace's root.
pub(super) struct Draft {
    folder: PathBuf,
    texts: BTreeMap<PathBuf, Text>,
}

struct Text {
    old: Option<String>,
    new: String,
}

impl Draft {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            texts: BTreeMap::new(),
        }
    }

    /// Whether the disk has something there, if only a broken link.
    pub fn is_taken(&self, path: impl AsRef<Path>) -> bool {
        fs::symlink_metadata(self.folder.join(path)).is_ok()
    }

    pub fn create(&mut self, path: impl AsRef<Path>, new: String) -> Result<(), Error> {
        let path = path.as_ref();
        if self.is_taken(path) {
            let shown = self.shown(path);
            return Err(Error(format!(
                "{} is in the way, and nothing was written",
                shown.display()
            )));
        }
        self.texts.insert(path.to_owned(), Text { old: None, new });
        Ok(())
    }

    /// The file as it will be.
    fn read(&self, path: &Path) -> Result<String, Error> {
        if let Some(text) = self.texts.get(path) {
            return Ok(text.new.clone());
        }
        let text = fs::read_to_string(self.folder.join(path));
        text.map_err(|error| failure("read", &self.shown(path), &error))
    }

    pub fn parse(&self, path: &Path) -> Result<Source, Error> {
        Source::parse(&self.shown(path), &self.read(path)?)
    }

    pub fn edit(
        &mut self,
        path: impl AsRef<Path>,
        edit: impl FnOnce(&mut Source) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = path.as_ref();
        let mut source = self.parse(path)?;
        edit(&mut source)?;
        let old = match self.texts.remove(path) {
            Some(drafted) => drafted.old,
            None => Some(self.read(path)?),
        };
        let new = source.edited();
        self.texts.insert(path.to_owned(), Text { old, new });
        Ok(())
    }

    /// Writes the files, and takes them back if the generators then fail.
    pub fn commit(self, generation: &Generation) -> Result<(), Error> {
        let mut changes = Vec::new();
        for (path, Text { old, new }) in &self.texts {
            if old.as_ref() == Some(new) {
                continue;
            }
            let is_new_rust = old.is_none() && path.extension().is_some_and(|it| it == "rs");
            let formatted = is_new_rust.then(|| rustfmt(new)).flatten();
            changes.push(Change {
                path: self.shown(path),
                old: old.clone().map(String::into_bytes),
                new: Some(formatted.unwrap_or_else(|| new.clone().into_bytes())),
            });
        }
        let confirm = || {
            if generation.no_generate {
                Ok(())
            } else {
                self.generate()
            }
        };
        apply_then(&changes, confirm)?;
        for change in &changes {
            let verb = if change.old.is_some() {
                "edited"
            } else {
                "wrote"
            };
            // The files are in place, so a closed standard error is no reason to fail.
            let _ = writeln!(io::stderr(), "{verb} {}", change.path.display());
        }
        Ok(())
    }

    /// Only the workspace's own xtask has its types, and the crdsmith that it depends on.
    fn generate(&self) -> Result<(), Error> {
        let new_products = Vec::from_iter(BUILD_PRODUCTS.iter().filter(|it| !self.is_taken(it)));
        let mut command = cargo();
        command.args(["run", "--package", "xtask", "--", "gen"]);
        let status = command
            .current_dir(&self.folder)
            .status()
            .map_err(cannot_run)?;
        if status.success() {
            return Ok(());
        }
        for product in new_products {
            let path = self.folder.join(product);
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        let message = "`cargo xtask gen` failed, so every change was taken back\n\
                       help: to keep them and mend that yourself, add `--no-generate`";
        Err(Error(message.to_owned()))
    }

    fn shown(&self, path: &Path) -> PathBuf {
        from_current_folder(self.folder.join(path))
    }
}

/// Where a line breaks and how imports sort depends on the user's names. `None` if there is no
/// rustfmt, and then nobody checks the layout.
fn rustfmt(text: &str) -> Option<Vec<u8>> {
    let mut command = Command::new("rustfmt");
    command.arg("--edition=2024").stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    // It reads to the end before it writes, so neither pipe stalls.
    let written = child.stdin.take()?.write_all(text.as_bytes());
    let output = child.wait_with_output().ok()?;
    (written.is_ok() && output.status.success()).then_some(output.stdout)
}
