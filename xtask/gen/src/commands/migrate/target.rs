//! The version that objects are moved to, as the installed CRD has it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use base64::Engine;
use crdsmith_schema::openapi::{Schema, has_webhook, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResourceList;
use kube::api::{ApiResource, GroupVersionKind};
use kube::{Client, ResourceExt};
use ring::digest::{SHA256, digest};

use super::client::explain;
use crate::error::Error;

/// How long the server gets to begin storing the version, and how often it is asked.
const PATIENCE: Duration = Duration::from_mins(1);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// What the installed CRD says.
pub(super) struct Target {
    /// At the storage version.
    pub(super) resource: ApiResource,
    pub(super) has_webhook: bool,
    /// Of every version, by API version.
    pub(super) schemas: BTreeMap<String, Schema>,
}

impl Target {
    pub(super) fn of(crd: &CustomResourceDefinition) -> Result<Self, Error> {
        let spec = &crd.spec;
        let mut served = spec.versions.iter().filter(|version| version.served);
        let Some(storage) = served.find(|version| version.storage) else {
            let message = format!("the storage version of {} is not served", crd.name_any());
            return Err(Error(message));
        };
        let mut schemas = BTreeMap::new();
        for version in &spec.versions {
            let api_version = format!("{}/{}", spec.group, version.name);
            schemas.insert(api_version, root_schema(version).clone());
        }
        let gvk = GroupVersionKind::gvk(&spec.group, &storage.name, &spec.names.kind);
        Ok(Self {
            resource: ApiResource::from_gvk_with_plural(&gvk, &spec.names.plural),
            has_webhook: has_webhook(spec),
            schemas,
        })
    }

    /// Just after a CRD is applied, the server may still store the old version. Discovery tells by
    /// a hash which it stores.
    pub(super) async fn wait_until_stored(&self, client: &Client) -> Result<(), Error> {
        let api_version = &self.resource.api_version;
        let deadline = Instant::now() + PATIENCE;
        loop {
            let discovery = client.list_api_group_resources(api_version).await;
            if discovery.as_ref().is_ok_and(|list| self.is_stored(list)) {
                return Ok(());
            }
            if Instant::now() > deadline {
                let mut message = format!("the server has not begun to store {api_version}");
                if let Err(error) = discovery {
                    message = format!("{message}: {}", explain(&error));
                }
                return Err(Error(message));
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// A server that gives no hash is taken at its word.
    fn is_stored(&self, discovery: &APIResourceList) -> bool {
        let mut resources = discovery.resources.iter();
        let Some(listed) = resources.find(|listed| listed.name == self.resource.plural) else {
            return false;
        };
        let hash = listed.storage_version_hash.as_ref();
        hash.is_none_or(|hash| *hash == storage_version_hash(&self.resource))
    }
}

/// As the API server works it out.
fn storage_version_hash(resource: &ApiResource) -> String {
    let text = format!("{}/{}", resource.api_version, resource.kind);
    let digest = digest(&SHA256, text.as_bytes());
    base64::engine::general_purpose::STANDARD.encode(&digest.as_ref()[..8])
}
