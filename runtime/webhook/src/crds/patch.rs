//! The patches that make a CRD trust our certificate, and call our URL if we have one.
//!
//! A CRD with both a URL and a Service is refused, so applying the generated file again would fail
//! over our URL. The patches therefore record the URL as the applier's own, and the next apply then
//! takes it away. Client-side apply keeps that record in an annotation, and server-side apply in
//! `managedFields`.
//!
//! A `caBundle` that we owned would outlive the stanza around it, and the server would refuse the
//! apply that leaves one version. So we set it, and then give it up.

use k8s_openapi::ByteString;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::ResourceExt;
use serde_json::{Map, Value, json};

use super::address::client_config;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The way to the webhook's address and trust in a manager's fields.
const CLIENT_CONFIG: [&str; 4] = ["f:spec", "f:conversion", "f:webhook", "f:clientConfig"];

/// The next merge patch that `crd` needs, if any. One that asks for no webhook is left alone.
pub(crate) fn next_patch(crd: &Crd, url: Option<&str>, ca_bundle: Option<&[u8]>) -> Option<Value> {
    let config = client_config(crd)?;
    let mut config_change = Map::new();
    let mut metadata = json!({ "resourceVersion": crd.metadata.resource_version });

    let trusted = config.ca_bundle.as_ref().map(|bundle| bundle.0.as_slice());
    if let Some(bundle) = ca_bundle
        && trusted != Some(bundle)
    {
        config_change.insert("caBundle".to_owned(), json!(ByteString(bundle.to_vec())));
    }
    if let Some(url) = url
        && config.url.as_deref() != Some(url)
    {
        config_change.insert("url".to_owned(), json!(url));
        config_change.insert("service".to_owned(), Value::Null);
        if let Some(applied) = last_applied_with(crd, url) {
            metadata["annotations"] = json!({ LAST_APPLIED: applied });
        }
    }
    if !config_change.is_empty() {
        return Some(json!({
            "metadata": metadata,
            "spec": { "conversion": { "webhook": { "clientConfig": config_change } } },
        }));
    }

    // This takes a write of its own: the server gives a changed field to whoever changes it.
    let mut entries = crd.managed_fields().to_vec();
    if url.is_some() && give_url_to_appliers(&mut entries) {
        disown(&mut entries, "f:url");
    }
    if ca_bundle.is_some() {
        disown(&mut entries, "f:caBundle");
    }
    // The server takes an empty list for no change.
    if entries.is_empty() || entries == crd.managed_fields() {
        return None;
    }
    metadata["managedFields"] = json!(entries);
    Some(json!({ "metadata": metadata }))
}

/// The annotation of client-side apply, as if `url` had been applied instead of the Service.
fn last_applied_with(crd: &Crd, url: &str) -> Option<String> {
    let annotation = crd.annotations().get(LAST_APPLIED)?;
    let mut applied: Value = serde_json::from_str(annotation).ok()?;
    let config = applied
        .pointer_mut("/spec/conversion/webhook/clientConfig")?
        .as_object_mut()?;
    config.remove("service");
    config.insert("url".to_owned(), json!(url));
    Some(applied.to_string())
}

/// Makes those who apply the webhook's settings own the URL. It tells whether there are any.
fn give_url_to_appliers(entries: &mut [ManagedFieldsEntry]) -> bool {
    let appliers = entries.iter_mut().filter(|entry| is_applier(entry));
    let mut has_applier = false;
    for webhook in appliers.filter_map(webhook_fields) {
        let config = webhook.entry("f:clientConfig").or_insert_with(|| json!({}));
        if let Value::Object(config) = config {
            config.insert("f:url".to_owned(), json!({}));
            has_applier = true;
        }
    }
    has_applier
}

/// Takes a field of `clientConfig` from those who patched it. One who had nothing else goes.
fn disown(entries: &mut Vec<ManagedFieldsEntry>, field: &str) {
    let path = [&CLIENT_CONFIG[..], &[field]].concat();
    entries.retain_mut(|entry| {
        if is_applier(entry) {
            return true;
        }
        let fields = entry.fields_v1.as_mut();
        !fields.is_some_and(|fields| is_emptied_by_removing(&mut fields.0, &path))
    });
}

