//! The `metadata`, `apiVersion` and `kind` of a CRD, an object or an embedded resource.

use std::sync::LazyLock;

use crdsmith_rules::{Problem, names};
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{self, quote};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Findings, coerce};

/// The fields that every resource has, whatever its schema says.
pub(super) static RESOURCE: LazyLock<Schema> = LazyLock::new(|| {
    let [text, integer, flag] = ["string", "integer", "boolean"].map(|name| json!({"type": name}));
    let time = json!({"type": "string", "format": "date-time"});
    let object = |fields: Value| json!({"type": "object", "properties": fields});
    let list = |items: Value| json!({"type": "array", "items": items});
    // A null label or annotation is an empty one.
    let texts =
        json!({"type": "object", "additionalProperties": {"type": "string", "default": ""}});
    let metadata = object(json!({
        "name": text, "generateName": text, "namespace": text, "selfLink": text, "uid": text, "resourceVersion": text,
        "generation": integer, "creationTimestamp": time, "deletionTimestamp": time,
        "deletionGracePeriodSeconds": integer, "labels": texts, "annotations": texts, "finalizers": list(text.clone()),
        "ownerReferences": list(object(json!({
            "apiVersion": text, "kind": text, "name": text, "uid": text, "controller": flag, "blockOwnerDeletion": flag,
        }))),
        "managedFields": list(object(json!({
            "manager": text, "operation": text, "apiVersion": text, "time": time, "fieldsType": text,
            "fieldsV1": {"x-kubernetes-preserve-unknown-fields": true}, "subresource": text,
        }))),
    }));
    let resource = object(json!({"apiVersion": text, "kind": text, "metadata": metadata}));
    serde_json::from_value(resource).expect("this is a schema")
});

/// Whether every resource has a field of this name.
pub(super) fn is_implicit(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

/// Decodes a resource's `metadata`, or reports the parts of it that have the wrong type.
pub(super) fn decode(
    resource: &Map<String, Value>,
    at: &Pointer<'_>,
    out: &mut Findings,
) -> Option<ObjectMeta> {
    let implicit = resource.iter().filter(|(name, _)| is_implicit(name));
    let mut implicit: Value = implicit
        .map(|(name, value)| (name, value.clone()))
        .collect();
    coerce::prune(&RESOURCE, &mut implicit, false);
    coerce::apply_defaults(&RESOURCE, &mut implicit);
    let violations = value::check(&RESOURCE, &implicit).findings;
    for violation in &violations {
        let pointer = format!("{at}{}", violation.place.pointer);
        out.add(
            Problem::InvalidMetadata,
            &pointer,
            &violation.message,
            &violation.help,
        );
    }
    if !violations.is_empty() {
        return None;
    }
    let decoded = implicit
        .get("metadata")
        .map_or_else(|| Ok(ObjectMeta::default()), ObjectMeta::deserialize);
    decoded
        .map_err(|error| {
            out.add(
                Problem::InvalidMetadata,
                &at.key("metadata"),
                error.to_string(),
                "",
            )
        })
        .ok()
}

/// The implicit fields of a resource inside an object.
pub(super) fn check_embedded(resource: &Map<String, Value>, at: &Pointer<'_>, out: &mut Findings) {
    let Some(meta) = decode(resource, at, out) else {
        return;
    };
    let text = |name: &str| {
        resource
            .get(name)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    for name in ["apiVersion", "kind"]
        .into_iter()
        .filter(|name| text(name).is_empty())
    {
        out.add(
            Problem::InvalidMetadata,
            at,
            format!("an embedded resource needs its `{name}`"),
            "",
        );
    }
    if text("apiVersion").matches('/').count() > 1 {
        out.add(
            Problem::InvalidMetadata,
            &at.key("apiVersion"),
            "this is not a `group/version`",
            "",
        );
    }
    if !text("kind").is_empty() && names::kind(text("kind")).is_err() {
        out.add(
            Problem::InvalidMetadata,
            &at.key("kind"),
            format!("`{}` is not a valid kind", quote(text("kind"))),
            "",
        );
    }
    let at = at.key("metadata");
    for (key, name) in [("name", &meta.name), ("generateName", &meta.generate_name)] {
        if name.as_deref().is_some_and(|name| {
            name.contains(['/', '%']) || key == "name" && matches!(name, "." | "..")
        }) {
            out.add(
                Problem::InvalidMetadata,
                &at.key(key),
                "a name can't be `.` or `..`, or hold `/` or `%`",
                "",
            );
        }
    }
    if meta.generation.is_some_and(|generation| generation < 0) {
        out.add(
            Problem::InvalidMetadata,
            &at.key("generation"),
            "the generation is negative",
            "",
        );
    }
    check_namespace(&meta, &at, out);
    check_parts(&meta, &at, out);
}

pub(super) fn check_namespace(meta: &ObjectMeta, at: &Pointer<'_>, out: &mut Findings) {
    if let Some(namespace) = meta
        .namespace
        .as_deref()
        .filter(|name| !name.is_empty() && !names::is_dns_label(name))
    {
        let message = format!("`{}` is not a valid namespace", quote(namespace));
        out.add(
            Problem::InvalidMetadata,
            &at.key("namespace"),
            message,
            "use up to 63 lower-case letters, digits and `-`",
        );
    }
}

/// The parts of `metadata` whose rules are the same for every resource.
pub(super) fn check_parts(meta: &ObjectMeta, at: &Pointer<'_>, out: &mut Findings) {
    for (key, value) in meta.labels.iter().flatten() {
        out.judge(
            &at.key("labels").key(key),
            names::label_key(key).and(names::label_value(value)),
        );
    }
    let mut size = 0;
    for (key, value) in meta.annotations.iter().flatten() {
        out.judge(&at.key("annotations").key(key), names::annotation_key(key));
        size += key.len() + value.len();
    }
    out.judge(&at.key("annotations"), names::annotations_size(size));
    let finalizers = meta.finalizers.as_deref().unwrap_or_default();
    for (i, name) in finalizers.iter().enumerate() {
        out.judge(&at.key("finalizers").index(i), names::finalizer(name));
    }
    if ["orphan", "foregroundDeletion"]
        .iter()
        .all(|name| finalizers.iter().any(|finalizer| finalizer == name))
    {
        let message = "the finalizers `orphan` and `foregroundDeletion` contradict each other";
        out.add(
            Problem::InvalidMetadata,
            &at.key("finalizers"),
            message,
            "remove one",
        );
    }
    owners(
        meta.owner_references.as_deref().unwrap_or_default(),
        &at.key("ownerReferences"),
        out,
    );
}

fn owners(owners: &[OwnerReference], at: &Pointer<'_>, out: &mut Findings) {
    let mut controlled = false;
    for (i, owner) in owners.iter().enumerate() {
        let version = owner
            .api_version
            .split_once('/')
            .map_or(owner.api_version.as_str(), |(_, version)| version);
        let message = if version.contains('/')
            || [version, &owner.kind, &owner.name, &owner.uid].contains(&"")
        {
            "an owner needs a valid `apiVersion`, `kind`, `name` and `uid`"
        } else if owner.api_version == "v1" && owner.kind == "Event" {
            "an Event can't be an owner"
        } else if owner.controller == Some(true) && std::mem::replace(&mut controlled, true) {
            "only one owner can be the controller"
        } else {
            continue;
        };
        out.add(Problem::InvalidMetadata, &at.index(i), message, "");
    }
}
