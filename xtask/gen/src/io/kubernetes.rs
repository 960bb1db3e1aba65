//! The oldest Kubernetes to support: a flag, or else the workspace's setting.

use std::fs;
use std::path::Path;

use crdsmith_rules::Kubernetes;
use serde_json::Value;

use super::workspace;
use crate::error::Error;

const TABLE: &str = "workspace.metadata.crdsmith";
/// The table's one key.
pub const SETTING: &str = "kubernetes";
/// The cure for a package that has it.
pub const MOVE_SETTING: &str = "move it to `[workspace.metadata.crdsmith]`";

/// The flag. Without it, a command follows the workspace.
#[derive(Debug, Default, clap::Args)]
pub struct OldestServer {
    /// The oldest Kubernetes to support, from 1.30 [default: the workspace's setting, or 1.34]
    #[arg(long, value_name = "1.NN")]
    kubernetes: Option<Kubernetes>,
}

impl OldestServer {
    /// The release that is meant.
    ///
    /// # Errors
    ///
    /// When the workspace's setting is needed, and is faulty.
    pub fn get(&self) -> Result<Kubernetes, Error> {
        self.kubernetes.map_or_else(of_workspace, Ok)
    }
}

/// The workspace's setting, or else the default.
fn of_workspace() -> Result<Kubernetes, Error> {
    let manifest = workspace::root().join("Cargo.toml");
    // Most have no such table, and need not wait for cargo. Outside a workspace there is no file.
    let text = fs::read_to_string(&manifest).unwrap_or_default();
    if !text.contains("metadata") || !text.contains("crdsmith") {
        return Ok(Kubernetes::DEFAULT);
    }
    let workspace = workspace::metadata().map_err(|Error(cause)| {
        Error(format!(
            "{cause}\nhelp: it is read for `{TABLE}.{SETTING}`, unless `--kubernetes` is given"
        ))
    })?;
    for package in &workspace.packages {
        if !package.metadata["crdsmith"][SETTING].is_null() {
            let file = package.manifest_path.display();
            return Err(Error(format!(
                "{file}: `package.metadata.crdsmith.{SETTING}`: a package has no such setting\n\
                 help: {MOVE_SETTING}"
            )));
        }
    }
    match workspace.metadata.get("crdsmith") {
        Some(table) => read(table, &manifest),
        None => Ok(Kubernetes::DEFAULT),
    }
}

fn read(table: &Value, manifest: &Path) -> Result<Kubernetes, Error> {
    let error = |key: &str, message: &str| {
        Error(format!("{}: `{TABLE}{key}`: {message}", manifest.display()))
    };
    let Value::Object(table) = table else {
        return Err(error("", "this must be a table"));
    };
    if let Some(unknown) = table.keys().find(|key| *key != SETTING) {
        let message = format!(
            "there is no such setting\n\
             help: a workspace has only `{SETTING}`; an operator's settings go in its package"
        );
        return Err(error(&format!(".{unknown}"), &message));
    }
    let read = match table.get(SETTING) {
        None => Ok(Kubernetes::DEFAULT),
        Some(Value::String(text)) => text.parse(),
        // As a number, 1.30 would be 1.3.
        Some(_) => Err(format!(
            "write the version in quotes, as in `{SETTING} = \"1.30\"`"
        )),
    };
    read.map_err(|message| error(&format!(".{SETTING}"), &message))
}
