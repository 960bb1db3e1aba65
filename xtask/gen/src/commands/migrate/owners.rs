//! Moves an object's `managedFields` entries to the storage version.
//!
//! The server converts an object to the version of each entry on every apply, so one entry of a
//! removed version makes every apply fail. Changing only its `apiVersion` would lose the ownership
//! of each renamed field. So each part that it owns is followed to where the conversion puts it.

use crdsmith_convert::Relocation;
use crdsmith_schema::openapi::Schema;
use serde_json::{Value, json};

use super::field_set;
use super::target::Target;

/// The entries that `object` should have, or `None` if those that it has will do.
pub(super) fn moved_entries(object: &Value, target: &Target) -> Result<Option<Vec<Value>>, String> {
    let storage = target.resource.api_version.as_str();
    let Some(entries) = object["metadata"]["managedFields"].as_array() else {
        return Ok(None);
    };
    if entries.iter().all(|entry| entry["apiVersion"] == storage) {
        return Ok(None);
    }
    let mut moved: Vec<Value> = Vec::new();
    for entry in entries {
        let entry = moved_entry(entry, object, target)?;
        // An updater has an entry for each version that it wrote in, and the server would keep just
        // one of two alike.
        match moved.iter_mut().find(|other| have_one_owner(other, &entry)) {
            Some(twin) => absorb(twin, entry),
            None => moved.push(entry),
        }
    }
    Ok(Some(moved))
}

fn moved_entry(entry: &Value, object: &Value, target: &Target) -> Result<Value, String> {
    let storage = target.resource.api_version.as_str();
    let old = entry["apiVersion"].as_str().unwrap_or_default();
    let manager = entry["manager"].as_str().unwrap_or_default();
    let mut moved = entry.clone();
    moved["apiVersion"] = storage.into();
    // With no webhook, all versions have the same field names.
    if old != storage && target.has_webhook {
        moved["fieldsV1"] =
            moved_set(&entry["fieldsV1"], object, old, target).map_err(|cause| {
                format!("can't move the fields that `{manager}` owns in {old}: {cause}")
            })?;
    }
    Ok(moved)
}

/// What `set`, of the API version `old`, is in the storage version.
fn moved_set(set: &Value, object: &Value, old: &str, target: &Target) -> Result<Value, String> {
    let old_schema = schema_of(old, target)?;
    let new_schema = schema_of(&target.resource.api_version, target)?;
    let relocation = Relocation::new(object, old).map_err(|error| {
        format!(
            "{error}; this takes the Rust types of both versions, so run it from the xtask that \
             links them"
        )
    })?;
    let mut moved = json!({});
    for old_part in field_set::owned_parts(set, relocation.old(), old_schema) {
        for new_part in relocation.follow(old_part) {
            field_set::add(&mut moved, &new_part, object, new_schema);
        }
    }
    Ok(moved)
}

fn schema_of<'a>(api_version: &str, target: &'a Target) -> Result<&'a Schema, &'static str> {
    let schema = target.schemas.get(api_version);
    schema.ok_or("the CRD lacks that version; put it back until this is done")
}

fn have_one_owner(a: &Value, b: &Value) -> bool {
    let identity = ["manager", "operation", "subresource"];
    identity.iter().all(|key| a[key] == b[key])
}

/// Gives `entry` the fields of both, and the later time.
fn absorb(entry: &mut Value, mut other: Value) {
    if other["time"].as_str() > entry["time"].as_str() {
        entry["time"] = other["time"].take();
    }
    field_set::merge(&mut entry["fieldsV1"], other["fieldsV1"].take());
}
