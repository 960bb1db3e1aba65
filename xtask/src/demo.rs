//! `cargo xtask demo`: the RBAC operator at work on a local control plane.

use std::env;
use std::process::Command;

use crdsmith_envtest::ControlPlane;
use crdsmith_gen::__private::{Outcome, output};
use xtask::launch::{self, CONFIG};

use crate::{Result, cluster, workspace};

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
    let kubectl = |line: &str| plane.kubectl(&line.split(' ').collect::<Vec<_>>(), "");
    let show = |line: &str| -> Result<()> {
        Ok(output::print(&format!(
            "$ kubectl {line}\n{}\n",
            kubectl(line)?
        ))?)
    };

    show(&format!("apply --server-side -k {CONFIG}"))?;
    kubectl("wait --for=condition=Established --timeout=180s crd --all")?;
    plane.start_controllers()?;
    let mut program = Command::new(env::current_exe()?);
    program.arg("rbac-operator");
    let operator = launch::rbac_operator(&plane, program).await?;
    show(&format!("apply --server-side -f {CONFIG}/samples"))?;
    kubectl("wait --for=condition=Ready --timeout=180s rbt,crbt --all")
        .map_err(|error| format!("{error}\nthe operator's log:\n{}", operator.log()))?;
    show("get rbt,crbt")?;
    show(
        "get rolebindings,clusterrolebindings -A -l app.kubernetes.io/managed-by=rbac-operator -o wide",
    )?;

    if args.keep {
        cluster::hold(&plane).await
    } else {
        Ok(Outcome::Success)
    }
}

/// The process that [`run`] starts. Running it from here spares building the operator's own binary.
#[tokio::main]
pub async fn operate(args: rbac_operator::Args) -> Result<Outcome> {
    rbac_operator::run(args).await?;
    Ok(Outcome::Success)
}
