//! `cargo xtask demo`: the RBAC operator at work on a local control plane.

use std::env;
use std::process::Command;

use crdsmith_envtest::{ControlPlane, Process, free_port};
use crdsmith_gen::__private::{Outcome, output};

use crate::{Result, cluster, workspace};

const CONFIG: &str = "examples/rbac-operator/config";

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
    let show = |line: &str| -> Result<()> { Ok(output::print(&format!("$ kubectl {line}\n{}\n", kubectl(line)?))?) };

    show(&format!("apply --server-side -k {CONFIG}"))?;
    kubectl("wait --for=condition=Established --timeout=180s crd --all")?;
    plane.start_controllers()?;
    let operator = start_operator(&plane).await?;
    show(&format!("apply --server-side -f {CONFIG}/samples"))?;
    kubectl("wait --for=condition=Ready --timeout=180s rbt,crbt --all")
        .map_err(|error| format!("{error}\nthe operator's log:\n{}", operator.log()))?;
    show("get rbt,crbt")?;
    show("get rolebindings,clusterrolebindings -A -l app.kubernetes.io/managed-by=rbac-operator -o wide")?;

    if args.keep { cluster::hold(&plane).await } else { Ok(Outcome::Success) }
}

/// No pod runs here, so this program stands in for the Deployment, under the same service account.
async fn start_operator(plane: &ControlPlane) -> Result<Process> {
    let account = plane.service_account("rbac-operator-system", "rbac-operator").await?;
    let address = format!("127.0.0.1:{}", free_port()?);
    let mut command = Command::new(env::current_exe()?);
    command.args(["rbac-operator", "--webhook-addr", &address, "--webhook-url", &format!("https://{address}/convert")]);
    command.env("KUBECONFIG", account.kubeconfig()).env_remove("HTTPS_PROXY").env_remove("https_proxy");
    Ok(Process::spawn(&command, account.kubeconfig().with_extension("log"))?)
}

/// The process that [`start_operator`] starts. Running it from here spares building the operator's own binary.
#[tokio::main]
pub async fn operate(args: rbac_operator::Args) -> Result<Outcome> {
    rbac_operator::run(args).await?;
    Ok(Outcome::Success)
}
