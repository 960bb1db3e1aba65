//! The rules for `metadata` that CRDs, objects and embedded resources share.
//!
//! Names are not among them: each of the three has its own rule for those.

use crdsmith_rules::{Problem, names};
use crdsmith_schema::openapi::implicit::{RESOURCE, is_implicit};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{self, quote};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::defaults::apply_defaults;
use super::finding::Findings;
use super::prune::prune;

/// Decodes the `metadata` of the resource at `pointer`, or reports the parts of its implicit fields
/// that have the wrong type.
pub(super) fn decode(
    resource: &Map<String, Value>,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) -> Option<ObjectMeta> {
    let mut implicit: Value = resource
        .iter()
        .filter(|(name, _)| is_implicit(name))
        .map(|(name, value)| (name, value.clone()))
        .collect();
    prune(&RESOURCE, &mut implicit, false);
    apply_defaults(&RESOURCE, &mut implicit);

    let violations = value::check(&RESOURCE, &implicit).findings;
    if !violations.is_empty() {
        for violation in violations {
            let pointer = format!("{pointer}{}", violation.place.pointer);
            let problem = Problem::InvalidMetadata;
            findings.add(problem, &pointer, violation.message, violation.help);
        }
        return None;
    }
    let Some(metadata) = implicit.get("metadata") else {
        return Some(ObjectMeta::default());
    };
    match ObjectMeta::deserialize(metadata) {
        Ok(metadata) => Some(metadata),
        Err(error) => {
            let pointer = pointer.key("metadata");
            findings.add(Problem::InvalidMetadata, &pointer, error.to_string(), "");
            None
        }
    }
}

/// Checks the namespace, if there is one. `pointer` is that of `metadata`.
pub(super) fn check_namespace(
    metadata: &ObjectMeta,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let namespace = metadata.namespace.as_deref().unwrap_or_default();
    if !namespace.is_empty() && !names::is_dns_label(namespace) {
        let pointer = pointer.key("namespace");
        let message = format!("`{}` is not a valid namespace", quote(namespace));
        let help = "use up to 63 lower-case letters, digits and `-`";
        findings.add(Problem::InvalidMetadata, &pointer, message, help);
    }
}

/// Checks labels, annotations, finalizers and owners. `pointer` is that of `metadata`.
pub(super) fn check_common(metadata: &ObjectMeta, pointer: &Pointer<'_>, findings: &mut Findings) {
    for (key, value) in metadata.labels.iter().flatten() {
        let verdict = names::label_key(key).and(names::label_value(value));
        findings.judge(&pointer.key("labels").key(key), verdict);
    }

    let annotations = pointer.key("annotations");
    let mut size = 0;
    for (key, value) in metadata.annotations.iter().flatten() {
        findings.judge(&annotations.key(key), names::annotation_key(key));
        size += key.len() + value.len();
    }
    findings.judge(&annotations, names::annotations_size(size));

    if let Some(finalizers) = &metadata.finalizers {
        check_finalizers(finalizers, &pointer.key("finalizers"), findings);
    }
    if let Some(owners) = &metadata.owner_references {
        check_owners(owners, &pointer.key("ownerReferences"), findings);
    }
}

/// Checks what an update may not do to the `metadata` of a stored object.
pub(super) fn check_update(metadata: &Value, old: &Value, findings: &mut Findings) {
    let pointer = Pointer::Root.key("metadata");
    let mut refuse = |pointer: &Pointer<'_>, message: &str, help: &str| {
        findings.add(Problem::InvalidMetadata, pointer, message, help);
    };
    let uid = metadata["uid"].as_str().unwrap_or_default();
    let old_uid = old["uid"].as_str().unwrap_or_default();
    if !uid.is_empty() && !old_uid.is_empty() && uid != old_uid {
        let message = "the stored object has another `uid`";
        refuse(&pointer.key("uid"), message, "leave it out");
    }

    if old["deletionTimestamp"].is_null() {
        for key in ["deletionTimestamp", "deletionGracePeriodSeconds"] {
            if !metadata[key].is_null() && metadata[key] != old[key] {
                let message = "only deleting the object sets this";
                refuse(&pointer.key(key), message, "leave it out");
            }
        }
        return;
    }
    let old_finalizers = old["finalizers"].as_array();
    let finalizers = metadata["finalizers"].as_array().into_iter().flatten();
    for (index, finalizer) in finalizers.enumerate() {
        if !old_finalizers.is_some_and(|old| old.contains(finalizer)) {
            let message = "an object that is being deleted can't gain a finalizer";
            refuse(&pointer.key("finalizers").index(index), message, "");
        }
    }
}

fn check_finalizers(finalizers: &[String], pointer: &Pointer<'_>, findings: &mut Findings) {
    for (index, name) in finalizers.iter().enumerate() {
        findings.judge(&pointer.index(index), names::finalizer(name));
    }
    let has = |name: &str| finalizers.iter().any(|finalizer| finalizer == name);
    if has("orphan") && has("foregroundDeletion") {
        let message = "the finalizers `orphan` and `foregroundDeletion` contradict each other";
        findings.add(Problem::InvalidMetadata, pointer, message, "remove one");
    }
}

fn check_owners(owners: &[OwnerReference], pointer: &Pointer<'_>, findings: &mut Findings) {
    let mut has_controller = false;
    for (index, owner) in owners.iter().enumerate() {
        let is_controller = owner.controller == Some(true);
        let message = if !is_complete(owner) {
            "an owner needs a valid `apiVersion`, `kind`, `name` and `uid`"
        } else if owner.api_version == "v1" && owner.kind == "Event" {
            "an Event can't be an owner"
        } else if is_controller && has_controller {
            "only one owner can be the controller"
        } else {
            has_controller |= is_controller;
            continue;
        };
        findings.add(Problem::InvalidMetadata, &pointer.index(index), message, "");
    }
}

fn is_complete(owner: &OwnerReference) -> bool {
    let version = match owner.api_version.split_once('/') {
        Some((_group, version)) => version,
        None => &owner.api_version,
    };
    let parts = [version, &owner.kind, &owner.name, &owner.uid];
    !version.contains('/') && !parts.contains(&"")
}
