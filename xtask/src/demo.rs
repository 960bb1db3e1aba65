//! `cargo xtask demo`: the RBAC operator at work on a local control plane.

use std::env;
use std::process::Command;

use crdsmith_envtest::ControlPlane;
use crdsmith_gen::__private::{Outcome, hold, output};
use xtask::launch::{self, CONFIG, kubectl};
use xtask::result::Result;
use xtask::workspace;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Leave the control plane and the operator up until Ctrl-C
    #[arg(long)]
    keep: bool,
}

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: &Args) -> Result<Outcome> {
    env::set_current_dir(workspace::root())?;
    let plane = ControlPlane::start()?;
    show(&plane, &format!("apply --server-side -k {CONFIG}"))?;
    plane.await_crds().await?;
    plane.start_controllers()?;

    let mut program = Command::new(env::current_exe()?);
    program.arg("rbac-operator");
    let operator = launch::rbac_operator(&plane, program).await?;

    show(&plane, &format!("apply --server-side -f {CONFIG}/samples"))?;
    kubectl(
        &plane,
        "wait --for=condition=Ready --timeout=180s rbt,crbt --all",
    )
    .map_err(|error| format!("{error}\nthe operator's log:\n{}", operator.log()))?;
    show(&plane, "get rbt,crbt")?;
    let managed = "-l app.kubernetes.io/managed-by=rbac-operator";
    show(
        &plane,
        &format!("get rolebindings,clusterrolebindings -A {managed} -o wide"),
    )?;

    if args.keep {
        Ok(hold(&plane).await?)
    } else {
        Ok(Outcome::Success)
    }
}

/// Runs kubectl, and prints the command and its answer.
fn show(plane: &ControlPlane, arguments: &str) -> Result<()> {
    let answer = kubectl(plane, arguments)?;
    Ok(output::print(&format!(
        "$ kubectl {arguments}\n{answer}\n"
    ))?)
}

/// The process that [`run`] starts. Running it from here spares building the operator's own binary.
#[tokio::main]
pub async fn operate(args: rbac_operator::Args) -> Result<Outcome> {
    rbac_operator::run(args).await?;
    Ok(Outcome::Success)
}
