//! Runs the webhook as a part of the manager.

use std::mem;

use crdsmith_webhook::admission::Hooks;
use crdsmith_webhook::{Server, crd_names, register_metrics};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::builder::Manager;
use crate::error::{Error, Result};

/// Serves conversions and hooks, if there are any, and makes `/readyz` wait for that.
///
/// It stops once the manager's work is `done`, and no sooner than the delay after it was `asked` to.
pub(super) async fn start(
    manager: &mut Manager,
    asked: CancellationToken,
    done: CancellationToken,
) -> Result<Option<AbortOnDropHandle<()>>> {
    if manager.options.no_webhook {
        return Ok(None);
    }
    let hooks = take_hooks(manager);
    if hooks.is_empty() && crd_names().is_empty() {
        hooks.check()?;
        return Ok(None);
    }
    let client = manager.client().clone();
    let namespace = manager.system_namespace();
    let mut options = manager.options.webhook.clone();
    if let Some(service) = &manager.options.conversion_service {
        options.conversion_service = Some(service.clone());
    }
    let server = Server::bind_with(client, &namespace, &options, hooks).await?;

    register_metrics(manager.registry());
    let readiness = server.readiness();
    manager.add_ready_check("webhook", move || {
        if readiness.is_ready() {
            Ok(())
        } else {
            Err(Error::new("the webhook isn't served yet"))
        }
    });

    let delay = manager.options.webhook_shutdown_delay;
    let leaving = asked.clone().cancelled_owned();
    let shutdown = async move {
        // The Service drops the pod while the passes finish. Of a failure it knows nothing.
        done.run_until_cancelled(asked.cancelled()).await;
        if asked.is_cancelled() {
            tokio::time::sleep(delay).await;
        }
        done.cancelled().await;
    };
    let serving = server.run_leaving(leaving, shutdown);
    Ok(Some(AbortOnDropHandle::new(tokio::spawn(serving))))
}

/// Conversion must answer at once, as filling a cache may need it. Hooks wait for the caches.
fn take_hooks(manager: &mut Manager) -> Hooks {
    let mut hooks = mem::replace(&mut manager.hooks, Hooks::new(&manager.services.name));
    if let Some(name) = &manager.options.webhook_configuration {
        hooks.configuration(name);
    }
    let informers = manager.informers().clone();
    hooks.wait_for(async move { _ = informers.wait_for_sync().await });
    hooks
}
