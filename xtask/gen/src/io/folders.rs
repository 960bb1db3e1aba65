//! Where generated files go.
//!
//! `--out` decides, if it is given. Otherwise each command has a default folder, which is under the
//! workspace's root, or under a crate's own folder if that crate has `output_root!`.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use crdsmith_schema::registry::{self, OutputRoot, crate_of};

use crate::io::workspace;

/// The folders of one command.
pub struct Folders {
    out: Option<PathBuf>,
    default: &'static str,
}

impl Folders {
    /// The folders for this `--out`, and this default relative to an output root.
    pub fn new(out: Option<&Path>, default: &'static str) -> Self {
        Self {
            out: out.map(Path::to_path_buf),
            default,
        }
    }

    /// The folder for what is declared in this `module_path!()`.
    pub fn of(&self, module: &str) -> PathBuf {
        let root = registry::output_roots().find(|root| crate_of(root.module) == crate_of(module));
        self.under(root)
    }

    /// Every folder that may hold a left-over file, sorted.
    pub fn all(&self) -> Vec<PathBuf> {
        let mut folders = BTreeSet::from([self.under(None)]);
        for root in registry::output_roots() {
            folders.insert(self.under(Some(root)));
        }
        Vec::from_iter(folders)
    }

    fn under(&self, root: Option<&OutputRoot>) -> PathBuf {
        if let Some(out) = &self.out {
            return out.clone();
        }
        let workspace = workspace::root();
        let base = root
            .map(|root| Path::new(root.manifest_dir).join(root.relative))
            // A dependency's folder, as in cargo's cache, is not ours to write to.
            .filter(|base| base.starts_with(workspace))
            .unwrap_or_else(|| workspace.to_owned());
        let without_dots = base.join(self.default).components().collect();
        from_current_folder(without_dots)
    }
}

/// Messages read better with a path from the current folder, where there is one.
#[must_use]
pub fn from_current_folder(path: PathBuf) -> PathBuf {
    if let Ok(current) = env::current_dir()
        && let Ok(relative) = path.strip_prefix(current)
    {
        return relative.to_owned();
    }
    path
}
