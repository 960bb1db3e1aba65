//! Runs the RBAC operator against a local control plane.
//!
//! No pod runs there, so a process stands in for the Deployment, with its service account and with
//! its webhook on loopback. Unlike `ControlPlane::start_pod` it takes no Lease, for which each restart
//! of a benchmark would wait.

use std::process::Command;

use crdsmith_envtest::{ControlPlane, Process, free_port};

use crate::result::Result;

/// The operator's kustomization, from the workspace's root.
pub const CONFIG: &str = "examples/rbac-operator/config";

/// The name under which the API server knows the operator.
pub const USER: &str = "system:serviceaccount:rbac-operator-system:rbac-operator";

/// Runs kubectl with these space-separated arguments, and gives what it printed.
pub fn kubectl(plane: &ControlPlane, arguments: &str) -> Result<String> {
    let arguments: Vec<&str> = arguments.split(' ').collect();
    Ok(plane.kubectl(&arguments, "")?)
}

/// Starts `command`, which takes the operator's flags, under the service account that [`CONFIG`]
/// has installed.
pub async fn rbac_operator(plane: &ControlPlane, mut command: Command) -> Result<Process> {
    let account = plane
        .service_account("rbac-operator-system", "rbac-operator")
        .await?;
    let address = format!("127.0.0.1:{}", free_port()?);
    let url = format!("https://{address}/convert");
    command.args(["--webhook-addr", &address, "--webhook-url", &url]);
    command.env("KUBECONFIG", account.kubeconfig());
    command.env_remove("HTTPS_PROXY").env_remove("https_proxy");
    let log = account.kubeconfig().with_extension("log");
    Ok(Process::spawn(&command, log)?)
}
