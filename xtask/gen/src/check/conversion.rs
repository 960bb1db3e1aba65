//! A CRD's `spec.conversion`: the strategy, and how the server reaches the webhook.

use crdsmith_rules::{Problem, names, verdict};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, ServiceReference, WebhookClientConfig,
};

use super::finding::Findings;

const STRATEGIES: &[&str] = &["None", "Webhook"];
const DEFAULT_PORT: i32 = 443;

pub(super) fn check(
    conversion: &CustomResourceConversion,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let strategy = &conversion.strategy;
    let verdict = verdict::choice(Problem::InvalidWebhook, "strategy", strategy, STRATEGIES);
    if !findings.judge(&pointer.key("strategy"), verdict) {
        return;
    }
    let pointer = pointer.key("webhook");
    let webhook = conversion.webhook.as_ref();
    let config = webhook.and_then(|webhook| webhook.client_config.as_ref());
    let review_versions: Vec<_> = webhook
        .iter()
        .flat_map(|webhook| &webhook.conversion_review_versions)
        .map(String::as_str)
        .collect();

    if strategy == "None" {
        if config.is_some() || !review_versions.is_empty() {
            let message = "there is a webhook, but the strategy is `None`";
            let help = "make it `Webhook`";
            findings.add(Problem::InvalidWebhook, &pointer, message, help);
        }
        return;
    }
    let no_config = WebhookClientConfig::default();
    let config = config.unwrap_or(&no_config);
    check_client_config(config, &pointer.key("clientConfig"), findings);
    if webhook.is_some() {
        let verdict = names::review_versions(&review_versions);
        findings.judge(&pointer.key("conversionReviewVersions"), verdict);
    }
}

fn check_client_config(
    config: &WebhookClientConfig,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    match (&config.service, &config.url) {
        (Some(service), None) => check_service(service, &pointer.key("service"), findings),
        (None, Some(url)) => {
            findings.judge(&pointer.key("url"), names::webhook_url(url));
        }
        _ => {
            let message = "the webhook needs either a service or a URL";
            let help = "give `service` and `namespace`, or give `url`";
            findings.add(Problem::InvalidWebhook, pointer, message, help);
        }
    }
    if let Some(bundle) = &config.ca_bundle
        && !bundle.0.is_empty()
        && !String::from_utf8_lossy(&bundle.0).contains("-----BEGIN CERTIFICATE-----")
    {
        let pointer = pointer.key("caBundle");
        let message =
            "the CA bundle holds no PEM certificate, so the CRD would never be established";
        let help = "leave it out until you have the real one";
        findings.add(Problem::InvalidCaBundle, &pointer, message, help);
    }
}

fn check_service(service: &ServiceReference, pointer: &Pointer<'_>, findings: &mut Findings) {
    let path = service.path.as_deref().unwrap_or_default();
    let port = service.port.unwrap_or(DEFAULT_PORT);
    let mut judge = |key, verdict| findings.judge(&pointer.key(key), verdict);
    judge("name", names::webhook_service(&service.name));
    judge("namespace", names::webhook_namespace(&service.namespace));
    judge("path", names::webhook_path(path));
    judge("port", names::webhook_port(port.into()));
}
