//! What an installed CRD says about the webhook, and the patches that put it right.

use axum::http::Uri;
use k8s_openapi::ByteString;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition as Crd, WebhookClientConfig,
};
use kube::ResourceExt;
use serde_json::{Value, json};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The host of a URL that the API server takes for a webhook, or what is wrong with it.
pub(crate) fn url_host(url: &str) -> Result<String, &'static str> {
    let uri: Uri = url.parse().map_err(|_| "is not a URL")?;
    if uri.scheme_str() != Some("https") {
        return Err("must start with `https://`");
    }
    if url.contains(['?', '#'])
        || uri
            .authority()
            .is_some_and(|authority| authority.as_str().contains('@'))
    {
        return Err("must have no query, fragment or user name");
    }
    let host = uri
        .host()
        .filter(|host| !host.is_empty())
        .ok_or("has no host")?;
    Ok(host.trim_matches(['[', ']']).to_owned())
}

fn client_config(crd: &Crd) -> Option<&WebhookClientConfig> {
    crd.spec
        .conversion
        .as_ref()?
        .webhook
        .as_ref()?
        .client_config
        .as_ref()
}

/// The name by which the API server calls the webhook. It comes from the installed CRD, as kustomize may rename things.
pub(crate) fn host(crd: &Crd) -> Option<String> {
    let config = client_config(crd)?;
    match &config.service {
        Some(service) => Some(format!("{}.{}.svc", service.name, service.namespace)),
        None => url_host(config.url.as_ref()?).ok(),
    }
}

/// The next merge patch that `crd` needs, if any. One that asks for no webhook is left alone.
pub(crate) fn patch(crd: &Crd, url: Option<&str>, ca_bundle: Option<&[u8]>) -> Option<Value> {
    let config = client_config(crd)?;
    let mut change = serde_json::Map::new();
    let mut metadata = json!({ "resourceVersion": crd.metadata.resource_version });
    if let Some(bundle) =
        ca_bundle.filter(|bundle| config.ca_bundle.as_ref().is_none_or(|old| old.0 != *bundle))
    {
        change.insert("caBundle".to_owned(), json!(ByteString(bundle.to_vec())));
    }
    if let Some(url) = url.filter(|url| config.url.as_deref() != Some(url)) {
        change.extend([
            ("url".to_owned(), json!(url)),
            ("service".to_owned(), Value::Null),
        ]);
        if let Some(applied) = last_applied_with(crd, url) {
            metadata["annotations"] = json!({ LAST_APPLIED: applied });
        }
    }
    if change.is_empty() {
        // This takes a write of its own: the server gives a changed field to whoever changes it.
        metadata["managedFields"] = url.and_then(|_| url_given_to_appliers(crd))?;
        return Some(json!({ "metadata": metadata }));
    }
    Some(
        json!({ "metadata": metadata, "spec": { "conversion": { "webhook": { "clientConfig": change } } } }),
    )
}

// A CRD with both a URL and a Service is refused, so applying the generated file again would fail over our URL. The two
// functions below record the URL as the applier's own, and the next apply then takes it away.

/// For client-side apply.
fn last_applied_with(crd: &Crd, url: &str) -> Option<String> {
    let mut applied: Value = serde_json::from_str(crd.annotations().get(LAST_APPLIED)?).ok()?;
    let config = applied
        .pointer_mut("/spec/conversion/webhook/clientConfig")?
        .as_object_mut()?;
    config.remove("service");
    config.insert("url".to_owned(), json!(url));
    Some(applied.to_string())
}

/// For server-side apply. `None` when there is nothing to move.
fn url_given_to_appliers(crd: &Crd) -> Option<Value> {
    const WEBHOOK: &str = "/f:spec/f:conversion/f:webhook";
    let mut entries = crd.managed_fields().to_vec();
    let mut moved = false;
    for entry in &mut entries {
        let applier = entry.operation.as_deref() == Some("Apply");
        let fields = entry
            .fields_v1
            .as_mut()
            .and_then(|fields| fields.0.pointer_mut(WEBHOOK)?.as_object_mut());
        let Some(config) =
            fields.map(|fields| fields.entry("f:clientConfig").or_insert_with(|| json!({})))
        else {
            continue;
        };
        let config = config.as_object_mut()?;
        if applier {
            moved |= config.insert("f:url".to_owned(), json!({})).is_none();
        } else {
            config.remove("f:url");
        }
    }
    moved.then(|| json!(entries))
}
