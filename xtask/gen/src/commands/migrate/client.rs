//! Connects to the cluster, and reads its errors.

use std::error::Error as StdError;

use crdsmith_net::{Connection, Terms};
use kube::Config;
use kube::api::PatchParams;
use kube::config::{KubeConfigOptions, Kubeconfig};

use super::args::Args;

/// How often to try an object, or the CRD, that others keep changing.
pub(super) const ATTEMPTS: usize = 10;

pub(super) const NOT_FOUND: u16 = 404;
pub(super) const CONFLICT: u16 = 409;
pub(super) const GONE: u16 = 410;

pub(super) async fn connect(args: &Args) -> Result<Connection, Box<dyn StdError>> {
    // The user's crates may enable rustls's other provider too, and it panics if nobody chooses.
    #[allow(deprecated, reason = "ring is the provider that this crate builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let options = KubeConfigOptions {
        context: args.context.clone(),
        ..KubeConfigOptions::default()
    };
    let config = match &args.kubeconfig {
        Some(path) => {
            let kubeconfig = Kubeconfig::read_from(path)?;
            Config::from_custom_kubeconfig(kubeconfig, &options).await?
        }
        None if args.context.is_some() => Config::from_kubeconfig(&options).await?,
        None => Config::infer().await?,
    };
    Ok(Connection::open(config, Terms::default())?)
}

/// The server's own words, or else the deepest cause.
pub(super) fn explain(error: &kube::Error) -> String {
    if let kube::Error::Api(status) = error {
        return status.message.clone();
    }
    let mut deepest: &dyn StdError = error;
    while let Some(cause) = deepest.source() {
        deepest = cause;
    }
    deepest.to_string()
}

/// For every write, so that none is stored in a dry run.
pub(super) fn patch_params(args: &Args) -> PatchParams {
    PatchParams {
        dry_run: args.dry_run,
        ..PatchParams::default()
    }
}
