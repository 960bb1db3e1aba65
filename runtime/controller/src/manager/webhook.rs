//! Runs the conversion webhook as a part of the manager.

use crdsmith_webhook::{Server, register_metrics};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::builder::Manager;
use crate::error::{Error, Result};

/// Serves conversions until `stop`, if any are wanted, and makes `/readyz` wait for them.
pub(super) async fn start(
    manager: &mut Manager,
    stop: CancellationToken,
) -> Result<Option<AbortOnDropHandle<()>>> {
    if !manager.options.serves_webhook() {
        return Ok(None);
    }
    let client = manager.client().clone();
    let namespace = manager.system_namespace();
    let server = Server::bind(client, &namespace, &manager.options.webhook).await?;

    register_metrics(manager.registry());
    let readiness = server.readiness();
    manager.add_ready_check("webhook", move || {
        if readiness.is_ready() {
            Ok(())
        } else {
            Err(Error::new("conversions aren't served yet"))
        }
    });

    let serving = tokio::spawn(server.run(stop.cancelled_owned()));
    Ok(Some(AbortOnDropHandle::new(serving)))
}
