//! The implicit fields, which every resource has whatever its schema says: `apiVersion`, `kind`
//! and `metadata`.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::node::Schema;
use super::resource::RESOURCE_FIELDS;

/// The schema of an object that has only the implicit fields.
pub static RESOURCE: LazyLock<Schema> = LazyLock::new(resource);

/// Whether every resource has a field of this name.
pub fn is_implicit(name: &str) -> bool {
    RESOURCE_FIELDS.contains(&name)
}

fn resource() -> Schema {
    let object = |fields: Value| json!({"type": "object", "properties": fields});
    let list = |items: &Value| json!({"type": "array", "items": items});
    let text = json!({"type": "string"});
    let integer = json!({"type": "integer"});
    let flag = json!({"type": "boolean"});
    let time = json!({"type": "string", "format": "date-time"});
    // A null label or annotation is an empty one.
    let texts = json!({
        "type": "object",
        "additionalProperties": {"type": "string", "default": ""},
    });
    let owner_reference = object(json!({
        "apiVersion": text,
        "kind": text,
        "name": text,
        "uid": text,
        "controller": flag,
        "blockOwnerDeletion": flag,
    }));
    let managed_fields_entry = object(json!({
        "manager": text,
        "operation": text,
        "apiVersion": text,
        "time": time,
        "fieldsType": text,
        "fieldsV1": {"x-kubernetes-preserve-unknown-fields": true},
        "subresource": text,
    }));
    let metadata = object(json!({
        "name": text,
        "generateName": text,
        "namespace": text,
        "selfLink": text,
        "uid": text,
        "resourceVersion": text,
        "generation": integer,
        "creationTimestamp": time,
        "deletionTimestamp": time,
        "deletionGracePeriodSeconds": integer,
        "labels": texts,
        "annotations": texts,
        "finalizers": list(&text),
        "ownerReferences": list(&owner_reference),
        "managedFields": list(&managed_fields_entry),
    }));
    let resource = object(json!({"apiVersion": text, "kind": text, "metadata": metadata}));
    serde_json::from_value(resource).expect("this is a schema")
}