/// Removes `path` from a set of fields, with each node that this empties: that would own itself.
fn is_emptied_by_removing(node: &mut Value, path: &[&str]) -> bool {
    let [step, later @ ..] = path else {
        return true;
    };
    let Value::Object(children) = node else {
        return false;
    };
    let child = children.get_mut(*step);
    if !child.is_some_and(|child| is_emptied_by_removing(child, later)) {
        return false;
    }
    children.remove(*step);
    children.is_empty()
}

fn is_applier(entry: &ManagedFieldsEntry) -> bool {
    entry.operation.as_deref() == Some("Apply")
}

/// What a manager owns of the webhook's settings, if anything.
fn webhook_fields(entry: &mut ManagedFieldsEntry) -> Option<&mut Map<String, Value>> {
    let fields = &mut entry.fields_v1.as_mut()?.0;
    let webhook = fields.pointer_mut("/f:spec/f:conversion/f:webhook")?;
    webhook.as_object_mut()
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://localhost";

    fn spec(config: &Value) -> Value {
        json!({ "conversion": { "webhook": { "clientConfig": config } } })
    }

    fn crd(metadata: &Value, config: &Value) -> Crd {
        serde_json::from_value(json!({ "metadata": metadata, "spec": spec(config) })).unwrap()
    }

    fn manager(operation: &str, config: &Value) -> Value {
        let webhook = json!({ "f:webhook": { "f:clientConfig": config } });
        json!({ "operation": operation, "fieldsV1": { "f:spec": { "f:conversion": webhook } } })
    }

    #[test]
    fn only_a_bundle_that_differs_is_sent() {
        let metadata = json!({ "resourceVersion": "7" });
        let crd = crd(&metadata, &json!({ "caBundle": "b2xk" }));
        assert_eq!(next_patch(&crd, None, Some(b"old")), None);
        assert_eq!(next_patch(&crd, None, None), None);

        let patch = json!({ "metadata": metadata, "spec": spec(&json!({ "caBundle": "bmV3" })) });
        assert_eq!(next_patch(&crd, None, Some(b"new")), Some(patch));
        assert_eq!(next_patch(&Crd::default(), Some(URL), Some(b"new")), None);
    }

    #[test]
    fn a_url_replaces_the_service_in_the_last_applied_too() {
        let service = json!({ "service": { "name": "a", "namespace": "b" } });
        let applied = |config| json!({ "spec": spec(config) }).to_string();
        let metadata = json!({ "annotations": { LAST_APPLIED: applied(&service) } });

        let patch = next_patch(&crd(&metadata, &service), Some(URL), None).unwrap();
        assert_eq!(patch["spec"], spec(&json!({ "url": URL, "service": null })));
        let url = json!({ "url": URL });
        assert_eq!(
            patch["metadata"]["annotations"][LAST_APPLIED],
            applied(&url)
        );
    }

    #[test]
    fn a_bundle_that_is_set_is_given_up_if_it_is_ours_to_set() {
        let patch_with = |entries: &Value, ours| {
            let metadata = json!({ "managedFields": entries });
            next_patch(&crd(&metadata, &json!({ "caBundle": "b2xk" })), None, ours)
        };
        let applier = manager("Apply", &json!({ "f:service": {} }));
        let before = json!([applier, manager("Update", &json!({ "f:caBundle": {} }))]);
        let after = json!([applier]);

        let patch = patch_with(&before, Some(b"old")).unwrap();
        assert_eq!(patch["metadata"]["managedFields"], after);
        assert_eq!(patch_with(&after, Some(b"old")), None);
        assert_eq!(patch_with(&before, None), None);
    }

    #[test]
    fn a_url_that_is_set_moves_to_the_applier_once() {
        let patch_with = |entries: &Value| {
            let crd = crd(&json!({ "managedFields": entries }), &json!({ "url": URL }));
            next_patch(&crd, Some(URL), None)
        };
        let nothing = json!({});
        let url = json!({ "f:url": {} });
        let before = json!([manager("Apply", &nothing), manager("Update", &url)]);
        let after = json!([manager("Apply", &url)]);

        let patch = patch_with(&before).unwrap();
        assert_eq!(patch["metadata"]["managedFields"], after);
        assert_eq!(patch_with(&after), None);
    }
}
