//! Finds the control plane's binaries, or installs them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, process::Command};

use crate::{Error, process};

pub(crate) const PACKAGES: [&str; 3] = [
    "kubernetes-server=1.34.3",
    "kubernetes-client=1.34.3",
    "etcd",
];

/// The absolute path of one of the control plane's binaries.
pub(crate) fn locate(name: &'static str) -> Result<PathBuf, Error> {
    let prefix = prefix();
    let folders = variable("KUBEBUILDER_ASSETS")
        .into_iter()
        .chain(path())
        .chain(prefix.iter().map(|it| it.join("bin")));
    if let Some(found) = find(name, folders) {
        return Ok(found);
    }
    let installer = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find_map(|tool| find(tool, path()));
    let (Some(installer), Some(prefix)) = (installer, prefix) else {
        return Err(Error::NotInstalled(name));
    };
    install(name, &installer, &prefix)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn path() -> Vec<PathBuf> {
    variable("PATH")
        .map(|path| env::split_paths(&path).collect())
        .unwrap_or_default()
}

fn prefix() -> Option<PathBuf> {
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")))?;
    std::path::absolute(cache.join("crdsmith-k8s")).ok()
}

fn find(name: &str, folders: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let executable = |file: &PathBuf| {
        file.metadata()
            .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    folders
        .into_iter()
        .filter_map(|folder| std::path::absolute(folder.join(name)).ok())
        .find(executable)
}

/// Installs beside the prefix and renames, so that the prefix is either whole or absent.
fn install(name: &'static str, installer: &Path, prefix: &Path) -> Result<PathBuf, Error> {
    let failed = || Error::io(format!("install into {}", prefix.display()));
    let installed = || find(name, [prefix.join("bin")]);
    let _lock = lock(&prefix.with_extension("lock")).map_err(failed())?;
    if let Some(found) = installed() {
        return Ok(found);
    }

    // Not `eprintln!`, which the test harness holds back: this wait needs explaining.
    let _ = writeln!(
        io::stderr(),
        "installing {} into {}",
        PACKAGES.join(", "),
        prefix.display()
    );
    let partial = prefix.with_extension("partial");
    remove(&partial).map_err(failed())?;
    let mut command = Command::new(installer);
    command.args([
        "create",
        "--quiet",
        "--yes",
        "--override-channels",
        "--channel",
        "conda-forge",
        "--prefix",
    ]);
    if let Err(error) = process::output(command.arg(&partial).args(PACKAGES), "") {
        // The installer's error matters more, and the next attempt removes what is left.
        let _ = remove(&partial);
        return Err(error);
    }
    remove(prefix)
        .and_then(|()| fs::rename(&partial, prefix))
        .map_err(failed())?;
    installed().ok_or_else(|| failed()(io::Error::other(format!("the packages hold no `{name}`"))))
}

fn lock(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.try_exists()? {
        fs::remove_dir_all(folder)
    } else {
        Ok(())
    }
}
