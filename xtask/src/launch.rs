//! Runs the RBAC operator against a local control plane. No pod runs there, so a process stands in for the Deployment.

use std::process::Command;

use crdsmith_envtest::{ControlPlane, Process, free_port};

use crate::Result;

/// The operator's kustomization, from the workspace's root.
pub const CONFIG: &str = "examples/rbac-operator/config";

/// The name under which the API server knows the operator.
pub const USER: &str = "system:serviceaccount:rbac-operator-system:rbac-operator";

/// Starts `command`, which takes the operator's flags, under the service account that [`CONFIG`] has installed.
pub async fn rbac_operator(plane: &ControlPlane, mut command: Command) -> Result<Process> {
    let account = plane
        .service_account("rbac-operator-system", "rbac-operator")
        .await?;
    let address = format!("127.0.0.1:{}", free_port()?);
    command.args([
        "--webhook-addr",
        &address,
        "--webhook-url",
        &format!("https://{address}/convert"),
    ]);
    command
        .env("KUBECONFIG", account.kubeconfig())
        .env_remove("HTTPS_PROXY")
        .env_remove("https_proxy");
    Ok(Process::spawn(
        &command,
        account.kubeconfig().with_extension("log"),
    )?)
}
