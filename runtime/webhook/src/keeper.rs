//! The loop that keeps the served certificate and the CRDs in step.
//!
//! A pass gets the certificates from their source, serves them, and patches each installed CRD that
//! doesn't match. It runs when a CRD changes, and on a timer. The server is ready after the first
//! pass that has seen every CRD and found nothing to patch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use crdsmith_net::{Connection, Kind};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::{Patch, PatchParams};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::certificates::{Certificates, SecretStore, folder};
use crate::crds::{self, Rivalry, Settings, Sighting};
use crate::error::Error;
use crate::log::LOG_TARGET;
use crate::names::{FIELD_MANAGER, crd_names};
use crate::options::Options;
use crate::tls;

/// How often the folder is reread, and how soon a failure is tried again.
const RETRY: Duration = Duration::from_secs(1);
/// A request that hangs must not stop renewals.
const PASS_TIMEOUT: Duration = Duration::from_secs(30);

/// Where the certificates come from.
enum Source {
    Folder(PathBuf),
    Secret(Box<SecretStore>),
}

pub(crate) struct Keeper {
    connection: Connection,
    source: Source,
    url: Option<String>,
    /// The CRDs to keep right.
    names: Vec<String>,
    /// Those that have been listed; `None` for one that is not installed.
    seen: BTreeMap<String, Option<Crd>>,
    /// By the CRD's name.
    rivalries: BTreeMap<String, Rivalry>,
    /// Whether the last pass left some CRD to a rival.
    is_yielding: bool,
    identity: tls::Identity,
    ready: watch::Sender<bool>,
}

impl Keeper {
    /// Checks what can be checked without the cluster: the URL, and the certificate folder.
    pub fn new(
        connection: Connection,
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
                let store = SecretStore::new(connection.clone(), namespace, options);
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
            connection,
            source,
            url: options.url.clone(),
            names,
            seen: BTreeMap::new(),
            rivalries: BTreeMap::new(),
            is_yielding: false,
            identity,
            ready: watch::Sender::new(false),
        })
    }

    /// Tells whether the server is ready, and closes when the keeper is dropped.
    pub fn subscribe(&self) -> watch::Receiver<bool> {
        self.ready.subscribe()
    }

    /// Never returns.
    pub async fn run(self) {
        let (sender, sightings) = unbounded_channel();
        let connection = self.connection.clone();
        let names = self.names.clone();
        tokio::join!(
            crds::watch(&connection, &names, &sender),
            self.keep(sightings)
        );
    }

    async fn keep(mut self, mut sightings: UnboundedReceiver<Sighting>) {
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
                Source::Secret(store) if last_fault.is_none() && !self.is_yielding => {
                    store.period()
                }
                _ => RETRY,
            };
            let mut batch = Vec::new();
            // When the time is up, a pass is due all the same.
            let _ = timeout(pause, sightings.recv_many(&mut batch, usize::MAX)).await;
            for Sighting { name, crd } in batch {
                self.seen.insert(name, crd);
            }
        }
    }

    /// A CRD that can't be patched holds up no other, and the last such failure is the result.
    async fn pass(&mut self) -> Result<(), String> {
        // Read afresh on each pass: a CRD may have changed because another replica renewed the
        // certificate.
        let Some(Certificates { pair, ca_bundle }) = self.certificates().await? else {
            return Ok(());
        };
        self.identity.set(pair);

        let url = self.url.clone();
        let ours = Settings { url, ca_bundle };
        let patches = self.due_patches(&ours);
        // Ready only once the watch shows each change, which is when the API server acts on it too.
        let is_settled = self.has_seen_all() && patches.is_empty();
        let mut result = Ok(());
        for (name, patch) in patches {
            if let Err(error) = self.patch(&name, patch, &ours).await {
                result = Err(format!("can't patch CRD {name}: {error}"));
            }
        }
        if is_settled {
            self.ready.send_replace(true);
        }
        result
    }

    /// The patch of each installed CRD that needs one and is not left to a rival, by its name.
    fn due_patches(&mut self, ours: &Settings) -> Vec<(String, Value)> {
        let mut patches = Vec::new();
        self.is_yielding = false;
        for (name, crd) in &self.seen {
            let Some(crd) = crd else { continue };
            let rivalry = self.rivalries.entry(name.clone()).or_default();
            if rivalry.yields(crd, ours) {
                self.is_yielding = true;
                continue;
            }
            let patch = crds::next_patch(crd, ours.url.as_deref(), ours.ca_bundle.as_deref());
            patches.extend(patch.map(|patch| (name.clone(), patch)));
        }
        patches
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

    async fn patch(&mut self, name: &str, patch: Value, ours: &Settings) -> kube::Result<()> {
        let params = PatchParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PatchParams::default()
        };
        let kind = Kind::of::<Crd>().metadata_only();
        let request = kind
            .requests(None)
            .patch(name, &params, &Patch::Merge(patch));
        match self.connection.send(&kind, request).await {
            Ok(answer) => {
                let rivalry = self.rivalries.entry(name.to_owned()).or_default();
                rivalry.hold(ours, answer.version());
                tracing::info!(target: LOG_TARGET, crd = name, "updated the conversion settings");
                Ok(())
            }
            // It has changed or gone since, and the watch will say how.
            Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => Ok(()),
            Err(error) => Err(error),
        }
    }
}
