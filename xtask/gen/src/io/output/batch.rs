//! All that one command writes.

use std::path::PathBuf;

use super::file::File;

/// The files of one command.
#[derive(Debug)]
pub struct Batch {
    /// What their header names, such as `gen-crds`.
    pub command: String,
    /// A file with that header that is not among `files`, directly in one of these or beside one of
    /// `files`, is left over.
    pub folders: Vec<PathBuf>,
    /// What the disk should hold.
    pub files: Vec<File>,
    /// What becomes of a file without that header, where one of `files` goes.
    pub in_the_way: InTheWay,
}

/// What to do about a file that the command did not write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InTheWay {
    /// Keep it as `NAME.orig`, with a warning. It is most likely another generator's.
    MoveAside,
    /// Fail, with this advice. It is most likely written by hand.
    Refuse(&'static str),
}

impl Batch {
    /// A batch that moves aside what is in its way.
    #[must_use]
    pub fn new(command: &str, folders: Vec<PathBuf>, files: Vec<File>) -> Self {
        Self {
            command: command.to_owned(),
            folders,
            files,
            in_the_way: InTheWay::MoveAside,
        }
    }

    /// The same, for a run of another command, which must replace no file of the user's.
    #[must_use]
    pub fn on_behalf(self) -> Self {
        let help = "move it away, or run that command alone, which keeps it as `NAME.orig`";
        Self {
            in_the_way: InTheWay::Refuse(help),
            ..self
        }
    }
}
