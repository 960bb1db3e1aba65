//! The patches that make a caller trust our certificate, and call our URL if we have one. They touch
//! nothing else, since others, such as a cloud's provider, edit configurations too.
//!
//! A call with both a URL and a Service is refused, so applying the generated file again would fail
//! over our URL. The patches therefore record the URL as the applier's own, and the next apply then
//! takes it away. Client-side apply keeps that record in an annotation, and server-side apply in
//! `managedFields`.
//!
//! A `caBundle` that we owned would outlive the stanza around it, and the server would refuse the
//! apply that leaves one version, or drops a hook. So we set it, and then give it up.

use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::api::Patch;
use serde_json::{Map, Value, json};

use super::caller::{Call, Caller, Settings};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const CLIENT_CONFIG: &str = "f:clientConfig";

/// The next patch that `caller` needs, if any.
pub(crate) fn next_patch(caller: &Caller, ours: &Settings) -> Option<Patch<Value>> {
    // Ownership takes a write of its own: the server gives a changed field to whoever changes it.
    let mut patch = new_settings(caller, ours).or_else(|| new_owners(caller, ours))?;
    patch["metadata"]["resourceVersion"] = json!(caller.metadata.resource_version);
    Some(match patch.get("webhooks") {
        // This kind merges them by name.
        Some(_) => Patch::Strategic(patch),
        None => Patch::Merge(patch),
    })
}

fn new_settings(caller: &Caller, ours: &Settings) -> Option<Value> {
    let mut patch = Value::Null;
    let mut webhooks = Vec::new();
    for call in &caller.calls {
        let change = config_change(call, ours);
        match call.hook {
            _ if change.is_empty() => {}
            Some(hook) => webhooks.push(json!({ "name": hook.name(), "clientConfig": change })),
            None => patch["spec"]["conversion"]["webhook"]["clientConfig"] = change.into(),
        }
    }
    if !webhooks.is_empty() {
        patch["webhooks"] = webhooks.into();
    }
    if let Some(applied) = last_applied_with_urls(caller, ours) {
        patch["metadata"]["annotations"][LAST_APPLIED] = applied.into();
    }
    (!patch.is_null()).then_some(patch)
}

/// The fields of the call's `clientConfig` that differ from ours.
fn config_change(call: &Call, ours: &Settings) -> Map<String, Value> {
    let mut change = Map::new();
    let trusted = call.config.ca_bundle.as_ref().map(|bundle| &bundle.0);
    if let Some(bundle) = &ours.ca_bundle
        && trusted != Some(bundle)
    {
        change.insert("caBundle".to_owned(), json!(ByteString(bundle.clone())));
    }
    if let Some(url) = missing_url(call, ours) {
        change.insert("url".to_owned(), json!(url));
        change.insert("service".to_owned(), Value::Null);
    }
    change
}

fn missing_url(call: &Call, ours: &Settings) -> Option<String> {
    call.url(ours)
        .filter(|url| call.config.url.as_ref() != Some(url))
}

/// The annotation of client-side apply, as if our URLs had been applied instead of the Service.
/// `None` if no URL changes.
fn last_applied_with_urls(caller: &Caller, ours: &Settings) -> Option<String> {
    let annotation = caller.metadata.annotations.as_ref()?.get(LAST_APPLIED)?;
    let mut applied: Value = serde_json::from_str(annotation).ok()?;
    let mut has_changed = false;
    for call in &caller.calls {
        if let Some(url) = missing_url(call, ours)
            && let Some(config) = config_in(&mut applied, call)
        {
            config.remove("service");
            config.insert("url".to_owned(), json!(url));
            has_changed = true;
        }
    }
    has_changed.then(|| applied.to_string())
}

fn config_in<'a>(manifest: &'a mut Value, call: &Call) -> Option<&'a mut Map<String, Value>> {
    let webhook = match call.hook {
        Some(hook) => {
            let mut webhooks = manifest.get_mut("webhooks")?.as_array_mut()?.iter_mut();
            webhooks.find(|webhook| webhook["name"] == hook.name())?
        }
        None => manifest.pointer_mut("/spec/conversion/webhook")?,
    };
    webhook.get_mut("clientConfig")?.as_object_mut()
}

