//! The chart's values: their defaults, which are the operator's settings, and their schema.
//!
//! The schema stops at the items of Kubernetes' own types. The server checks those, and a release
//! stores its schema.

use serde_json::{Map, Value, json};

use crate::deploy::model::is_cluster_wide;
use crate::deploy::operator::Operator;
use crate::deploy::settings::{Image, KNOBS, Knob, NAME_LABEL};
use crate::io::yaml;

/// The label that tells one release's pods from another's.
pub(super) const INSTANCE_LABEL: &str = "app.kubernetes.io/instance";

/// One key at the top of the values.
struct Entry {
    key: &'static str,
    about: &'static str,
    default: Value,
    schema: Value,
}

/// The text of `values.yaml`.
pub(super) fn defaults(operator: &Operator<'_>) -> String {
    let mut text = "# Set these with `--set` or a file of your own. The defaults come from \
                    `[package.metadata.crdsmith]`.\n"
        .to_owned();
    for entry in entries(operator) {
        let value = yaml::to_string(&json!({ entry.key: entry.default }));
        text += &format!("\n# {}\n{value}", entry.about);
    }
    text
}

/// The text of `values.schema.json`.
pub(super) fn schema(operator: &Operator<'_>) -> String {
    // A parent chart passes these two.
    let mut properties =
        json!({ "global": { "type": "object" }, "enabled": { "type": "boolean" } });
    for mut entry in entries(operator) {
        entry.schema["description"] = json!(entry.about);
        properties[entry.key] = entry.schema;
    }
    let mut schema = closed(properties);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["required"] = json!(["image", "replicas"]);
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

fn entries(operator: &Operator<'_>) -> Vec<Entry> {
    let mut entries = vec![image(&operator.image())];
    entries.extend(KNOBS.iter().map(|knob| Entry {
        key: knob.value,
        about: knob.about,
        default: operator.settings.value(knob),
        schema: knob_schema(knob),
    }));

    entries.push(Entry {
        key: "ipv6",
        about: "Whether the operator listens on IPv6, for a cluster whose pods have such an address first.",
        default: json!(operator.settings.ipv6),
        schema: json!({ "type": "boolean" }),
    });

    let about = "Whether this release owns the CRDs. Only one can, and an uninstall leaves them.";
    entries.push(switch("crds", about, true));
    if operator.manifests.iter().any(is_cluster_wide) {
        let about = "Whether it owns the cluster-wide objects among the operator's own manifests.";
        entries.push(switch("clusterManifests", about, true));
    }

    let about = "Whether cert-manager makes the webhook's certificate, if there is a webhook. \
                 Otherwise the operator does.";
    entries.push(switch("certManager", about, false));

    let about = "Whether to have the Prometheus operator scrape the metrics, and the labels that it \
                 selects by.";
    let mut monitor = switch("serviceMonitor", about, false);
    monitor.default["labels"] = json!({});
    monitor.schema["properties"]["labels"] = texts();
    entries.push(monitor);
    entries
}

fn image(image: &Image) -> Entry {
    let matching = |pattern: String| json!({ "type": "string", "pattern": format!("^{pattern}$") });
    let mut schema = closed(json!({
        "repository": matching(Image::REPOSITORY.to_owned()),
        "tag": matching(format!("({})?", Image::TAG)),
        "digest": matching(format!("({})?", Image::DIGEST)),
    }));
    schema["required"] = json!(["repository"]);
    Entry {
        key: "image",
        about: "The operator's image. The tag and the digest may be empty.",
        default: json!({ "repository": image.repository, "tag": image.tag, "digest": image.digest }),
        schema,
    }
}

fn switch(key: &'static str, about: &'static str, is_on: bool) -> Entry {
    Entry {
        key,
        about,
        default: json!({ "enabled": is_on }),
        schema: closed(json!({ "enabled": { "type": "boolean" } })),
    }
}

fn knob_schema(knob: &Knob) -> Value {
    let full = json!(knob.schema());
    let mut schema = Map::new();
    for key in ["type", "minimum", "maximum"] {
        schema.extend(full.get(key).map(|value| (key.to_owned(), value.clone())));
    }
    for key in ["items", "additionalProperties"] {
        let inner = full.get(key).map(|inner| json!({ "type": inner["type"] }));
        schema.extend(inner.map(|inner| (key.to_owned(), inner)));
    }
    if knob.field == "labels" {
        let fixed = json!({ "not": { "enum": [NAME_LABEL, INSTANCE_LABEL] } });
        schema.insert("propertyNames".to_owned(), fixed);
    }
    schema.into()
}

fn closed(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn texts() -> Value {
    json!({ "type": "object", "additionalProperties": { "type": "string" } })
}
