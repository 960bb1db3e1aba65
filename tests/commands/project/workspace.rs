//! A user's workspace on disk, and the programs that a user runs in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crdsmith_gen::__private::cargo::cargo;
use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Run, run, write_file};

/// Where every project is built. It is kept between runs.
pub const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/project-target");

pub struct Workspace {
    pub folder: PathBuf,
}

impl Workspace {
    /// `program` as if typed there, with these space-separated arguments.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in cargo().get_envs() {
            command.env_remove(name);
        }
        command.env("CARGO_TARGET_DIR", TARGET);
        command.env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.env("CARGO_NET_OFFLINE", "true");
        command.env_remove("K8S_OPENAPI_ENABLED_VERSION");
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command
    }

    pub fn crdsmith(&self, arguments: &str) -> Run {
        run(
            &mut self.command(env!("CARGO_BIN_EXE_crdsmith-unlinked"), arguments),
            "",
        )
    }

    pub fn cargo(&self, arguments: &str) -> Run {
        run(&mut self.command(env!("CARGO"), arguments), "")
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).expect(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write_file(&self.folder.join(path), content);
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file and folder, with its content.
    pub fn files(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let mut files = BTreeMap::new();
        for entry in WalkDir::new(&self.folder) {
            let path = entry.unwrap().into_path();
            let inside = path.strip_prefix(&self.folder).unwrap().to_owned();
            files.insert(inside, fs::read(&path).ok());
        }
        files
    }

    pub fn copy_to(&self, folder: PathBuf) -> Self {
        let copy = Self { folder };
        for (path, content) in self.files() {
            if let Some(content) = content {
                copy.write(path.to_str().unwrap(), content);
            }
        }
        copy
    }
}

/// The only one of this kind.
#[track_caller]
pub fn only<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    let found = Vec::from_iter(objects.iter().filter(|object| object["kind"] == kind));
    assert_eq!(found.len(), 1, "{kind}");
    found[0]
}

#[track_caller]
pub fn named<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    let is_it = |object: &&Value| object["kind"] == kind && object["metadata"]["name"] == name;
    objects.iter().find(is_it).expect(name)
}
