//! A CRD or a webhook configuration, as far as it says where reviews go.

use std::collections::BTreeMap;
use std::fmt;

use crdsmith_net::{Kind, Stored};
use crdsmith_schema::admission::{Hook, Phase};
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, CustomResourceDefinition, WebhookClientConfig,
};
use kube::api::ObjectMeta;
use serde::Deserialize;

use super::address::{host, with_path};

/// Names one caller.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Id {
    Crd(String),
    Configuration(Phase, String),
}

/// The callers to keep right, with the hooks that are served for each configuration.
pub(crate) type Wanted = BTreeMap<Id, Vec<&'static Hook>>;

/// What we want each call to have. `None` is a part that isn't ours to set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub url: Option<String>,
    pub ca_bundle: Option<Vec<u8>>,
}

/// An installed caller.
pub(crate) struct Caller {
    pub metadata: ObjectMeta,
    /// Those that we answer, in its own order. A CRD that asks for no webhook has none.
    pub calls: Vec<Call>,
}

/// A CRD's conversion, or one entry of a configuration.
pub(crate) struct Call {
    /// `None` for a conversion.
    pub hook: Option<&'static Hook>,
    pub config: WebhookClientConfig,
}

/// A CRD without its schemas and its status, which may be too deep or too odd to decode.
#[derive(Deserialize)]
struct CrdOutline {
    spec: SpecOutline,
}

#[derive(Deserialize)]
struct SpecOutline {
    conversion: Option<CustomResourceConversion>,
}

#[derive(Deserialize)]
struct ConfigurationOutline {
    webhooks: Vec<EntryOutline>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EntryOutline {
    name: String,
    client_config: WebhookClientConfig,
}

impl Id {
    pub fn name(&self) -> &str {
        let (Self::Crd(name) | Self::Configuration(_, name)) = self;
        name
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Crd(_) => Kind::of::<CustomResourceDefinition>(),
            Self::Configuration(Phase::Defaulting, _) => Kind::of::<MutatingWebhookConfiguration>(),
            Self::Configuration(Phase::Validating, _) => {
                Kind::of::<ValidatingWebhookConfiguration>()
            }
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crd(name) => write!(f, "the CRD {name}"),
            Self::Configuration(phase, name) => write!(f, "the {} {name}", phase.kind()),
        }
    }
}

impl Caller {
    /// `hooks` are those that we serve for it.
    pub fn read(id: &Id, hooks: &[&'static Hook], stored: &Stored) -> Self {
        let calls = match id {
            Id::Crd(_) => Vec::from_iter(conversion(stored)),
            Id::Configuration(..) => entries(stored, hooks),
        };
        let metadata = stored.metadata();
        Self { metadata, calls }
    }

    /// The names by which it has the API server call the webhook.
    pub fn hosts(&self) -> impl Iterator<Item = String> {
        self.calls.iter().filter_map(|call| host(&call.config))
    }

    /// A conversion at any other host or URL is another install's to answer.
    pub fn drop_conversion_unless_at(&mut self, our_host: &str, our_url: Option<&String>) {
        self.calls.retain(|Call { hook, config }| {
            let has_our_url = our_url.is_some() && config.url.as_ref() == our_url;
            hook.is_some() || has_our_url || host(config).as_deref() == Some(our_host)
        });
    }
}

impl Call {
    /// The URL that it should have, if we have one.
    pub fn url(&self, ours: &Settings) -> Option<String> {
        let url = ours.url.as_ref()?;
        Some(match self.hook {
            Some(hook) => with_path(url, &hook.path()),
            None => url.clone(),
        })
    }
}

fn conversion(crd: &Stored) -> Option<Call> {
    let outline: CrdOutline = crd.decode().ok()?;
    let config = outline.spec.conversion?.webhook?.client_config?;
    Some(Call { hook: None, config })
}

/// Any other entry is someone else's, or a later release's.
fn entries(configuration: &Stored, hooks: &[&'static Hook]) -> Vec<Call> {
    let Ok(ConfigurationOutline { webhooks }) = configuration.decode() else {
        return Vec::new();
    };
    let call = |entry: EntryOutline| {
        let hook = hooks.iter().find(|hook| hook.name() == entry.name)?;
        Some(Call {
            hook: Some(hook),
            config: entry.client_config,
        })
    };
    webhooks.into_iter().filter_map(call).collect()
}

#[cfg(test)]
impl Caller {
    /// A CRD with this metadata and this `clientConfig`.
    pub fn crd(metadata: &serde_json::Value, config: &serde_json::Value) -> Self {
        let spec = serde_json::json!({ "conversion": { "webhook": { "clientConfig": config } } });
        let crd = serde_json::json!({ "metadata": metadata, "spec": spec });
        let id = Id::Crd(String::new());
        Self::read(&id, &[], &Stored::of_checked(&crd.to_string()))
    }
}
