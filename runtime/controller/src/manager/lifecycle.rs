//! The order in which an operator starts and stops.
//!
//! Up: the webhook, the HTTP endpoints, the sender of Events, the caches, every replica's tasks, the
//! Lease, and last the leader's work. Down: that work, the Lease, the waiting Events, those tasks,
//! the endpoints, the webhook, and last the caches that it reads. Each spawned part is held by a
//! handle that ends it on drop, so an early return or a dropped future leaves nothing running.

use std::future::pending;
use std::mem;
use std::pin::pin;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::builder::Manager;
use super::lease::Elector;
use super::tasks::{first_failure, lead};
#[cfg(feature = "webhook")]
use super::webhook::start as start_webhook;
use super::{http, process};
use crate::cache::InformerFactory;
use crate::error::{Error, Result};
use crate::log::LOG_TARGET;
use crate::metrics::{ControllerFamilies, register_leader, register_process};
use crate::object::Key;
use crate::support::Task;

const EVENT_FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

impl Manager {
    /// Runs until SIGTERM or Ctrl-C.
    ///
    /// # Errors
    ///
    /// As for [`run_until`](Self::run_until).
    pub async fn run(self) -> Result<()> {
        self.run_until(process::termination()?).await
    }

    /// Runs until `shutdown` ends. Then it starts no more passes, lets the running ones finish,
    /// releases the Lease and sends the waiting Events. The webhook serves on meanwhile, and for at
    /// least `--webhook-shutdown-delay`. Dropping the future stops everything at once instead, as a
    /// crash would.
    ///
    /// # Errors
    ///
    /// When the Lease is lost, a task fails, the webhook can't start, a hook has no handler, two
    /// controllers have one name, or passes outlast `--graceful-shutdown-timeout`. The process
    /// should then exit.
    pub async fn run_until(mut self, shutdown: impl Future<Output = ()>) -> Result<()> {
        let tasks = take_leader_tasks(&mut self)?;
        let _stop_watches = self.informers().stop_token().drop_guard();
        // The webhook is first up and outlasts the work, because the server may need it for any
        // read or write of ours.
        let asked = CancellationToken::new();
        let done = CancellationToken::new();
        let webhook = start_webhook(&mut self, asked.clone(), done.clone()).await?;
        let shutdown = async {
            shutdown.await;
            asked.cancel();
        };
        let result = operate(self, tasks, shutdown).await;
        done.cancel();
        if let Some(webhook) = webhook {
            webhook.await?;
        }
        result
    }
}

#[cfg(not(feature = "webhook"))]
async fn start_webhook(
    _: &mut Manager,
    _: CancellationToken,
    _: CancellationToken,
) -> Result<Option<AbortOnDropHandle<()>>> {
    Ok(None)
}

/// Runs all but the webhook.
async fn operate(
    mut manager: Manager,
    tasks: Vec<Task>,
    shutdown: impl Future<Output = ()>,
) -> Result<()> {
    let mut elector = elector(&mut manager);
    let informers = manager.informers().clone();
    let caches = informers.clone();
    manager.add_ready_check("caches", move || check_synced(&caches));

    // These run on every replica, and until the very end.
    let mut servers = JoinSet::new();
    if let Some(listener) = manager.listener {
        tracing::info!(
            target: LOG_TARGET,
            addr = %listener.local_addr()?,
            "serving /healthz, /readyz and /metrics"
        );
        servers.spawn(http::serve(listener, manager.endpoints));
    } else if manager.endpoints.routes.is_some() {
        tracing::warn!(target: LOG_TARGET, "the operator's routes are not served without --http-addr");
    }
    let _publishing = AbortOnDropHandle::new(tokio::spawn(manager.publisher.run()));
    informers.start();
    let stop_tasks = informers.stop_token().child_token();
    let _stop_tasks = stop_tasks.clone().drop_guard();
    for task in manager.replica_tasks {
        servers.spawn(task(stop_tasks.clone()));
    }

    let mut stopped = pin!(async {
        tokio::select! {
            () = shutdown => Ok(()),
            error = first_failure(&mut servers) => Err(error),
        }
    });
    tokio::select! {
        biased;
        result = become_leader(&informers, elector.as_mut()) => result?,
        result = &mut stopped => return result,
    }

    let grace = manager.options.graceful_shutdown_timeout;
    let result = tokio::select! {
        result = lead(tasks, stopped, grace) => result,
        // Another replica may be leading by now, so the passes are dropped where they stand.
        error = stay_leader(elector.as_mut()) => return Err(error),
    };

    if let Some(elector) = &elector {
        elector.release().await;
    }
    let flushed = manager.services.events.flush();
    if timeout(EVENT_FLUSH_TIMEOUT, flushed).await.is_err() {
        tracing::warn!(target: LOG_TARGET, "some Events were not sent");
    }
    result
}

/// Waits for the caches, and then for the Lease if there is an election.
async fn become_leader(informers: &InformerFactory, elector: Option<&mut Elector>) -> Result<()> {
    if !informers.wait_for_sync().await {
        return Err(Error::new(
            "the informers were shut down before the caches had synced",
        ));
    }
    tracing::info!(target: LOG_TARGET, "the caches have synced");
    if let Some(elector) = elector {
        elector.acquire().await;
    }
    Ok(())
}

/// Returns only when the Lease is lost.
async fn stay_leader(elector: Option<&mut Elector>) -> Error {
    match elector {
        Some(elector) => elector.hold().await,
        None => pending().await,
    }
}

fn check_synced(informers: &InformerFactory) -> Result<()> {
    let unsynced = informers.survey().unsynced().join(", ");
    if unsynced.is_empty() {
        return Ok(());
    }
    Err(Error::new(format!("waiting for {unsynced}")))
}

/// The controllers and the tasks. The controllers' informers and metrics exist from now, on a
/// standby too.
fn take_leader_tasks(manager: &mut Manager) -> Result<Vec<Task>> {
    let controllers = mem::take(&mut manager.controllers);
    let names = Vec::from_iter(controllers.iter().map(|controller| controller.name()));
    check_controller_names(&names)?;

    register_process(manager.registry());
    let families = ControllerFamilies::register(manager.registry());
    let mut tasks = mem::take(&mut manager.tasks);
    for controller in controllers {
        let metrics = families.metrics_of(controller.name());
        tasks.push(controller.prepare(manager.services.clone(), metrics));
    }
    Ok(tasks)
}

fn check_controller_names(names: &[&str]) -> Result<()> {
    for (index, name) in names.iter().enumerate() {
        if names[..index].contains(name) {
            return Err(Error::new(format!("two controllers are named {name:?}")));
        }
        // The name goes into metric labels as it is.
        if name.is_empty() || name.contains(['"', '\\', '\n']) {
            return Err(Error::new(format!(
                "{name:?} won't do as a controller's name: use a plain word"
            )));
        }
    }
    Ok(())
}

/// This replica's part in the election, if there is one.
fn elector(manager: &mut Manager) -> Option<Elector> {
    if !manager.options.leader_elect {
        return None;
    }
    let lease = manager.services.name.clone();
    let leading = register_leader(manager.registry(), &lease);
    let lease = Key::namespaced(manager.system_namespace(), lease);
    let connection = manager.services.connection.clone();
    let identity = manager.identity.clone();
    let elector = Elector::new(connection, lease, identity, &manager.options, leading);
    manager.add_ready_check("lease", elector.ready_check());
    Some(elector)
}
