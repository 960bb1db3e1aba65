//! Self-made certificates, shared between replicas through a Secret.
//!
//! The Secret holds the newest certificate and the one before it, and callers trust both. Any
//! replica may issue the next. The Secret's resource version decides between two that try at once,
//! and the loser reads what the winner wrote.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crdsmith_net::{Connection, Kind, has_code};
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::api::PostParams;

use super::issued::{Data, Issued, Terms};
use super::pem::Certificates;
use crate::log::LOG_TARGET;
use crate::names::FIELD_MANAGER;
use crate::options::Options;

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// What the keys of the newest certificate start with: nothing, as in any TLS Secret.
const NEWEST: &str = "";
/// What the keys of the certificate before the newest start with.
const PREVIOUS: &str = "previous.";
/// Keeps a sixth of a life to at least the one second in which terms are counted.
const MIN_LIFETIME: Duration = Duration::from_secs(6);
/// Keeps dates within what a certificate can state.
const MAX_LIFETIME: Duration = Duration::from_hours(100 * 365 * 24);

/// The Secret, and how long the certificates that go into it live.
pub(crate) struct SecretStore {
    connection: Connection,
    namespace: String,
    name: String,
    lifetime: Duration,
}

/// The certificates in the Secret.
struct Held {
    newest: Issued,
    previous: Option<Issued>,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Api(#[from] kube::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(
        "it holds someone else's data; mount it as the certificate folder, or name another Secret"
    )]
    Foreign,
    #[error("can't make a certificate: {0}")]
    Make(String),
}

impl SecretStore {
    pub fn new(connection: Connection, namespace: &str, options: &Options) -> Self {
        Self {
            connection,
            namespace: namespace.to_owned(),
            name: options.secret.clone(),
            lifetime: options.cert_lifetime.clamp(MIN_LIFETIME, MAX_LIFETIME),
        }
    }

    /// How often to call [`sync`](Self::sync), so that no step of a renewal is missed.
    pub fn period(&self) -> Duration {
        (self.lifetime / 24).min(Duration::from_mins(1))
    }

    /// Gives what to serve for `hosts` now, after making or renewing the certificate if that is
    /// due.
    pub async fn sync(&self, hosts: &BTreeSet<String>) -> Result<Certificates, String> {
        loop {
            match self.try_sync(hosts).await {
                Ok(certificates) => return Ok(certificates),
                // Another replica wrote first; what it wrote will most likely do.
                Err(Fault::Api(error)) if has_code(&error, 409) => {}
                Err(fault) => {
                    return Err(format!("Secret {}/{}: {fault}", self.namespace, self.name));
                }
            }
        }
    }

    async fn try_sync(&self, hosts: &BTreeSet<String>) -> Result<Certificates, Fault> {
        let mut secret = self.read().await?;
        let data = secret.data.take().unwrap_or_default();
        let is_empty = data.values().all(|value| value.0.is_empty());
        if !is_ours(&secret) && !is_empty {
            return Err(Fault::Foreign);
        }

        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
        let now = since_epoch.unwrap_or_default().as_secs();
        let held = match Issued::read(&data, NEWEST) {
            Some(newest) if !newest.terms.need_successor(hosts, now) => Held {
                newest,
                previous: Issued::read(&data, PREVIOUS),
            },
            outgoing => {
                let held = self.issue_after(outgoing, hosts, now)?;
                self.write(secret, &held).await?;
                held
            }
        };
        Ok(held.into_certificates(hosts, now))
    }

    /// The stored Secret, or else a new one.
    async fn read(&self) -> Result<Secret, Fault> {
        let kind = Kind::of::<Secret>();
        let stored = self
            .connection
            .get(&kind, Some(&self.namespace), &self.name);
        match stored.await? {
            Some(stored) => Ok(stored.decode()?),
            None => Ok(self.blank()),
        }
    }

    fn blank(&self) -> Secret {
        let mut secret = Secret {
            type_: Some("kubernetes.io/tls".to_owned()),
            ..Secret::default()
        };
        secret.metadata.name = Some(self.name.clone());
        secret
    }

    /// Makes the first certificate, or the successor of `previous`.
    fn issue_after(
        &self,
        previous: Option<Issued>,
        hosts: &BTreeSet<String>,
        now: u64,
    ) -> Result<Held, Fault> {
        let mut terms = Terms {
            hosts: hosts.clone(),
            issued: now,
            lifetime: self.lifetime.as_secs(),
        };
        // Keeping the old names stops replicas with different ones from taking turns.
        if let Some(previous) = &previous {
            terms.hosts.extend(previous.terms.hosts.iter().cloned());
        }
        let newest = Issued::make(&terms).map_err(|error| Fault::Make(error.to_string()))?;
        Ok(Held { newest, previous })
    }

    async fn write(&self, mut secret: Secret, held: &Held) -> Result<(), Fault> {
        let labels = secret.labels_mut();
        labels.insert(MANAGED_BY.to_owned(), FIELD_MANAGER.to_owned());
        secret.data = Some(held.to_data());

        let params = PostParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PostParams::default()
        };
        let kind = Kind::of::<Secret>();
        let requests = kind.requests(Some(&self.namespace));
        let body = serde_json::to_vec(&secret)?;
        let request = match secret.metadata.resource_version {
            Some(_) => requests.replace(&self.name, &params, body),
            None => requests.create(&params, body),
        };
        self.connection.send(&kind, request).await?;
        tracing::info!(
            target: LOG_TARGET,
            hosts = ?held.newest.terms.hosts,
            "issued a certificate for the webhook"
        );
        Ok(())
    }
}

fn is_ours(secret: &Secret) -> bool {
    let manager = secret.labels().get(MANAGED_BY);
    manager.is_some_and(|manager| manager == FIELD_MANAGER)
}

impl Held {
    fn to_data(&self) -> Data {
        let mut data = Data::new();
        self.newest.write(&mut data, NEWEST);
        if let Some(previous) = &self.previous {
            previous.write(&mut data, PREVIOUS);
        }
        data
    }

    /// Trusts both, and serves the previous one for as long as it will do.
    fn into_certificates(self, hosts: &BTreeSet<String>, now: u64) -> Certificates {
        let mut ca_bundle = Vec::new();
        if let Some(previous) = &self.previous {
            ca_bundle.extend_from_slice(previous.authority());
        }
        ca_bundle.extend_from_slice(self.newest.authority());

        let served = match self.previous {
            Some(previous) if previous.terms.still_serve(hosts, now) => previous,
            _ => self.newest,
        };
        Certificates {
            pair: served.pair,
            ca_bundle: Some(ca_bundle),
        }
    }
}
