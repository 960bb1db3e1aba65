//! The loop that keeps the served certificate and the CRDs in step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, Stream, StreamExt};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::Client;
use kube::api::{Api, Patch, PatchParams};
use kube::runtime::watcher::{self, Event};
use rustls::sign::CertifiedKey;
use tokio::sync::watch;

use crate::{Error, Options, crd_names, crds, folder, secret, tls};

pub(crate) const FIELD_MANAGER: &str = "crdsmith";
/// How often the folder is reread, and how soon a failure is tried again.
const RETRY: Duration = Duration::from_secs(1);
/// A request that hangs must not stop renewals.
const PASS_TIMEOUT: Duration = Duration::from_secs(30);

/// What to serve, and what the CRDs should trust.
pub(crate) struct Certificates {
    pub(crate) pair: Arc<CertifiedKey>,
    pub(crate) ca_bundle: Option<Vec<u8>>,
}

enum Source {
    Folder(PathBuf),
    Secret(Box<secret::Store>),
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
    pub(crate) fn new(
        client: Client,
        namespace: &str,
        options: &Options,
        identity: tls::Identity,
    ) -> Result<Self, Error> {
        let url = options.url.clone();
        if let Some(url) = &url {
            crds::url_host(url).map_err(|fault| Error::Url {
                url: url.clone(),
                fault,
            })?;
        }
        let source = match &options.cert_dir {
            Some(dir) => {
                identity.set(folder::read(dir).map_err(Error::Certificate)?.pair);
                Source::Folder(dir.clone())
            }
            None => Source::Secret(Box::new(secret::Store::new(
                client.clone(),
                namespace,
                options,
            ))),
        };
        // Whoever fills the folder also sets `caBundle`, and then we need no rights in the cluster.
        let names = if options.cert_dir.is_some() && url.is_none() {
            Vec::new()
        } else {
            crd_names()
        };
        let ready = watch::Sender::new(false);
        Ok(Self {
            api: Api::all(client),
            source,
            url,
            names,
            seen: BTreeMap::new(),
            identity,
            ready,
        })
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<bool> {
        self.ready.subscribe()
    }

    /// Never returns.
    pub(crate) async fn run(mut self) {
        let watches = self
            .names
            .iter()
            .map(|name| changes(self.api.clone(), name.clone()).boxed());
        let mut changes = stream::select_all(watches).ready_chunks(64);
        let mut complaint = None;
        loop {
            let pass = tokio::time::timeout(PASS_TIMEOUT, self.pass()).await;
            let fault = pass
                .unwrap_or_else(|_| Err("the API server does not answer".to_owned()))
                .err();
            if let Some(fault) = fault
                .as_ref()
                .filter(|fault| complaint.as_ref() != Some(*fault))
            {
                tracing::warn!("the conversion webhook will try again: {fault}");
            }
            complaint = fault;
            let pause = match &self.source {
                Source::Secret(store) if complaint.is_none() => store.period(),
                _ => RETRY,
            };
            tokio::select! {
                Some(changed) = changes.next() => self.seen.extend(changed),
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    async fn pass(&self) -> Result<(), String> {
        let all_listed = self.seen.len() == self.names.len();
        let installed = || {
            self.seen
                .iter()
                .filter_map(|(name, crd)| Some((name, crd.as_ref()?)))
        };
        // Read afresh on each pass: a CRD may have changed because another replica renewed the certificate.
        let certificates = match &self.source {
            Source::Folder(dir) => folder::read(dir)?,
            Source::Secret(store) => {
                let hosts: BTreeSet<_> = match &self.url {
                    Some(url) => crds::url_host(url).into_iter().collect(),
                    None if all_listed => {
                        installed().filter_map(|(_, crd)| crds::host(crd)).collect()
                    }
                    None => return Ok(()),
                };
                store.sync(&hosts).await?
            }
        };
        self.identity.set(certificates.pair);

        let params = PatchParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PatchParams::default()
        };
        let (mut settled, mut result) = (all_listed, Ok(()));
        for (name, crd) in installed() {
            let Some(patch) =
                crds::patch(crd, self.url.as_deref(), certificates.ca_bundle.as_deref())
            else {
                continue;
            };
            // Ready only once the watch shows the change, which is when the API server acts on it too.
            settled = false;
            match self.api.patch(name, &params, &Patch::Merge(patch)).await {
                Ok(_) => tracing::info!(crd = name, "updated the conversion settings"),
                // It has changed or gone since, and the watch will say how.
                Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => {}
                Err(error) => result = Err(format!("can't patch CRD {name}: {error}")),
            }
        }
        if settled {
            self.ready.send_replace(true);
        }
        result
    }
}

/// Each new state of one CRD. Selecting by name lets a role grant just that CRD.
fn changes(api: Api<Crd>, name: String) -> impl Stream<Item = (String, Option<Crd>)> + Send {
    use kube::runtime::WatchStreamExt;

    let config = watcher::Config::default().fields(&format!("metadata.name={name}"));
    let mut listed = None;
    watcher::watcher(api, config)
        .default_backoff()
        .filter_map(move |event| {
            let state = match event {
                Ok(Event::Init) => {
                    listed = None;
                    None
                }
                Ok(Event::InitApply(crd)) => {
                    listed = Some(crd);
                    None
                }
                Ok(Event::InitDone) => Some(listed.take()),
                Ok(Event::Apply(crd)) => Some(Some(crd)),
                Ok(Event::Delete(_)) => Some(None),
                Err(error) => {
                    tracing::warn!(
                        crd = name,
                        "the conversion webhook can't watch its CRD: {error}"
                    );
                    None
                }
            };
            std::future::ready(state.map(|crd| (name.clone(), crd)))
        })
}
