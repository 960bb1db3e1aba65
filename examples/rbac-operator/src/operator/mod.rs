//! The controllers: they read the caches, ask `decide` what to do, and do it.
//!
//! A change in the `caches` `wakes` a template, and one of the two `reconcilers` makes a `pass`
//! over it. The pass plans from the caches, has the server `confirm` what it would grant, and then
//! runs the `steps`. At `admission`, a template's author is warned of a missing role.

mod admission;
mod args;
mod caches;
mod confirm;
mod pass;
mod reconcilers;
mod steps;
mod wakes;

use crdsmith::controller::{Error, Manager, Result};

pub use self::args::Args;
use self::caches::{Caches, Shared};
use self::reconcilers::{ClusterTemplates, Templates};
use crate::name::OPERATOR_NAME;

/// Runs the operator until SIGTERM or Ctrl-C.
///
/// # Errors
///
/// When it can't start, or loses its Lease.
#[crdsmith::rbac(manager)]
pub async fn run(args: Args) -> Result<()> {
    // It could not revoke what it doesn't watch.
    if !args.manager.watch_namespaces.is_empty() {
        return Err(Error::new(
            "--watch-namespace won't do: templates bind in any namespace",
        ));
    }
    let mut manager = Manager::new(OPERATOR_NAME, args.manager).await?;
    if args.allow_unguarded {
        tracing::warn!(
            "--allow-unguarded: templates are granted even if nothing has checked their authors' \
             rights"
        );
    }
    let informers = manager.informers().clone();
    let shared = Shared::new(&informers, !args.allow_unguarded)?;
    admission::add_hooks(&mut manager, &shared);

    let caches = Caches::new(&informers, shared.clone())?;
    manager.add(Templates::controller(caches));

    let caches = Caches::new(&informers, shared)?;
    manager.add(ClusterTemplates::controller(caches));

    manager.run().await
}
