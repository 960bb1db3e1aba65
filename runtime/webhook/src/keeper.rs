//! The loop that keeps the served certificate and its callers in step.
//!
//! A pass gets the certificates from their source, serves them, and patches each installed CRD and
//! webhook configuration that doesn't match. It runs when one changes, and on a timer. The server
//! is ready after the first pass that has seen every one and found nothing to patch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use crdsmith_net::Connection;
use kube::api::{Patch, PatchParams};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::admission::Route;
use crate::callers::{self, Caller, Id, Rivalry, Settings, Sighting, Wanted};
use crate::certificates::{Certificates, SecretStore, folder};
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
    /// The host that a CRD must call to be ours, where another install may own the CRDs.
    conversion_host: Option<String>,
    wanted: Wanted,
    /// Those that have been listed; `None` for one that is not installed.
    seen: BTreeMap<Id, Option<Caller>>,
    rivalries: BTreeMap<Id, Rivalry>,
    /// Whether the last pass left some caller to a rival.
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
        routes: &[Route],
        identity: tls::Identity,
    ) -> Result<Self, Error> {
        if let Some(url) = &options.url
            && let Err(fault) = callers::url_host(url)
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
        let wanted = if options.cert_dir.is_some() && options.url.is_none() {
            Wanted::new()
        } else {
            callers_of(routes)
        };
        let service = options.conversion_service.as_ref();
        Ok(Self {
            connection,
            source,
            url: options.url.clone(),
            conversion_host: service.map(|name| callers::service_host(name, namespace)),
            wanted,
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
        let wanted = self.wanted.clone();
        tokio::join!(
            callers::watch(&connection, &wanted, &sender),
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
                    "the webhook will try again: {fault}"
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
            for Sighting { id, mut caller } in batch {
                if let Some((caller, host)) = caller.as_mut().zip(self.conversion_host.as_ref()) {
                    caller.drop_conversion_unless_at(host, self.url.as_ref());
                }
                self.seen.insert(id, caller);
            }
        }
    }

    /// A caller that can't be patched holds up no other, and the last such failure is the result.
    async fn pass(&mut self) -> Result<(), String> {
        // Read afresh on each pass: a caller may have changed because another replica renewed the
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
        for (id, patch) in patches {
            if let Err(error) = self.patch(&id, &patch, &ours).await {
                result = Err(format!("can't patch {id}: {error}"));
            }
        }
        if is_settled {
            self.ready.send_replace(true);
        }
        result
    }

    /// The patch of each installed caller that needs one and is not left to a rival.
    fn due_patches(&mut self, ours: &Settings) -> Vec<(Id, Patch<Value>)> {
        let mut patches = Vec::new();
        self.is_yielding = false;
        for (id, caller) in &self.seen {
            let Some(caller) = caller else { continue };
            let rivalry = self.rivalries.entry(id.clone()).or_default();
            if rivalry.yields(id, caller, ours) {
                self.is_yielding = true;
                continue;
            }
            let patch = callers::next_patch(caller, ours);
            patches.extend(patch.map(|patch| (id.clone(), patch)));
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
            return Some(callers::url_host(url).into_iter().collect());
        }
        if !self.has_seen_all() {
            return None;
        }
        let installed = self.seen.values().flatten();
        Some(installed.flat_map(Caller::hosts).collect())
    }

    fn has_seen_all(&self) -> bool {
        self.seen.len() == self.wanted.len()
    }

    async fn patch(&mut self, id: &Id, patch: &Patch<Value>, ours: &Settings) -> kube::Result<()> {
        let params = PatchParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PatchParams::default()
        };
        let kind = id.kind().metadata_only();
        let request = kind.requests(None).patch(id.name(), &params, patch);
        match self.connection.send(&kind, request).await {
            Ok(answer) => {
                let rivalry = self.rivalries.entry(id.clone()).or_default();
                rivalry.hold(ours, answer.version());
                tracing::info!(target: LOG_TARGET, "updated the webhook's settings in {id}");
                Ok(())
            }
            // It has changed or gone since, and the watch will say how.
            Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

/// The CRDs that are converted, and the configurations of these routes.
fn callers_of(routes: &[Route]) -> Wanted {
    let crds = crd_names().into_iter().map(Id::Crd);
    let mut wanted = Wanted::from_iter(crds.map(|id| (id, Vec::new())));
    for route in routes {
        let hook = route.hook();
        let id = Id::Configuration(hook.phase, route.configuration.clone());
        wanted.entry(id).or_default().push(hook);
    }
    wanted
}
