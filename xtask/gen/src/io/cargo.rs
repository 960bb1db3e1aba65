//! Runs cargo, and asks it about a workspace's packages.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use crate::error::Error;

/// What `cargo metadata` says of a workspace, without its dependencies.
#[derive(Debug, Deserialize)]
pub struct Metadata {
    /// The workspace's members.
    pub packages: Vec<Package>,
    /// Its `[workspace.metadata]`.
    pub metadata: Value,
    /// The folder of its `Cargo.toml`.
    #[cfg(any(feature = "cli", feature = "envtest"))]
    pub workspace_root: PathBuf,
    /// Where it is built.
    #[cfg(feature = "envtest")]
    pub target_directory: PathBuf,
}

/// A member of the workspace.
#[derive(Debug, Deserialize)]
pub struct Package {
    /// As in its `Cargo.toml`.
    pub name: String,
    /// As in its `Cargo.toml`.
    pub version: String,
    /// As in its `Cargo.toml`.
    pub description: Option<String>,
    /// That file.
    pub manifest_path: PathBuf,
    /// Its `[package.metadata]`.
    pub metadata: Value,
    /// Such as `2024`.
    #[cfg(feature = "cli")]
    pub edition: String,
    /// Those of every sort.
    pub dependencies: Vec<Dependency>,
    #[cfg(feature = "cli")]
    targets: Vec<Target>,
    features: BTreeMap<String, Vec<String>>,
}

/// One of a package's dependencies.
#[derive(Debug, Deserialize)]
pub struct Dependency {
    /// That of its package.
    pub name: String,
    /// The versions that it takes, such as `^1.2`.
    #[cfg(feature = "cli")]
    pub req: String,
    /// `dev` or `build`, unless it is an ordinary one.
    #[cfg(feature = "cli")]
    pub kind: Option<String>,
    /// Those that are turned on.
    pub features: Vec<String>,
}

/// A library or a program of a package.
#[cfg(feature = "cli")]
#[derive(Debug, Deserialize)]
pub struct Target {
    /// That of its crate in Rust.
    pub name: String,
    /// The file at its root.
    pub src_path: PathBuf,
    kind: Vec<String>,
}

impl Metadata {
    /// Asks about the workspace that `folder` is in.
    ///
    /// # Errors
    ///
    /// With cargo's words, when there is none or a `Cargo.toml` is faulty.
    pub fn of(folder: &Path) -> Result<Self, Error> {
        let mut command = cargo();
        command.args(["metadata", "--format-version=1", "--no-deps"]);
        let output = command.current_dir(folder).output().map_err(cannot_run)?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let cause = complaint.trim().trim_start_matches("error: ");
            return Err(Error(format!("cargo can't read the workspace: {cause}")));
        }
        serde_json::from_slice(&output.stdout)
            .map_err(|error| Error(format!("can't read what `cargo metadata` says: {error}")))
    }
}

impl Package {
    /// The folder of its `Cargo.toml`.
    #[must_use]
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(Path::new(""))
    }

    /// Its library, if it has one.
    #[cfg(feature = "cli")]
    #[must_use]
    pub fn library(&self) -> Option<&Target> {
        let is_library =
            |target: &&Target| target.kind.iter().any(|it| it == "lib" || it == "rlib");
        self.targets.iter().find(is_library)
    }

    /// Its ordinary dependency of this name.
    #[cfg(feature = "cli")]
    #[must_use]
    pub fn dependency(&self, name: &str) -> Option<&Dependency> {
        let mut all = self.dependencies.iter();
        all.find(|it| it.name == name && it.kind.is_none())
    }

    /// Whether it turns on this feature of this dependency, always or by a feature of its own.
    #[must_use]
    pub fn turns_on(&self, dependency: &str, feature: &str) -> bool {
        let declared = self.dependencies.iter().filter(|it| it.name == dependency);
        let mut always = declared.flat_map(|it| &it.features);
        let passed_on = format!("{dependency}/{feature}");
        let mut on_request = self.features.values().flatten();
        always.any(|name| name == feature) || on_request.any(|name| *name == passed_on)
    }
}

/// The cargo that runs this program, or else the one on `PATH`, as if typed in a shell.
#[must_use]
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // `cargo run` set these for us. ring's build script watches them, so passing them on would
    // rebuild it and kube.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// For `map_err`.
#[must_use]
pub fn cannot_run(cause: std::io::Error) -> Error {
    Error(format!("can't run cargo: {cause}"))
}
