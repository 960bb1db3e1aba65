//! Waits until a server that was just started is ready.
//!
//! Each server has a question that the administrator puts to the API server again and again. The
//! wait ends early if a process exits, and the error then shows that process's log.

use std::time::Duration;
use std::{panic, thread};

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::api::GetParams;
use kube::{Api, Client};

use crate::error::Error;
use crate::identity::Identity;
use crate::process::Process;
use crate::wait;

/// Each question is bounded, as whoever won a race for the port may never answer.
const ANSWER_DEADLINE: Duration = Duration::from_secs(wait::DEADLINE.as_secs() / 10);

/// Blocks until the API server is ready, or it or etcd has exited.
pub(crate) fn await_api_server(
    admin: &Identity,
    api_server: &mut Process,
    etcd: &mut Process,
) -> Result<(), Error> {
    block_on(async || await_ready(admin, api_server, Some(etcd), api_server_is_ready).await)
}

/// Blocks until kube-controller-manager is at work, or has exited.
pub(crate) fn await_controllers(admin: &Identity, controllers: &mut Process) -> Result<(), Error> {
    block_on(async || await_ready(admin, controllers, None, controllers_are_ready).await)
}

async fn api_server_is_ready(client: &Client) -> bool {
    let readyz = kube::core::Request::new("")
        .get("readyz", &GetParams::default())
        .expect("a valid path");
    if client.request_text(readyz).await.is_err() {
        return false;
    }
    let namespaces = Api::<Namespace>::all(client.clone());
    namespaces.get("default").await.is_ok()
}

/// The role `admin` has no rules until a controller gathers them from other roles.
async fn controllers_are_ready(client: &Client) -> bool {
    let roles = Api::<ClusterRole>::all(client.clone());
    let Ok(role) = roles.get("admin").await else {
        return false;
    };
    let rules = role.rules.iter().flatten();
    let mut resources = rules.flat_map(|rule| rule.resources.iter().flatten());
    resources.any(|resource| resource == "pods")
}

/// Asks `is_ready` until it holds, or `server` or its `dependency` has exited.
async fn await_ready(
    admin: &Identity,
    server: &mut Process,
    mut dependency: Option<&mut Process>,
    is_ready: impl AsyncFn(&Client) -> bool,
) -> Result<(), Error> {
    let client = admin.client();
    let look = async || {
        let answer = tokio::time::timeout(ANSWER_DEADLINE, is_ready(&client)).await;
        if let Some(dependency) = &mut dependency
            && dependency.exit_status().is_some()
        {
            return Some(Err(dependency.failure()));
        }
        if server.exit_status().is_some() {
            return Some(Err(server.failure()));
        }
        (answer == Ok(true)).then_some(Ok(()))
    };
    match wait::poll(look).await {
        Ok(outcome) => outcome,
        Err(_gave_up) => Err(server.failure()),
    }
}

/// Runs `work` on a thread of its own, as the caller may be inside a runtime already.
fn block_on(work: impl AsyncFnOnce() -> Result<(), Error> + Send) -> Result<(), Error> {
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(Error::io("start a Tokio runtime"))?;
        runtime.block_on(work())
    };
    let joined = thread::scope(|scope| scope.spawn(run).join());
    joined.unwrap_or_else(|payload| panic::resume_unwind(payload))
}
