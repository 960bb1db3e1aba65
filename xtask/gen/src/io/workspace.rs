//! The root of the user's workspace: generated files go under it, and rustc's paths start from it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::cargo::{Metadata, cargo};
use crate::error::Error;

/// The root of the workspace that cargo is running the xtask in, or else of the one that the
/// current folder is in. With no workspace or no cargo, it is the folder that the search starts in.
///
/// Cargo is asked once, on the first call.
pub fn root() -> &'static Path {
    static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
        let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        locate(package.as_deref())
            .or(package)
            .unwrap_or_else(|| env::current_dir().unwrap_or_default())
    });
    &ROOT
}

/// What cargo says of the workspace at [`root`]. It is asked once, on the first call.
///
/// # Errors
///
/// With cargo's words, when there is no workspace or a `Cargo.toml` is faulty.
pub fn metadata() -> Result<&'static Metadata, Error> {
    static METADATA: LazyLock<Result<Metadata, Error>> = LazyLock::new(|| Metadata::of(root()));
    METADATA
        .as_ref()
        .map_err(|Error(cause)| Error(cause.clone()))
}

/// Asks cargo for the workspace of the package in this folder, or of the current folder.
fn locate(package: Option<&Path>) -> Option<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["locate-project", "--workspace", "--message-format=plain"]);
    if let Some(package) = package {
        cargo.arg("--manifest-path").arg(package.join("Cargo.toml"));
    }
    let output = cargo.output().ok()?;
    if !output.status.success() {
        return None;
    }
    let manifest = String::from_utf8(output.stdout).ok()?;
    Some(Path::new(manifest.trim_end()).parent()?.to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_member_leads_to_its_workspace_and_a_plain_folder_to_none() {
        let workspace = tempfile::tempdir().unwrap();
        let member = workspace.path().join("member");
        fs::create_dir_all(member.join("src")).unwrap();
        assert_eq!(locate(Some(&member)), None);

        let members = "[workspace]\nmembers = ['member']";
        fs::write(workspace.path().join("Cargo.toml"), members).unwrap();
        fs::write(member.join("Cargo.toml"), "[package]\nname = 'member'").unwrap();
        fs::write(member.join("src/lib.rs"), "").unwrap();
        assert_eq!(locate(Some(&member)).as_deref(), Some(workspace.path()));
    }
}
