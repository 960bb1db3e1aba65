//! The controllers: they read the caches, ask `decide` what to do, and do it.

mod caches;
mod confirm;
mod pass;
mod reconcilers;
mod steps;

use crdsmith::controller::{Manager, Options, Result};

use self::caches::{Caches, Shared};
use self::reconcilers::{ClusterTemplates, Templates};
use crate::NAME;

/// The operator's command line.
#[derive(Debug, clap::Parser)]
#[command(name = NAME, version, about, long_about = None)]
pub struct Args {
    /// Grant even while the admission policy is missing. Whoever can write a template can then become cluster-admin
    #[arg(long)]
    allow_unguarded: bool,
    #[command(flatten)]
    manager: Options,
}

/// Runs the operator until SIGTERM or Ctrl-C.
///
/// # Errors
///
/// When it can't start, or loses its Lease.
#[crdsmith::rbac(manager)]
pub async fn run(args: Args) -> Result<()> {
    let mut manager = Manager::new(NAME, args.manager).await?;
    if args.allow_unguarded {
        tracing::warn!(
            "--allow-unguarded: templates are granted even if nothing has checked their authors' rights"
        );
    }
    let informers = manager.informers().clone();
    let shared = Shared::new(&informers, !args.allow_unguarded)?;
    manager
        .add(Caches::new(&informers, shared.clone())?.controller("rolebindingtemplate", Templates));
    manager.add(
        Caches::new(&informers, shared)?.controller("clusterrolebindingtemplate", ClusterTemplates),
    );
    manager.run().await
}
