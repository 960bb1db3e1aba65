//! The loop that keeps the served certificate and the CRDs in step.
//!
//! A pass gets the certificates from their source, serves them, and patches each installed CRD that
//! doesn't match. It runs when a CRD changes, and on a timer. The server is ready after the first
//! pass that has seen every CRD and found nothing to patch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::Client;
use kube::api::{Api, Patch, PatchParams};
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::certificates::{Certificates, SecretStore, folder};
use crate::crds::{self, Sighting};
use crate::error::Error;
use crate::log::LOG_TARGET;
use crate::names::{FIELD_MANAGER, crd_names};
use crate::options::Options;
use crate::tls;

/// How often the folder is reread, and how soon a failure is tried again.
const RETRY: Duration = Duration::from_secs(1);
/// A request that hangs must not stop renewals.
const PASS_TIMEOUT: Duration = Duration::from_secs(30);
/// The most changes to CRDs that are taken in between two passes.
const SIGHTINGS_PER_PASS: usize = 64;

/// Where the certificates come from.
enum Source {
    Folder(PathBuf),
    Secret(Box<SecretStore>),
}

pub(crate) struct Keeper {
    api: Api<Crd>,
    source: Source,
    url: Option<String>,
    /// The CRDs to keep right.
    names: Vec<String>,
    /// Those that have been listed; `None` for one that is not installed.
    seen: BTreeMap<String, Option<Crd>>,
    identity: tls::Identity,
    ready: watch::Sender<bool>,
}

impl Keeper {
    /// Checks what can be checked without the cluster: the URL, and the certificate folder.
    pub fn new(
        client: Client,
        namespace: &str,
        options: &Options,
        identity: tls::Identity,
    ) -> Result<Self, Error> {
        if let Some(url) = &options.url
            && let Err(fault) = crds::url_host(url)
        {
            let url = url.clone();
            return Err(Error::Url { url, fault });
        }
        let source = match &options.cert_dir {
            Some(dir) => {
                let certificates = folder::read(dir).map_err(Error::Certificate)?;
                identity.set(certificates.pair);
                Source::Folder(dir.clone())
            }
            None => {
                let store = SecretStore::new(client.clone(), namespace, options);
                Source::Secret(Box::new(store))
            }
        };
        // Whoever fills the folder also sets `caBundle`, and then we need no rights in the cluster.
        let names = if options.cert_dir.is_some() && options.url.is_none() {
            Vec::new()
        } else {
            crd_names()
        };
        Ok(Self {
            api: Api::all(client),
            source,
            url: options.url.clone(),
            names,
            seen: BTreeMap::new(),
            identity,
            ready: watch::Sender::new(false),
        })
    }

    /// Tells whether the server is ready, and closes when the keeper is dropped.
    pub fn subscribe(&self) -> watch::Receiver<bool> {
        self.ready.subscribe()
    }

    /// Never returns.
    pub async fn run(mut self) {
        let mut sightings = crds::watch(&self.api, &self.names).ready_chunks(SIGHTINGS_PER_PASS);
        let mut last_fault = None;
        loop {
            let fault = match timeout(PASS_TIMEOUT, self.pass()).await {
                Ok(result) => result.err(),
                Err(_) => Some("the API server does not answer".to_owned()),
            };
            // A fault that lasts is logged once.
            if fault != last_fault
                && let Some(fault) = &fault
            {
                tracing::warn!(
                    target: LOG_TARGET,
                    "the conversion webhook will try again: {fault}"
                );
            }
            last_fault = fault;

            let pause = match &self.source {
                Source::Secret(store) if last_fault.is_none() => store.period(),
                _ => RETRY,
            };
            tokio::select! {
                Some(batch) = sightings.next() => {
                    for Sighting { name, crd } in batch {
                        self.seen.insert(name, crd);
                    }
                }
                () = sleep(pause) => {}
            }
        }
    }

    /// A CRD that can't be patched holds up no other, and the last such failure is the result.
    async fn pass(&self) -> Result<(), String> {
        // Read afresh on each pass: a CRD may have changed because another replica renewed the
        // certificate.
        let Some(Certificates { pair, ca_bundle }) = self.certificates().await? else {
            return Ok(());
        };
        self.identity.set(pair);

        let mut is_settled = self.has_seen_all();
        let mut result = Ok(());
        for (name, crd) in self.installed() {
            let patch = crds::next_patch(crd, self.url.as_deref(), ca_bundle.as_deref());
            let Some(patch) = patch else { continue };
            // Ready only once the watch shows the change, which is when the API server acts on it
            // too.
            is_settled = false;
            if let Err(error) = self.patch(name, patch).await {
                result = Err(format!("can't patch CRD {name}: {error}"));
            }
        }
        if is_settled {
            self.ready.send_replace(true);
        }
        result
    }

    /// `None` while it is too early to say which hosts a self-made certificate must name.
    async fn certificates(&self) -> Result<Option<Certificates>, String> {
        match &self.source {
            Source::Folder(dir) => folder::read(dir).map(Some),
            Source::Secret(store) => match self.hosts() {
                Some(hosts) => store.sync(&hosts).await.map(Some),
                None => Ok(None),
            },
        }
    }

    /// The names by which the API server calls the webhook, once they are known.
    fn hosts(&self) -> Option<BTreeSet<String>> {
        if let Some(url) = &self.url {
            return Some(crds::url_host(url).into_iter().collect());
        }
        if !self.has_seen_all() {
            return None;
        }
        let hosts = self.installed().filter_map(|(_, crd)| crds::host(crd));
        Some(hosts.collect())
    }

    fn has_seen_all(&self) -> bool {
        self.seen.len() == self.names.len()
    }

    fn installed(&self) -> impl Iterator<Item = (&String, &Crd)> {
        self.seen
            .iter()
            .filter_map(|(name, crd)| Some((name, crd.as_ref()?)))
    }

    async fn patch(&self, name: &str, patch: Value) -> kube::Result<()> {
        let params = PatchParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PatchParams::default()
        };
        match self.api.patch(name, &params, &Patch::Merge(patch)).await {
            Ok(_) => {
                tracing::info!(target: LOG_TARGET, crd = name, "updated the conversion settings");
                Ok(())
            }
            // It has changed or gone since, and the watch will say how.
            Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
