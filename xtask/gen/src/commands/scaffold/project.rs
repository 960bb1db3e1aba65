//! A workspace that `new` has made: where its crates are, and what they are called.

use std::env;
use std::path::{Path, PathBuf};

use super::names::in_rust;
use crate::error::Error;
use crate::io::cargo::Metadata;
use crate::io::draft::Draft;

/// The API crate's sources, from the workspace's root.
pub(super) const API: &str = "api/src";
/// The operator's.
const OPERATOR: &str = "operator/src";
/// Its tests.
pub(super) const TESTS: &str = "operator/tests/operator";
/// The function of the operator's `lib.rs` that gives the manager its controllers and hooks.
const SET_UP: &str = "set_up";

pub(super) struct Project {
    pub folder: PathBuf,
    /// What Rust calls the API crate.
    pub api_crate: String,
}

impl Project {
    pub fn around_current_folder() -> Result<Self, Error> {
        let current = env::current_dir();
        let current = current.map_err(|error| Error(format!("no current folder: {error}")))?;
        let Metadata {
            packages,
            workspace_root,
            ..
        } = Metadata::of(&current)?;

        let package_of = |sources: &str| {
            let sources = Path::new(sources);
            let folder = workspace_root.join(sources.parent().unwrap_or(sources));
            let found = packages.iter().find(|package| package.folder() == folder);
            found.ok_or_else(|| {
                Error(format!(
                    "the workspace has no crate in {}\n\
                     help: `add` extends a workspace that `crdsmith new` has made",
                    folder.display()
                ))
            })
        };
        package_of(OPERATOR)?;
        Ok(Self {
            api_crate: in_rust(&package_of(API)?.name),
            folder: workspace_root,
        })
    }
}

/// Gives the operator a module with this text, and the statement that hands it to the manager.
pub(super) fn add_to_operator(
    draft: &mut Draft,
    module: &str,
    text: String,
    statement: &str,
) -> Result<(), Error> {
    draft.create(format!("{OPERATOR}/{module}.rs"), text)?;
    draft.edit(format!("{OPERATOR}/lib.rs"), |lib| {
        lib.declare_module("", module)?;
        lib.add_statement(SET_UP, statement)
    })
}
