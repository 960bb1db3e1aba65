//! `cargo xtask cluster`: a control plane to try things on.

use crdsmith_envtest::ControlPlane;
use crdsmith_gen::__private::{Outcome, output};
use xtask::result::Result;

#[tokio::main(flavor = "current_thread")]
pub async fn run() -> Result<Outcome> {
    let plane = ControlPlane::start()?;
    plane.install_crds(&crdsmith::crds()).await?;
    plane.start_controllers()?;
    hold(&plane).await
}

/// Prints the kubeconfig's path, alone on standard output for scripts, and waits for Ctrl-C.
pub async fn hold(plane: &ControlPlane) -> Result<Outcome> {
    let kubeconfig = plane.kubeconfig().display();
    let kubectl = plane.kubectl_command();
    eprintln!("The control plane is up until Ctrl-C. In another terminal:\n");
    eprintln!("  export KUBECONFIG={kubeconfig}");
    eprintln!("  {} get crds\n", kubectl.get_program().display());
    output::print(&format!("{kubeconfig}\n"))?;
    tokio::signal::ctrl_c().await?;
    Ok(Outcome::Success)
}
