//! A folder for `port` to work in.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::{Run, crdsmith, write_file};

/// A spec, in a file that rustfmt would leave as it is.
pub const KIND: &str = r#"use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Job")]
pub struct JobSpec {
    pub task: Task,
}
"#;

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write_file(&self.path().join(name), content);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Runs `port` with these arguments.
    pub fn port(&self, arguments: &[&str]) -> Run {
        crdsmith(self.path(), [&["port"], arguments].concat(), "")
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(self.path())
    }
}

/// The content of each file, by its path in the folder.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let named = |entry: walkdir::DirEntry| {
        let name = entry
            .path()
            .strip_prefix(folder)
            .unwrap()
            .display()
            .to_string();
        (name, fs::read(entry.path()).unwrap())
    };
    files.map(named).collect()
}