fn new_owners(caller: &Caller, ours: &Settings) -> Option<Value> {
    let present = caller.metadata.managed_fields.as_ref()?;
    let mut entries = present.clone();
    for call in &caller.calls {
        let webhook = way_to_webhook(call);
        let webhook = Vec::from_iter(webhook.iter().map(String::as_str));
        if ours.url.is_some() && give_url_to_appliers(&mut entries, &webhook) {
            disown(&mut entries, &webhook, "f:url");
        }
        if ours.ca_bundle.is_some() {
            disown(&mut entries, &webhook, "f:caBundle");
        }
    }
    // The server takes an empty list for no change.
    let has_changed = !entries.is_empty() && entries != *present;
    has_changed.then(|| json!({ "metadata": { "managedFields": entries } }))
}

/// The keys that lead to the parent of the call's `clientConfig` in a manager's fields.
fn way_to_webhook(call: &Call) -> Vec<String> {
    match call.hook {
        Some(hook) => {
            let entry = format!("k:{}", json!({ "name": hook.name() }));
            vec!["f:webhooks".to_owned(), entry]
        }
        None => Vec::from(["f:spec", "f:conversion", "f:webhook"].map(String::from)),
    }
}

/// Makes those who apply the webhook's settings own the URL. It tells whether there are any.
fn give_url_to_appliers(entries: &mut [ManagedFieldsEntry], webhook: &[&str]) -> bool {
    let appliers = entries.iter_mut().filter(|entry| is_applier(entry));
    let mut has_applier = false;
    for fields in appliers.filter_map(|entry| fields_at(entry, webhook)) {
        let config = fields.entry(CLIENT_CONFIG).or_insert_with(|| json!({}));
        if let Value::Object(config) = config {
            config.insert("f:url".to_owned(), json!({}));
            has_applier = true;
        }
    }
    has_applier
}

/// Takes a field of `clientConfig` from those who patched it. One who had nothing else goes.
fn disown(entries: &mut Vec<ManagedFieldsEntry>, webhook: &[&str], field: &str) {
    let path = [webhook, &[CLIENT_CONFIG, field]].concat();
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

/// What a manager owns below `path`, if anything.
fn fields_at<'e>(
    entry: &'e mut ManagedFieldsEntry,
    path: &[&str],
) -> Option<&'e mut Map<String, Value>> {
    let root = &mut entry.fields_v1.as_mut()?.0;
    let node = path.iter().try_fold(root, |node, key| node.get_mut(key))?;
    node.as_object_mut()
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://localhost";

    fn spec(config: &Value) -> Value {
        json!({ "conversion": { "webhook": { "clientConfig": config } } })
    }

    fn next_patch(crd: &Caller, url: Option<&str>, ca_bundle: Option<&[u8]>) -> Option<Value> {
        let ours = Settings {
            url: url.map(Into::into),
            ca_bundle: ca_bundle.map(Into::into),
        };
        let Patch::Merge(patch) = super::next_patch(crd, &ours)? else {
            panic!("a CRD takes merge patches");
        };
        Some(patch)
    }

    fn manager(operation: &str, config: &Value) -> Value {
        let webhook = json!({ "f:webhook": { "f:clientConfig": config } });
        json!({ "operation": operation, "fieldsV1": { "f:spec": { "f:conversion": webhook } } })
    }

    #[test]
    fn only_a_bundle_that_differs_is_sent() {
        let metadata = json!({ "resourceVersion": "7" });
        let crd = Caller::crd(&metadata, &json!({ "caBundle": "b2xk" }));
        assert_eq!(next_patch(&crd, None, Some(b"old")), None);
        assert_eq!(next_patch(&crd, None, None), None);

        let patch = json!({ "metadata": metadata, "spec": spec(&json!({ "caBundle": "bmV3" })) });
        assert_eq!(next_patch(&crd, None, Some(b"new")), Some(patch));
        let unconverted = Caller::crd(&metadata, &Value::Null);
        assert_eq!(next_patch(&unconverted, Some(URL), Some(b"new")), None);
    }

    #[test]
    fn a_url_replaces_the_service_in_the_last_applied_too() {
        let service = json!({ "service": { "name": "a", "namespace": "b" } });
        let applied = |config| json!({ "spec": spec(config) }).to_string();
        let metadata = json!({ "annotations": { LAST_APPLIED: applied(&service) } });

        let patch = next_patch(&Caller::crd(&metadata, &service), Some(URL), None).unwrap();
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
            next_patch(
                &Caller::crd(&metadata, &json!({ "caBundle": "b2xk" })),
                None,
                ours,
            )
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
            let crd = Caller::crd(&json!({ "managedFields": entries }), &json!({ "url": URL }));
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
