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

/// Runs the operator until SIGTERM or Ctrl-C. The markers are for the manager's Events, Lease and webhook.
///
/// # Errors
///
/// When it can't start, or loses its Lease.
#[crdsmith::rbac(group = "events.k8s.io", resources = ["events"], verbs(create, patch))]
#[crdsmith::rbac(group = "coordination.k8s.io", resources = ["leases"], namespace = "rbac-operator-system", verbs(create))]
#[crdsmith::rbac(
    group = "coordination.k8s.io",
    resources = ["leases"],
    namespace = "rbac-operator-system",
    resource_names = ["rbac-operator"],
    verbs(get, update)
)]
#[crdsmith::rbac(group = "", resources = ["secrets"], namespace = "rbac-operator-system", verbs(create))]
#[crdsmith::rbac(
    group = "",
    resources = ["secrets"],
    namespace = "rbac-operator-system",
    resource_names = ["conversion-webhook-cert"],
    verbs(get, update)
)]
#[crdsmith::rbac(
    group = "apiextensions.k8s.io",
    resources = ["customresourcedefinitions"],
    resource_names = ["rolebindingtemplates.rbac.crdsmith.io"],
    verbs(list, watch, patch)
)]
pub async fn run(args: Args) -> Result<()> {
    let mut manager = Manager::new(NAME, args.manager).await?;
    if args.allow_unguarded {
        tracing::warn!("--allow-unguarded: templates are granted even if nothing has checked their authors' rights");
    }
    let informers = manager.informers().clone();
    let shared = Shared::new(&informers, !args.allow_unguarded)?;
    manager.add(Caches::new(&informers, shared.clone())?.controller("rolebindingtemplate", Templates));
    manager.add(Caches::new(&informers, shared)?.controller("clusterrolebindingtemplate", ClusterTemplates));
    manager.run().await
}
