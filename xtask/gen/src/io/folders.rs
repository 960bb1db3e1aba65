//! Where generated files go, and where the linked crates' source is.

use std::env;
use std::path::{Path, PathBuf};

use crdsmith_schema::registry::{CRDSMITH_OUTPUT_ROOTS, OutputRoot, crate_of};

/// The folders of one command: `--out`, or else its default in the workspace and in each crate's `output_root!`.
pub struct Folders {
    out: Option<PathBuf>,
    default: &'static str,
    workspace: PathBuf,
}

impl Folders {
    pub fn new(out: Option<&Path>, default: &'static str) -> Self {
        Self {
            out: out.map(Path::to_path_buf),
            default,
            workspace: workspace_root(),
        }
    }

    /// The folder for what is declared in this `module_path!()`.
    pub fn of(&self, module: &str) -> PathBuf {
        self.under(
            CRDSMITH_OUTPUT_ROOTS
                .iter()
                .find(|root| crate_of(root.module) == crate_of(module)),
        )
    }

    /// Every folder that may hold a left-over file.
    pub fn all(&self) -> Vec<PathBuf> {
        let mut all: Vec<PathBuf> = CRDSMITH_OUTPUT_ROOTS
            .iter()
            .map(Some)
            .chain([None])
            .map(|root| self.under(root))
            .collect();
        all.sort();
        all.dedup();
        all
    }

    fn under(&self, root: Option<&OutputRoot>) -> PathBuf {
        if let Some(out) = &self.out {
            return out.clone();
        }
        // A dependency's folder, as in cargo's cache, is not ours to write to.
        let own = root.map(|root| Path::new(root.manifest_dir).join(root.relative));
        let folder = own
            .filter(|own| own.starts_with(&self.workspace))
            .unwrap_or_else(|| self.workspace.clone());
        let folder: PathBuf = folder.join(self.default).components().collect();
        // Messages read better with a path from the current folder.
        let relative = env::current_dir()
            .ok()
            .and_then(|current| Some(folder.strip_prefix(current).ok()?.to_owned()));
        relative.unwrap_or(folder)
    }
}

/// The root of the workspace that cargo is running the xtask in, or failing that of the current folder.
pub fn workspace_root() -> PathBuf {
    let start = env::var_os("CARGO_MANIFEST_DIR")
        .map(PathBuf::from)
        .or_else(|| env::current_dir().ok())
        .unwrap_or_default();
    let is_root = |folder: &&Path| {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        manifest
            .lines()
            .any(|line| line.trim_start().starts_with("[workspace"))
    };
    start.ancestors().find(is_root).unwrap_or(&start).to_owned()
}
