//! The resources inside a value, where its schema has `x-kubernetes-embedded-resource`.
//!
//! The server does not know their kinds, so it holds only their implicit fields to its rules, and
//! their names to the loosest one.

use crdsmith_rules::{Problem, names};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Map, Value};

use super::finding::Findings;
use super::object_meta;

/// Checks every embedded resource in `value`.
pub(super) fn check_all(
    schema: &Schema,
    value: &Value,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    match value {
        Value::Array(items) => {
            let Some(item_schema) = schema.items() else {
                return;
            };
            for (index, item) in items.iter().enumerate() {
                check_all(item_schema, item, &pointer.index(index), findings);
            }
        }
        Value::Object(fields) => {
            if schema.is_embedded() {
                check(fields, pointer, findings);
            }
            for (name, value) in fields {
                if let Some(child) = schema.child(name) {
                    check_all(child, value, &pointer.key(name), findings);
                }
            }
        }
        _ => {}
    }
}

/// Checks the implicit fields of one resource.
pub(super) fn check(resource: &Map<String, Value>, pointer: &Pointer<'_>, findings: &mut Findings) {
    let Some(metadata) = object_meta::decode(resource, pointer, findings) else {
        return;
    };
    check_type_meta(resource, pointer, findings);
    check_metadata(&metadata, &pointer.key("metadata"), findings);
}

fn check_type_meta(resource: &Map<String, Value>, pointer: &Pointer<'_>, findings: &mut Findings) {
    let text = |key: &str| resource.get(key).and_then(Value::as_str).unwrap_or("");
    for key in ["apiVersion", "kind"] {
        if text(key).is_empty() {
            let message = format!("an embedded resource needs its `{key}`");
            findings.add(Problem::InvalidMetadata, pointer, message, "");
        }
    }
    if text("apiVersion").matches('/').count() > 1 {
        let pointer = pointer.key("apiVersion");
        let message = "this is not a `group/version`";
        findings.add(Problem::InvalidMetadata, &pointer, message, "");
    }
    let kind = text("kind");
    if !kind.is_empty() && names::kind(kind).is_err() {
        let message = format!("`{}` is not a valid kind", quote(kind));
        findings.add(Problem::InvalidMetadata, &pointer.key("kind"), message, "");
    }
}

fn check_metadata(metadata: &ObjectMeta, pointer: &Pointer<'_>, findings: &mut Findings) {
    const NOT_A_PATH_SEGMENT: &str = "a name can't be `.` or `..`, or hold `/` or `%`";
    let mut refuse = |key, message| {
        findings.add(Problem::InvalidMetadata, &pointer.key(key), message, "");
    };
    let name = metadata.name.as_deref().unwrap_or_default();
    if name.contains(['/', '%']) || matches!(name, "." | "..") {
        refuse("name", NOT_A_PATH_SEGMENT);
    }
    let prefix = metadata.generate_name.as_deref().unwrap_or_default();
    if prefix.contains(['/', '%']) {
        refuse("generateName", NOT_A_PATH_SEGMENT);
    }
    if metadata.generation.is_some_and(|generation| generation < 0) {
        refuse("generation", "the generation is negative");
    }
    object_meta::check_namespace(metadata, pointer, findings);
    object_meta::check_common(metadata, pointer, findings);
}
