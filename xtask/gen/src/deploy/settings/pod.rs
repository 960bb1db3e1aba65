//! Checks the value of a knob: against Kubernetes' schema, and then for what would make the server
//! refuse the pod, or the manager its arguments.

use std::collections::BTreeSet;

use crdsmith_rules::{Verdict, names};
use crdsmith_schema::value;
use serde_json::{Map, Value};

use super::knobs::Knob;
use crate::check;

/// The label by which selectors know an operator's pods.
pub const NAME_LABEL: &str = "app.kubernetes.io/name";
/// The variable that has the pod's namespace.
pub const NAMESPACE_VARIABLE: &str = "POD_NAMESPACE";

/// Those that the model may pass. The manager refuses one that is given twice.
const OWN_FLAGS: [&str; 8] = [
    "--leader-elect",
    "--http-addr",
    "--system-namespace",
    "--webhook-addr",
    "--webhook-configuration",
    "--webhook-secret",
    "--conversion-service",
    "--no-webhook",
];

/// The keys that a volume may have under the `restricted` standard.
const RESTRICTED_VOLUME_KEYS: [&str; 10] = [
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// What is wrong with a setting.
pub(super) struct Fault {
    /// Into its value.
    pub pointer: String,
    pub message: String,
}

fn fault(pointer: impl Into<String>, message: impl Into<String>) -> Result<(), Fault> {
    Err(Fault {
        pointer: pointer.into(),
        message: message.into(),
    })
}

/// `table` has all the knobs that are set.
pub(super) fn check(knob: &Knob, given: &Value, table: &Map<String, Value>) -> Result<(), Fault> {
    check_schema(knob, given)?;
    match knob.field {
        "args" => check_args(given),
        "env" => check_unique(given, "name", &[NAMESPACE_VARIABLE]),
        "volumes" => check_volumes(given),
        "volumeMounts" => check_mounts(given, table.get("volumes")),
        "labels" if given.get(NAME_LABEL).is_some() => fault(
            "",
            format!("the selector has `{NAME_LABEL}`, so it is fixed"),
        ),
        "labels" | "nodeSelector" => check_texts(given, names::label_key, names::label_value),
        "annotations" => check_texts(given, names::annotation_key, |_| Ok(())),
        _ => Ok(()),
    }
}

fn check_schema(knob: &Knob, given: &Value) -> Result<(), Fault> {
    let schema = knob.schema();
    let mut findings = check::prune(&schema, &mut given.clone(), false);
    findings.extend(value::check(&schema, given).findings);
    match findings.into_iter().next() {
        Some(first) if first.help.is_empty() => fault(first.place.pointer, first.message),
        Some(first) => fault(
            first.place.pointer,
            format!("{}\nhelp: {}", first.message, first.help),
        ),
        None => Ok(()),
    }
}

fn items(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    let items = list.as_array().into_iter().flatten().enumerate();
    items.map(|(index, item)| (format!("/{index}"), item))
}

fn check_args(args: &Value) -> Result<(), Fault> {
    for (pointer, arg) in items(args) {
        let flag = arg.as_str().and_then(|arg| arg.split('=').next());
        if let Some(flag) = flag.filter(|flag| OWN_FLAGS.contains(flag)) {
            return fault(pointer, format!("`{flag}` is `gen-deploy`'s to pass"));
        }
    }
    Ok(())
}

/// Server-side apply refuses two items with one key.
fn check_unique(list: &Value, key: &str, taken: &[&str]) -> Result<(), Fault> {
    let mut seen = BTreeSet::from_iter(taken.iter().copied());
    for (pointer, item) in items(list) {
        let text = item[key].as_str().unwrap_or_default();
        if !seen.insert(text) {
            return fault(pointer, format!("the pod has the {key} {text:?} already"));
        }
    }
    Ok(())
}

fn check_volumes(volumes: &Value) -> Result<(), Fault> {
    for (pointer, volume) in items(volumes) {
        if !volume["name"].as_str().is_some_and(names::is_dns_label) {
            return fault(pointer, "a volume's name is a DNS label, like `my-files`");
        }
        let mut keys = volume.as_object().into_iter().flat_map(Map::keys);
        if let Some(kind) = keys.find(|key| !RESTRICTED_VOLUME_KEYS.contains(&key.as_str())) {
            let message = format!("the `restricted` standard allows no `{kind}` volume");
            return fault(pointer, message);
        }
    }
    check_unique(volumes, "name", &[])
}

fn check_mounts(mounts: &Value, volumes: Option<&Value>) -> Result<(), Fault> {
    for (pointer, mount) in items(mounts) {
        let name = &mount["name"];
        let mut volumes = volumes.into_iter().flat_map(items);
        if !volumes.any(|(_, volume)| volume["name"] == *name) {
            return fault(pointer, format!("`volumes` has none named {name}"));
        }
    }
    check_unique(mounts, "mountPath", &[])
}

type Rule = fn(&str) -> Verdict<'_>;

fn check_texts(map: &Value, key_rule: Rule, value_rule: Rule) -> Result<(), Fault> {
    for (key, text) in map.as_object().into_iter().flatten() {
        let text = text.as_str().unwrap_or_default();
        if let Err(failure) = key_rule(key).and(value_rule(text)) {
            return fault("", failure.render().to_string());
        }
    }
    Ok(())
}
