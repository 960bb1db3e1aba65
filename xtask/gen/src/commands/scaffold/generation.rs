//! Keeps a draft only if the workspace's own `gen` then passes.

use std::fs;

use super::args::Generation;
use crate::error::Error;
use crate::io::cargo::{cannot_run, cargo};
use crate::io::draft::Draft;

/// What a build leaves in a workspace.
const BUILD_PRODUCTS: [&str; 2] = ["Cargo.lock", "target"];

/// Writes the files, and takes them back if the generators then fail.
pub(super) fn commit(draft: Draft, generation: &Generation) -> Result<(), Error> {
    if generation.no_generate {
        draft.commit(|| Ok(()))
    } else {
        draft.commit(|| generate(&draft))
    }
}

/// Only the workspace's own xtask has its types, and the crdsmith that it depends on.
fn generate(draft: &Draft) -> Result<(), Error> {
    let new_products = Vec::from_iter(BUILD_PRODUCTS.iter().filter(|it| !draft.is_taken(it)));
    let mut command = cargo();
    command.args(["run", "--package", "xtask", "--", "gen"]);
    let status = command
        .current_dir(&draft.folder)
        .status()
        .map_err(cannot_run)?;
    if status.success() {
        return Ok(());
    }
    for product in new_products {
        let path = draft.folder.join(product);
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    }
    let message = "`cargo xtask gen` failed, so every change was taken back\n\
                       help: to keep them and mend that yourself, add `--no-generate`";
    Err(Error(message.to_owned()))
}
