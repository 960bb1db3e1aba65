//! Starts the control plane, installs objects on it, and tells the user how to reach it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crdsmith_envtest::ControlPlane;
use crdsmith_rules::Kubernetes;
use serde_json::Value;

use crate::error::{Error, Outcome};
use crate::io::cargo::Metadata;
use crate::io::disk::failure;
use crate::io::folders::from_current_folder;
use crate::io::kubernetes::OldestServer;
use crate::io::linked::{Rendered, linked};
use crate::io::report::Warnings;
use crate::io::{output, workspace, yaml};

impl From<crdsmith_envtest::Error> for Error {
    fn from(error: crdsmith_envtest::Error) -> Self {
        Self(error.to_string())
    }
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn cluster(oldest: &OldestServer) -> Result<Outcome, Error> {
    let oldest = oldest.get()?;
    let generated = linked(None, oldest)?;
    if generated.report(Warnings::Skip) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    hold(&start_with(&generated.crds, oldest).await?).await
}

/// A server that is newer than those which can be installed must be the user's own.
pub(super) async fn start_with(
    crds: &[Rendered],
    oldest: Kubernetes,
) -> Result<ControlPlane, Error> {
    let plane = if oldest < Kubernetes::DEFAULT {
        ControlPlane::start_version(&oldest.to_string())?
    } else {
        ControlPlane::start()?
    };
    if !crds.is_empty() {
        apply(&plane, crds.iter().map(|crd| &crd.json))?;
        plane.await_crds().await?;
    }
    plane.start_controllers()?;
    Ok(plane)
}

/// As a user's own `kubectl apply --server-side`, so that theirs meets no conflict. It gives what
/// kubectl printed.
pub(super) fn apply<'a>(
    plane: &ControlPlane,
    objects: impl IntoIterator<Item = &'a Value>,
) -> Result<String, Error> {
    let arguments = ["apply", "--server-side", "--filename=-"];
    Ok(plane.kubectl(&arguments, &yaml::documents(objects))?)
}

/// Says how to reach the control plane, and waits for Ctrl-C.
///
/// # Errors
///
/// When the workspace's build folder or standard output can't be written.
pub async fn hold(plane: &ControlPlane) -> Result<Outcome, Error> {
    announce(plane, workspace::metadata()?)?;
    interrupted().await
}

pub(super) async fn interrupted() -> Result<Outcome, Error> {
    let signal = tokio::signal::ctrl_c().await;
    signal.map_err(|error| Error(format!("can't wait for Ctrl-C: {error}")))?;
    Ok(Outcome::Success)
}

/// The kubeconfig's path stands alone on standard output, for scripts.
pub(super) fn announce(plane: &ControlPlane, metadata: &Metadata) -> Result<(), Error> {
    let kubectl = write_kubectl(plane, &metadata.target_directory)?;
    let kubeconfig = plane.kubeconfig().display();
    eprintln!("The control plane is up until Ctrl-C. In another terminal:\n");
    eprintln!("  {} get crds\n", from_current_folder(kubectl).display());
    eprintln!("For other programs:\n");
    eprintln!("  export KUBECONFIG={kubeconfig}\n");
    output::print(&format!("{kubeconfig}\n"))
}

/// A script that runs the control plane's own kubectl on it. Once that is gone the script fails, and
/// never turns to another cluster.
fn write_kubectl(plane: &ControlPlane, folder: &Path) -> Result<PathBuf, Error> {
    let quoted = |path: &Path| format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
    let program = quoted(plane.kubectl_command().get_program().as_ref());
    let kubeconfig = quoted(plane.kubeconfig());
    let cache = quoted(&plane.kubeconfig().with_file_name("kubectl"));
    let script =
        format!("#!/bin/sh\nexec {program} --kubeconfig={kubeconfig} --cache-dir={cache} \"$@\"\n");

    let path = folder.join("kubectl");
    let written = fs::create_dir_all(folder)
        .and_then(|()| fs::write(&path, script))
        .and_then(|()| fs::set_permissions(&path, fs::Permissions::from_mode(0o755)));
    written.map_err(|error| failure("write", &path, &error))?;
    Ok(path)
}
