//! The order in which an operator starts and stops.

use std::future::pending;
use std::pin::pin;
use std::time::Duration;

use kube::Api;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::lease::Elector;
use super::{Manager, Task, http};
use crate::error::{Error, Result};
use crate::metrics;

const EVENT_FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) async fn run(mut manager: Manager, shutdown: impl Future<Output = ()>) -> Result<()> {
    let tasks = leader_tasks(&mut manager)?;
    // The webhook is first up and last down, because the server may need it for any read or write of ours.
    let stop_webhook = CancellationToken::new();
    let webhook = start_webhook(&mut manager, stop_webhook.clone()).await?;
    let result = operate(manager, tasks, shutdown).await;
    stop_webhook.cancel();
    if let Some(webhook) = webhook {
        webhook.await?;
    }
    result
}

#[cfg(feature = "webhook")]
async fn start_webhook(
    manager: &mut Manager,
    stop: CancellationToken,
) -> Result<Option<AbortOnDropHandle<()>>> {
    use crdsmith_webhook::{Server, crd_names};

    if manager.options.no_webhook || crd_names().is_empty() {
        return Ok(None);
    }
    let server = Server::bind(
        manager.client().clone(),
        &manager.system_namespace(),
        &manager.options.webhook,
    )
    .await?;
    let readiness = server.readiness();
    manager.add_ready_check("webhook", move || {
        if readiness.is_ready() {
            Ok(())
        } else {
            Err(Error::new("conversions aren't served yet"))
        }
    });
    Ok(Some(AbortOnDropHandle::new(tokio::spawn(
        server.run(stop.cancelled_owned()),
    ))))
}

#[cfg(not(feature = "webhook"))]
async fn start_webhook(
    _: &mut Manager,
    _: CancellationToken,
) -> Result<Option<AbortOnDropHandle<()>>> {
    Ok(None)
}

async fn operate(
    mut manager: Manager,
    tasks: Vec<Task>,
    shutdown: impl Future<Output = ()>,
) -> Result<()> {
    let mut elector = elector(&mut manager);
    let informers = manager.informers().clone();
    let _stop_watches = informers.stop_token().drop_guard();
    let caches = informers.clone();
    manager.add_ready_check("caches", move || match caches.unsynced().join(", ") {
        waiting if waiting.is_empty() => Ok(()),
        waiting => Err(Error::new(format!("waiting for {waiting}"))),
    });

    // These run on every replica, and until the very end.
    let mut servers = JoinSet::new();
    if let Some(listener) = manager.listener {
        tracing::info!(addr = %listener.local_addr()?, "serving /healthz, /readyz and /metrics");
        servers.spawn(http::serve(listener, manager.endpoints));
    }
    let flush = CancellationToken::new();
    let events = AbortOnDropHandle::new(tokio::spawn(manager.publisher.run(flush.clone())));
    informers.start();

    let mut stopped = pin!(async {
        tokio::select! {
            () = shutdown => Ok(()),
            error = first_failure(&mut servers) => Err(error),
        }
    });
    let elected = async {
        informers.wait_for_sync().await;
        tracing::info!("the caches have synced");
        if let Some(elector) = &mut elector {
            elector.acquire().await;
        }
    };
    tokio::select! {
        biased;
        () = elected => {}
        result = &mut stopped => return result,
    }

    let lost = async {
        match &mut elector {
            Some(elector) => elector.hold().await,
            None => pending().await,
        }
    };
    let result = tokio::select! {
        result = lead(tasks, stopped, manager.options.graceful_shutdown_timeout) => result,
        // Another replica may be leading by now, so the passes are dropped where they stand.
        error = lost => return Err(error),
    };
    if let Some(elector) = &elector {
        elector.release().await;
    }
    flush.cancel();
    if timeout(EVENT_FLUSH_TIMEOUT, events).await.is_err() {
        tracing::warn!("some Events were not sent");
    }
    result
}

/// Runs the leader's work until `stopped` or a failure. None of it is running when this returns.
async fn lead(
    tasks: Vec<Task>,
    stopped: impl Future<Output = Result<()>>,
    grace: Duration,
) -> Result<()> {
    let stop = CancellationToken::new();
    let mut running: JoinSet<_> = tasks.into_iter().map(|task| task(stop.clone())).collect();
    let result = tokio::select! {
        result = stopped => result,
        error = first_failure(&mut running) => Err(error),
    };
    tracing::info!("shutting down");
    stop.cancel();
    let drained = timeout(grace, async {
        while running.join_next().await.is_some() {}
    })
    .await;
    running.shutdown().await;
    result.and(drained.map_err(|_| {
        Error::new(format!(
            "reconciles were still running {grace:?} after shutdown began"
        ))
    }))
}

async fn first_failure(tasks: &mut JoinSet<Result<()>>) -> Error {
    while let Some(ended) = tasks.join_next().await {
        if let Err(error) = ended.unwrap_or_else(|error| Err(error.into())) {
            return error;
        }
    }
    pending().await
}

/// The controllers and the tasks. The controllers' informers and metrics exist from now, on a standby too.
fn leader_tasks(manager: &mut Manager) -> Result<Vec<Task>> {
    let controllers = std::mem::take(&mut manager.controllers);
    let names: Vec<&str> = controllers
        .iter()
        .map(|controller| controller.name())
        .collect();
    for (at, name) in names.iter().enumerate() {
        if names[..at].contains(name) {
            return Err(Error::new(format!("two controllers are named {name:?}")));
        }
        // The name goes into metric labels as it is.
        if name.is_empty() || name.contains(['"', '\\', '\n']) {
            return Err(Error::new(format!(
                "{name:?} won't do as a controller's name: use a plain word"
            )));
        }
    }
    let metrics = metrics::register(manager.registry(), &names);
    let mut tasks = std::mem::take(&mut manager.tasks);
    for (controller, metrics) in controllers.into_iter().zip(metrics) {
        controller.make_informers(manager.informers());
        let services = manager.services.clone();
        tasks.push(Box::new(|stop| controller.run(services, metrics, stop)));
    }
    Ok(tasks)
}

fn elector(manager: &mut Manager) -> Option<Elector> {
    manager.options.leader_elect.then(|| {
        let name = manager.services.name.clone();
        let leading = metrics::register_leader(manager.registry(), &name);
        let api = Api::namespaced(manager.client().clone(), &manager.system_namespace());
        Elector::new(
            api,
            name,
            manager.identity.clone(),
            &manager.options,
            leading,
        )
    })
}
