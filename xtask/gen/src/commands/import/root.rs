//! The markers that describe a kind and a version.
//!
//! What a marker would say by default is left out. What concerns the whole kind stands on the
//! storage version alone.

use crdsmith_rules::markers::Key;
use crdsmith_rules::names::{default_list_kind, default_plural, default_singular};
use crdsmith_schema::openapi::has_webhook;
use crdsmith_schema::openapi::version::{columns, selectable_fields};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinition, CustomResourceDefinitionSpec,
    CustomResourceDefinitionVersion, CustomResourceSubresources, WebhookConversion,
};
use serde_json::json;

use crate::io::rust::marker::Marker;

/// Annotations that tell which tool wrote or applied the source, and would be false of ours.
const STAMPS: [&str; 3] = [
    "controller-gen.kubebuilder.io/",
    "crdsmith.io/",
    "kubectl.kubernetes.io/last-applied-configuration",
];

/// The markers of `version` of `crd`, but for its group, version and kind.
pub fn markers(
    crd: &CustomResourceDefinition,
    version: &CustomResourceDefinitionVersion,
) -> Vec<Marker> {
    let mut markers = names_and_scope(&crd.spec);
    if version.storage {
        if crd.spec.versions.len() > 1 {
            markers.push(Marker::flag(Key::StorageVersion));
        }
        markers.extend(of_whole_kind(crd));
    }
    if !version.served {
        markers.push(Marker::flag(Key::UnservedVersion));
    }
    if version.deprecated == Some(true) {
        markers.push(Marker::deprecation(version.deprecation_warning.as_deref()));
    }
    markers.extend(version.subresources.iter().flat_map(subresources));
    markers.extend(columns(version).iter().map(column));
    for field in selectable_fields(version) {
        markers.push(Marker::json(Key::SelectableField, &*field.json_path));
    }
    markers
}

fn names_and_scope(spec: &CustomResourceDefinitionSpec) -> Vec<Marker> {
    let names = &spec.names;
    let mut markers = Vec::new();
    let mut state = |key, value: Option<&str>, default: &str| {
        if value != Some(default) {
            markers.extend(Marker::text(key, value));
        }
    };
    let plural = default_plural(&names.kind);
    let singular = default_singular(&names.kind);
    let list_kind = default_list_kind(&names.kind);
    state(Key::Plural, Some(&names.plural), &plural);
    state(Key::Singular, names.singular.as_deref(), &singular);
    state(Key::ListKind, names.list_kind.as_deref(), &list_kind);
    state(Key::Scope, Some(&spec.scope), "Namespaced");
    markers
}

/// What one version states for all.
fn of_whole_kind(crd: &CustomResourceDefinition) -> Vec<Marker> {
    let mut markers = Vec::new();
    let names = &crd.spec.names;
    for (key, list) in [
        (Key::ShortName, &names.short_names),
        (Key::Category, &names.categories),
    ] {
        for name in list.iter().flatten() {
            let marker = Marker::json(key, name.as_str());
            // A name that is listed twice means no more, and its marker can't be repeated.
            if !markers.contains(&marker) {
                markers.push(marker);
            }
        }
    }
    for (name, text) in crd.metadata.labels.iter().flatten() {
        markers.push(Marker::pair(Key::Label, name, text));
    }
    for (name, text) in crd.metadata.annotations.iter().flatten() {
        if !STAMPS.iter().any(|stamp| name.starts_with(stamp)) {
            markers.push(Marker::pair(Key::Annotation, name, text));
        }
    }
    if let Some(conversion) = &crd.spec.conversion
        && has_webhook(&crd.spec)
    {
        markers.extend(conversion.webhook.as_ref().map(webhook));
    }
    markers
}

fn webhook(webhook: &WebhookConversion) -> Marker {
    let mut parts = Vec::new();
    if let Some(config) = &webhook.client_config {
        parts = Marker::parts(Key::ConversionWebhook, &json!(config.service));
        parts.extend(Marker::text(Key::WebhookUrl, config.url.as_deref()));
        // The marker takes the PEM text, which a CRD has in base64.
        if let Some(bundle) = &config.ca_bundle {
            let pem = String::from_utf8_lossy(&bundle.0);
            parts.extend(Marker::text(Key::WebhookCaBundle, Some(&pem)));
        }
    }
    let versions = &webhook.conversion_review_versions;
    if *versions != ["v1"] {
        parts.push(Marker::json(Key::ReviewVersions, versions.clone()));
    }
    Marker::group(Key::ConversionWebhook, parts)
}

fn subresources(subresources: &CustomResourceSubresources) -> Vec<Marker> {
    let mut parts = Vec::new();
    if subresources.status.is_some() {
        parts.push(Marker::flag(Key::Status));
    }
    if let Some(scale) = &subresources.scale {
        let paths = Marker::parts(Key::Scale, &json!(scale));
        parts.push(Marker::group(Key::Scale, paths));
    }
    let own_marker = |part| Marker::group(Key::Subresource, vec![part]);
    parts.into_iter().map(own_marker).collect()
}

fn column(column: &CustomResourceColumnDefinition) -> Marker {
    let mut parts = Marker::parts(Key::PrintColumn, &json!(column));
    parts.retain(|part| *part != Marker::json(Key::ColumnPriority, 0));
    // The description is long, so it reads best last.
    parts.sort_by_key(|part| part.key == Key::ColumnDescription);
    let age = [
        Marker::json(Key::ColumnName, "Age"),
        Marker::json(Key::ColumnPath, ".metadata.creationTimestamp"),
        Marker::json(Key::ColumnType, "date"),
    ];
    if parts == age {
        parts = vec![Marker::flag(Key::ColumnAge)];
    }
    Marker::group(Key::PrintColumn, parts)
}
