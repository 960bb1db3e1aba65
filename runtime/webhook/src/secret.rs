//! Self-made certificates, shared between replicas through a Secret.
//!
//! The Secret holds the newest certificate and the one before it, and the CRDs trust both. A certificate gets its
//! successor at four sixths of its life and is served until five sixths, so every API server trusts the successor long
//! before it meets it, and replicas need not agree on the moment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{Api, PostParams};
use kube::{Client, ResourceExt};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::sign::CertifiedKey;
use serde::{Deserialize, Serialize};

use crate::keeper::{Certificates, FIELD_MANAGER};
use crate::{Options, tls};

const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
/// What the keys of the certificate before the newest start with.
const PREVIOUS: &str = "previous.";
/// How far the API server's clock may be behind ours.
const SKEW: Duration = Duration::from_hours(1);
/// Keeps dates within what a certificate can state.
const MAX_LIFETIME: Duration = Duration::from_hours(100 * 365 * 24);

type Data = BTreeMap<String, ByteString>;

pub(crate) struct Store {
    api: Api<Secret>,
    namespace: String,
    name: String,
    lifetime: Duration,
}

impl Store {
    pub(crate) fn new(client: Client, namespace: &str, options: &Options) -> Self {
        let lifetime = options
            .cert_lifetime
            .clamp(Duration::from_secs(6), MAX_LIFETIME);
        let api = Api::namespaced(client, namespace);
        Self {
            api,
            namespace: namespace.to_owned(),
            name: options.secret.clone(),
            lifetime,
        }
    }

    /// How often to call [`sync`](Self::sync), so that no step of a renewal is missed.
    pub(crate) fn period(&self) -> Duration {
        (self.lifetime / 24).min(Duration::from_mins(1))
    }

    /// Gives what to serve for `hosts` now, after making or renewing the certificate if that is due.
    pub(crate) async fn sync(&self, hosts: &BTreeSet<String>) -> Result<Certificates, String> {
        loop {
            match self.try_sync(hosts).await {
                Ok(certificates) => return Ok(certificates),
                // Another replica wrote first; what it wrote will most likely do.
                Err(Fault::Api(kube::Error::Api(status))) if status.code == 409 => {}
                Err(fault) => {
                    return Err(format!("Secret {}/{}: {fault}", self.namespace, self.name));
                }
            }
        }
    }

    async fn try_sync(&self, hosts: &BTreeSet<String>) -> Result<Certificates, Fault> {
        let mut secret = self
            .api
            .get_opt(&self.name)
            .await?
            .unwrap_or_else(|| self.blank());
        let data = secret.data.take().unwrap_or_default();
        let ours = secret
            .labels()
            .get(MANAGED_BY)
            .is_some_and(|manager| manager == FIELD_MANAGER);
        if !ours && data.values().any(|value| !value.0.is_empty()) {
            return Err(Fault::Foreign);
        }
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let (newest, previous) = match Issued::read(&data, "") {
            Some(newest) if newest.terms.fit(hosts, now, 4) => {
                (newest, Issued::read(&data, PREVIOUS))
            }
            previous => {
                // Keeping the old names stops replicas with different ones from taking turns.
                let all = previous
                    .iter()
                    .flat_map(|old| &old.terms.hosts)
                    .chain(hosts)
                    .cloned()
                    .collect();
                let terms = Terms {
                    hosts: all,
                    issued: now.as_secs(),
                    lifetime: self.lifetime.as_secs(),
                };
                let newest = Issued::make(terms).map_err(|error| Fault::Make(error.to_string()))?;
                self.write(secret, &newest, previous.as_ref()).await?;
                (newest, previous)
            }
        };
        let ca_bundle = Some(
            previous
                .iter()
                .chain([&newest])
                .flat_map(|issued| issued.ca.iter().copied())
                .collect(),
        );
        let pair = previous
            .filter(|previous| previous.terms.fit(hosts, now, 5))
            .unwrap_or(newest)
            .pair;
        Ok(Certificates { pair, ca_bundle })
    }

    fn blank(&self) -> Secret {
        let mut secret = Secret {
            type_: Some("kubernetes.io/tls".to_owned()),
            ..Secret::default()
        };
        secret.metadata.name = Some(self.name.clone());
        secret
    }

