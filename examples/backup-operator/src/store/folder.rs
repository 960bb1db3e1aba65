//! A store that is a folder, which the Jobs may have filled with any names and links.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crdsmith::controller::{Error, Key, Result};
use tokio::task::spawn_blocking;

/// Makes the namespace's folder, so that the store is not empty. It never makes the store itself.
pub async fn prepare(root: PathBuf, yedek: Key) -> Result<()> {
    let make = move || fs::create_dir(of_namespace(&root, &yedek));
    Ok(unless(
        ErrorKind::AlreadyExists,
        spawn_blocking(make).await?,
    )?)
}

/// Deletes the Yedek's folder, and follows no link.
pub async fn delete(root: PathBuf, yedek: Key) -> Result<()> {
    spawn_blocking(move || {
        check_mounted(&root)?;
        let namespace = of_namespace(&root, &yedek);
        if namespace.is_symlink() {
            let link = namespace.display();
            return Err(Error::new(format!(
                "{link} is a link, so what it leads to may be others'"
            )));
        }
        let prefix = namespace.join(yedek.name());
        // A plain file of that name is beside the prefix, and not under it.
        if prefix.is_file() && !prefix.is_symlink() {
            return Ok(());
        }
        Ok(unless(ErrorKind::NotFound, fs::remove_dir_all(prefix))?)
    })
    .await?
}

/// A mount point with no volume on it is an empty folder.
fn check_mounted(root: &Path) -> Result<()> {
    let unreadable = |error| Error::from(error).context("the store is unreadable");
    if fs::read_dir(root).map_err(unreadable)?.next().is_none() {
        let message =
            "the store is empty, so its volume may not be mounted; if it is, put any file into it";
        return Err(Error::new(message));
    }
    Ok(())
}

fn of_namespace(root: &Path, yedek: &Key) -> PathBuf {
    root.join(yedek.namespace().unwrap_or_default())
}

/// Takes an error of this kind for a success.
fn unless(kind: ErrorKind, result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == kind => Ok(()),
        result => result,
    }
}
