//! The markers that describe a kind and a version.

use base64::Engine;
use crdsmith_rules::markers::Key;
use crdsmith_rules::names::default_plural;
use serde_json::{Value, json};

use super::model::{Argument, Marker};
use crate::io::view::View;

/// Annotations that tell which tool wrote or applied the source, and would be false of what crdsmith writes.
const STAMPS: [&str; 3] = [
    "controller-gen.kubebuilder.io/",
    "crdsmith.io/",
    "kubectl.kubernetes.io/last-applied-configuration",
];

const COLUMN_PARTS: [(&str, Key); 6] = [
    ("name", Key::ColumnName),
    ("jsonPath", Key::ColumnPath),
    ("type", Key::ColumnType),
    ("format", Key::ColumnFormat),
    ("priority", Key::ColumnPriority),
    ("description", Key::ColumnDescription),
];

/// The markers of `version` of `crd`, but for its group, version and kind.
pub fn markers(crd: &Value, version: &Value) -> Vec<Marker> {
    let (spec, names) = (&crd["spec"], &crd["spec"]["names"]);
    let kind = names.text("kind");
    let unless = |key, value: &str, default: &str| {
        (!value.is_empty() && value != default).then(|| Marker::json(key, value))
    };
    let mut markers = Vec::new();
    markers.extend(unless(
        Key::Plural,
        names.text("plural"),
        &default_plural(kind),
    ));
    markers.extend(unless(
        Key::Singular,
        names.text("singular"),
        &kind.to_lowercase(),
    ));
    markers.extend(unless(
        Key::ListKind,
        names.text("listKind"),
        &format!("{kind}List"),
    ));
    markers.extend(unless(Key::Scope, spec.text("scope"), "Namespaced"));
    if version.flag("storage") {
        markers
            .extend((spec.list("versions").len() > 1).then(|| Marker::flag(Key::StorageVersion)));
        markers.extend(of_whole_kind(crd));
    }
    markers.extend((!version.flag("served")).then(|| Marker::flag(Key::UnservedVersion)));
    if version.flag("deprecated") {
        let warning = Marker::parts(version, &[("deprecationWarning", Key::Warning)]);
        let key = Key::DeprecatedVersion;
        markers.push(if warning.is_empty() {
            Marker::flag(key)
        } else {
            Marker::group(key, warning)
        });
    }
    let subresources = &version["subresources"];
    markers.extend(
        subresources
            .get("status")
            .map(|_| Marker::group(Key::Subresource, vec![Marker::flag(Key::Status)])),
    );
    markers.extend(subresources.get("scale").map(|scale| {
        let paths = [
            ("specReplicasPath", Key::SpecPath),
            ("statusReplicasPath", Key::StatusPath),
            ("labelSelectorPath", Key::SelectorPath),
        ];
        Marker::group(
            Key::Subresource,
            vec![Marker::group(Key::Scale, Marker::parts(scale, &paths))],
        )
    }));
    markers.extend(version.list("additionalPrinterColumns").iter().map(column));
    let selectable = version.list("selectableFields").iter();
    markers
        .extend(selectable.map(|field| Marker::json(Key::SelectableField, field.text("jsonPath"))));
    markers
}

/// What one version states for all.
fn of_whole_kind(crd: &Value) -> Vec<Marker> {
    let (names, metadata) = (&crd["spec"]["names"], &crd["metadata"]);
    let pair = |key, (name, value): (&str, &Value)| Marker {
        key,
        value: Argument::Pair(
            name.to_owned(),
            value.as_str().unwrap_or_default().to_owned(),
        ),
    };
    let annotations = metadata
        .entries("annotations")
        .filter(|(name, _)| !STAMPS.iter().any(|stamp| name.starts_with(stamp)));
    let mut markers: Vec<_> = names
        .texts("shortNames")
        .map(|name| Marker::json(Key::ShortName, name))
        .collect();
    markers.extend(
        names
            .texts("categories")
            .map(|name| Marker::json(Key::Category, name)),
    );
    markers.extend(
        metadata
            .entries("labels")
            .map(|label| pair(Key::Label, label)),
    );
    markers.extend(annotations.map(|annotation| pair(Key::Annotation, annotation)));
    markers.extend(crd["spec"]["conversion"].object("webhook").map(webhook));
    markers
}

fn webhook(webhook: &Value) -> Marker {
    let config = &webhook["clientConfig"];
    let service = [
        ("name", Key::WebhookService),
        ("namespace", Key::WebhookNamespace),
        ("path", Key::WebhookPath),
        ("port", Key::WebhookPort),
    ];
    let mut parts = Marker::parts(&config["service"], &service);
    parts.extend(Marker::parts(config, &[("url", Key::WebhookUrl)]));
    let bundle = base64::engine::general_purpose::STANDARD
        .decode(config.text("caBundle"))
        .unwrap_or_default();
    parts.extend(
        (!bundle.is_empty())
            .then(|| Marker::json(Key::WebhookCaBundle, String::from_utf8_lossy(&bundle))),
    );
    let versions = &webhook["conversionReviewVersions"];
    parts.extend(
        (*versions != json!(["v1"])).then(|| Marker::json(Key::ReviewVersions, versions.clone())),
    );
    Marker::group(Key::ConversionWebhook, parts)
}

fn column(column: &Value) -> Marker {
    let mut parts = Marker::parts(column, &COLUMN_PARTS);
    parts.retain(|part| *part != Marker::json(Key::ColumnPriority, 0));
    let age = json!({"name": "Age", "jsonPath": ".metadata.creationTimestamp", "type": "date"});
    if parts == Marker::parts(&age, &COLUMN_PARTS) {
        parts = vec![Marker::flag(Key::ColumnAge)];
    }
    Marker::group(Key::PrintColumn, parts)
}