    async fn write(
        &self,
        mut secret: Secret,
        newest: &Issued,
        previous: Option<&Issued>,
    ) -> Result<(), kube::Error> {
        secret
            .labels_mut()
            .insert(MANAGED_BY.to_owned(), FIELD_MANAGER.to_owned());
        let older = previous
            .iter()
            .flat_map(|old| &old.data)
            .map(|(key, value)| (format!("{PREVIOUS}{key}"), value));
        secret.data = Some(
            older
                .map(|(key, value)| (key, value.clone()))
                .chain(newest.data.clone())
                .collect(),
        );
        let params = PostParams {
            field_manager: Some(FIELD_MANAGER.to_owned()),
            ..PostParams::default()
        };
        if secret.metadata.resource_version.is_some() {
            self.api.replace(&self.name, &params, &secret).await?;
        } else {
            self.api.create(&params, &secret).await?;
        }
        tracing::info!(hosts = ?newest.terms.hosts, "issued a certificate for the conversion webhook");
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Api(#[from] kube::Error),
    #[error(
        "it holds someone else's data; mount it as the certificate folder, or name another Secret"
    )]
    Foreign,
    #[error("can't make a certificate: {0}")]
    Make(String),
}

/// What a certificate is good for. Kept beside it, which saves parsing X.509. Times are in seconds.
#[derive(Deserialize, Serialize)]
struct Terms {
    hosts: BTreeSet<String>,
    issued: u64,
    lifetime: u64,
}

impl Terms {
    /// Whether it names all of `hosts` and has used less than `sixths` of its life.
    fn fit(&self, hosts: &BTreeSet<String>, now: Duration, sixths: u64) -> bool {
        let end = self
            .issued
            .saturating_add(self.lifetime.saturating_mul(sixths) / 6);
        hosts.is_subset(&self.hosts) && now.as_secs() < end
    }
}

/// A certificate with its key and its authority. The authority signs nothing else, so its key is not kept.
struct Issued {
    data: Data,
    terms: Terms,
    pair: Arc<CertifiedKey>,
    ca: Vec<u8>,
}

impl Issued {
    const KEYS: [&str; 4] = ["tls.crt", "tls.key", "ca.crt", "terms.json"];

    /// `None` when any part is missing or damaged.
    fn read(secret: &Data, prefix: &str) -> Option<Self> {
        let parts = Self::KEYS.map(|key| {
            secret
                .get(&format!("{prefix}{key}"))
                .map(|part| part.0.clone())
        });
        Self::from_parts(parts.map(Option::unwrap_or_default)).ok()
    }

    fn from_parts(parts: [Vec<u8>; 4]) -> Result<Self, Box<dyn std::error::Error>> {
        let [chain, key, ca, terms] = &parts;
        tls::certificates("ca.crt", ca)?;
        let (terms, pair, ca) = (
            serde_json::from_slice(terms)?,
            tls::pair(chain, key)?,
            ca.clone(),
        );
        let data = Self::KEYS
            .map(str::to_owned)
            .into_iter()
            .zip(parts.map(ByteString))
            .collect();
        Ok(Self {
            data,
            terms,
            pair,
            ca,
        })
    }

    fn make(terms: Terms) -> Result<Self, Box<dyn std::error::Error>> {
        let params = |hosts: Vec<String>, name: String| {
            let mut params = CertificateParams::new(hosts)?;
            let issued = rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(terms.issued);
            params.not_before = issued - SKEW;
            params.not_after = issued + Duration::from_secs(terms.lifetime);
            params.distinguished_name.push(DnType::CommonName, name);
            Ok::<_, rcgen::Error>(params)
        };
        let mut authority = params(
            Vec::new(),
            format!("conversion webhook authority {}", terms.issued),
        )?;
        authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

        let mut leaf = params(
            terms.hosts.iter().cloned().collect(),
            "conversion webhook".to_owned(),
        )?;
        leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        leaf.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = leaf.signed_by(&key, &authority)?.pem();
        let parts = [
            chain,
            key.serialize_pem(),
            authority.pem(),
            serde_json::to_string(&terms)?,
        ];
        Self::from_parts(parts.map(String::into_bytes))
    }
}
