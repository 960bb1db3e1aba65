//! Connects to the cluster, and reads its errors.

use std::error::Error as StdError;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};

use super::args::Args;
use crate::error::Error;

/// How often to try an object, or the CRD, that others keep changing.
pub(super) const ATTEMPTS: usize = 10;

pub(super) const NOT_FOUND: u16 = 404;
pub(super) const CONFLICT: u16 = 409;
pub(super) const GONE: u16 = 410;

pub(super) async fn connect(args: &Args) -> Result<Client, Box<dyn StdError>> {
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
    Ok(Client::try_from(config)?)
}

pub(super) async fn get_crd(
    crds: &Api<CustomResourceDefinition>,
    name: &str,
) -> Result<CustomResourceDefinition, Error> {
    crds.get(name).await.map_err(|error| {
        let mut message = format!("can't get the CRD {name}: {}", explain(&error));
        if has_code(&error, NOT_FOUND) {
            message.push_str("; `kubectl get crds` lists their names");
        }
        Error(message)
    })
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

pub(super) fn has_code(error: &kube::Error, code: u16) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == code)
}
