//! A CRD's `conversion`, which tells the API server where the webhook is.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Marker, find};
use k8s_openapi::ByteString;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, ServiceReference, WebhookClientConfig, WebhookConversion,
};

/// The server insists on a list of review versions, so there is this one if the user gives none.
const REVIEW_VERSION: &str = "v1";

/// For a kind with `convert` markers and no `conversion_webhook`: kubebuilder's, whose names
/// kustomize rewrites.
pub(super) fn usual() -> CustomResourceConversion {
    let service = ServiceReference {
        name: "webhook-service".to_owned(),
        namespace: "system".to_owned(),
        path: Some("/convert".to_owned()),
        port: None,
    };
    let client_config = WebhookClientConfig {
        service: Some(service),
        ..WebhookClientConfig::default()
    };
    by_webhook(client_config, vec![REVIEW_VERSION.to_owned()])
}

/// Only what a `conversion_webhook` marker gives, but for the review versions.
pub(super) fn stated(marker: &'static Marker) -> CustomResourceConversion {
    let text = |key| marker.part(key).map(str::to_owned);
    let port = find(marker.parts(), Key::WebhookPort).and_then(|port| port.value.number());
    let service = ServiceReference {
        name: text(Key::WebhookService).unwrap_or_default(),
        namespace: text(Key::WebhookNamespace).unwrap_or_default(),
        path: text(Key::WebhookPath),
        port: port.map(|port| port as i32),
    };
    let client_config = WebhookClientConfig {
        service: (service != ServiceReference::default()).then_some(service),
        url: text(Key::WebhookUrl),
        ca_bundle: text(Key::WebhookCaBundle).map(|pem| ByteString(pem.into_bytes())),
    };
    by_webhook(client_config, review_versions(marker))
}

fn review_versions(marker: &Marker) -> Vec<String> {
    let Some(stated) = find(marker.parts(), Key::ReviewVersions) else {
        return vec![REVIEW_VERSION.to_owned()];
    };
    // What is no list of texts gives none, which `gen-crds` refuses.
    serde_json::from_value(stated.value.to_json()).unwrap_or_default()
}

fn by_webhook(
    client_config: WebhookClientConfig,
    conversion_review_versions: Vec<String>,
) -> CustomResourceConversion {
    CustomResourceConversion {
        strategy: "Webhook".to_owned(),
        webhook: Some(WebhookConversion {
            client_config: Some(client_config),
            conversion_review_versions,
        }),
    }
}
