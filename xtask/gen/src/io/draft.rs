//! The files that a command is about to write, and writing all of them or none.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::disk::failure;
use super::folders::from_current_folder;
use super::output::{Change, apply_then};
use super::rust::source::{BYTE_ORDER_MARK, Source};
use crate::error::Error;

/// New and edited files. Paths start from the workspace's root.
pub struct Draft {
    pub folder: PathBuf,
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
        self.set(path, source.edited())
    }

    /// Gives a file, which need not exist, the text that `rewrite` makes of its own. That function sees
    /// plain line ends and no byte order mark, and the file keeps what it had.
    pub fn rewrite(
        &mut self,
        path: impl AsRef<Path>,
        rewrite: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<(), Error> {
        let path = path.as_ref();
        let exists = self.is_taken(path) || self.texts.contains_key(path);
        let before = if exists {
            self.read(path)?
        } else {
            String::new()
        };
        let bare = before.trim_start_matches(BYTE_ORDER_MARK);
        let mark = &before[..before.len() - bare.len()];
        let failed = |cause| {
            Error(format!(
                "can't edit {}: {cause}",
                self.shown(path).display()
            ))
        };
        let mut after = rewrite(&bare.replace("\r\n", "\n")).map_err(failed)?;
        if bare.contains("\r\n") {
            after = after.replace('\n', "\r\n");
        }
        self.set(path, format!("{mark}{after}"))
    }

    /// Gives a file this text.
    pub fn set(&mut self, path: &Path, new: String) -> Result<(), Error> {
        let old = match self.texts.remove(path) {
            Some(drafted) => drafted.old,
            None if self.is_taken(path) => Some(self.read(path)?),
            None => None,
        };
        self.texts.insert(path.to_owned(), Text { old, new });
        Ok(())
    }

    /// Formats an edited file of Rust again, if it was as rustfmt has it before.
    pub fn keep_formatted(&mut self, path: &Path, edition: &str) {
        let whole_path = self.folder.join(path);
        let folder = whole_path.parent();
        if let Some(Text {
            old: Some(old),
            new,
        }) = self.texts.get_mut(path)
            && rustfmt(old, edition, folder).as_ref() == Some(old)
            && let Some(formatted) = rustfmt(new, edition, folder)
        {
            *new = formatted;
        }
    }

    /// What committing it would do.
    pub fn changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (path, Text { old, new }) in &self.texts {
            if old.as_ref() == Some(new) {
                continue;
            }
            let is_new_rust = old.is_none() && path.extension().is_some_and(|it| it == "rs");
            let formatted = is_new_rust.then(|| rustfmt(new, "2024", None)).flatten();
            changes.push(Change {
                path: self.shown(path),
                old: old.clone().map(String::into_bytes),
                new: Some(formatted.unwrap_or_else(|| new.clone()).into_bytes()),
            });
        }
        changes
    }

    /// Writes the files, and takes them back if `confirm` then fails.
    pub fn commit(&self, confirm: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let changes = self.changes();
        apply_then(&changes, confirm)?;
        for change in &changes {
            let verb = if change.old.is_some() {
                "edited"
            } else {
                "wrote"
            };
            change.announce(verb);
        }
        Ok(())
    }

    fn shown(&self, path: &Path) -> PathBuf {
        from_current_folder(self.folder.join(path))
    }
}

/// Where a line breaks and how imports sort depends on the user's names. `None` if there is no
/// rustfmt, and then nobody checks the layout. Its settings are those that hold in `folder`.
fn rustfmt(text: &str, edition: &str, folder: Option<&Path>) -> Option<String> {
    let mut command = Command::new("rustfmt");
    command.current_dir(folder.unwrap_or(Path::new(".")));
    command.args(["--edition", edition]).stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    // It reads to the end before it writes, so neither pipe stalls.
    let written = child.stdin.take()?.write_all(text.as_bytes());
    let output = child.wait_with_output().ok()?;
    let formatted = String::from_utf8(output.stdout).ok()?;
    (written.is_ok() && output.status.success()).then_some(formatted)
}
