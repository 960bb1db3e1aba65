//! Finds the control plane's binaries, or installs them.
//!
//! An installation goes into a conda prefix in the user's cache folder. Test processes run side by
//! side, so a lock file lets one install while the others wait.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::command;
use crate::error::Error;
use crate::packages::Release;

/// In order of preference.
const INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// The absolute path of one of the control plane's binaries. Of a release that is `asked` for, one
/// that the user has is taken only if it says that it is of that release.
pub(crate) fn locate(name: &'static str, asked: Option<Release>) -> Result<PathBuf, Error> {
    let fits = |program: &PathBuf| {
        asked.is_none_or(|release| !name.starts_with("kube-") || is_of(release, program))
    };
    if let Some(own) = find(name, &users_folders()).filter(fits) {
        return Ok(own);
    }
    let release = asked.unwrap_or(Release::DEFAULT);
    let packages = release.packages();
    cached(
        name,
        &release.folder(),
        &packages.each_ref().map(String::as_str),
    )
}

/// The absolute path of a program that `packages` have, which are installed into the cache's `folder`.
pub(crate) fn locate_in(
    name: &'static str,
    folder: &str,
    packages: &[&str],
) -> Result<PathBuf, Error> {
    find(name, &users_folders()).map_or_else(|| cached(name, folder, packages), Ok)
}

fn users_folders() -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(variable("KUBEBUILDER_ASSETS"));
    folders.extend(folders_on_path());
    folders
}

fn is_of(release: Release, server: &Path) -> bool {
    let said = command::output(Command::new(server).arg("--version"), "");
    said.is_ok_and(|said| said.contains(&format!("v{}.", release.version())))
}

/// The program in the cache's `folder`, where it is installed if need be.
fn cached(name: &'static str, folder: &str, packages: &[&str]) -> Result<PathBuf, Error> {
    let prefix = prefix(folder).ok_or(Error::NotInstalled(name))?;
    if let Some(found) = find(name, &[prefix.join("bin")]) {
        return Ok(found);
    }
    let installer = installer().ok_or(Error::NotInstalled(name))?;
    install(name, packages, &installer, &prefix)
}

/// The path in an environment variable. An empty one counts as unset.
fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn folders_on_path() -> Vec<PathBuf> {
    match variable("PATH") {
        Some(path) => env::split_paths(&path).collect(),
        None => Vec::new(),
    }
}

/// Where the packages are installed, if the user has a cache folder.
fn prefix(folder: &str) -> Option<PathBuf> {
    let cache = match variable("XDG_CACHE_HOME") {
        Some(cache) => cache,
        None => env::home_dir()?.join(".cache"),
    };
    path::absolute(cache.join(folder)).ok()
}

fn installer() -> Option<PathBuf> {
    let folders = folders_on_path();
    INSTALLERS.iter().find_map(|name| find(name, &folders))
}

/// The first program of this name in `folders`.
fn find(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    folders
        .iter()
        .filter_map(|folder| path::absolute(folder.join(name)).ok())
        .find(|file| is_executable(file))
}

fn is_executable(file: &Path) -> bool {
    let Ok(metadata) = file.metadata() else {
        return false;
    };
    metadata.is_file() && metadata.permissions().mode() & 0o111 != 0
}

/// Installs beside the prefix and renames, so that the prefix is either whole or absent.
fn install(
    name: &str,
    packages: &[&str],
    installer: &Path,
    prefix: &Path,
) -> Result<PathBuf, Error> {
    let failed = |cause| Error::io(format!("install into {}", prefix.display()))(cause);
    let folders = [prefix.join("bin")];

    let _lock = lock(&prefix.with_extension("lock")).map_err(failed)?;
    // Whoever held the lock may have done the work.
    if let Some(found) = find(name, &folders) {
        return Ok(found);
    }

    // Not `eprintln!`, which the test harness holds back: this wait needs explaining.
    let _ = writeln!(
        io::stderr(),
        "installing {} into {}",
        packages.join(", "),
        prefix.display()
    );
    let partial = prefix.with_extension("partial");
    remove_if_present(&partial).map_err(failed)?;
    if let Err(error) = run_installer(installer, packages, &partial) {
        // The installer's error matters more, and the next attempt removes what is left.
        let _ = remove_if_present(&partial);
        return Err(error);
    }
    remove_if_present(prefix).map_err(failed)?;
    fs::rename(&partial, prefix).map_err(failed)?;

    find(name, &folders)
        .ok_or_else(|| failed(io::Error::other(format!("the packages hold no `{name}`"))))
}

fn run_installer(installer: &Path, packages: &[&str], prefix: &Path) -> Result<(), Error> {
    let mut create = Command::new(installer);
    create.args(["create", "--quiet", "--yes"]);
    create.args(["--override-channels", "--channel", "conda-forge"]);
    create.arg("--prefix").arg(prefix);
    create.args(packages);
    command::output(&mut create, "")?;
    Ok(())
}

/// Waits for the lock, which lasts until the file is dropped.
fn lock(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}

fn remove_if_present(folder: &Path) -> io::Result<()> {
    if folder.try_exists()? {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
