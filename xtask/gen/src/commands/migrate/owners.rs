//! Moves an object's `managedFields` entries to the storage version.
//!
//! The server converts an object to the version of each entry on every apply, so one entry of a removed version makes
//! every apply fail. Changing only its `apiVersion` would lose the ownership of each renamed field.

use crdsmith_convert::Relocation;
use serde_json::{Value, json};

use super::{Target, field_set};

/// The entries that `object` should have, or `None` if those that it has will do.
pub(super) fn moved(object: &Value, target: &Target) -> Result<Option<Vec<Value>>, String> {
    let current = target.resource.api_version.as_str();
    let entries = object["metadata"]["managedFields"]
        .as_array()
        .map(Vec::as_slice)
        .unwrap_or_default();
    if entries.iter().all(|entry| entry["apiVersion"] == current) {
        return Ok(None);
    }
    let mut moved: Vec<Value> = Vec::new();
    for mut entry in entries.iter().cloned() {
        let old = entry["apiVersion"].as_str().unwrap_or_default();
        // With no webhook, all versions have the same field names.
        if old != current && target.has_webhook {
            let manager = entry["manager"].as_str().unwrap_or_default();
            let failed =
                |cause| format!("can't move the fields that `{manager}` owns in {old}: {cause}");
            entry["fieldsV1"] =
                converted(&entry["fieldsV1"], object, old, target).map_err(failed)?;
        }
        entry["apiVersion"] = current.into();
        let is_twin = |other: &&mut Value| {
            ["manager", "operation", "subresource"]
                .iter()
                .all(|key| other[key] == entry[key])
        };
        match moved.iter_mut().find(is_twin) {
            // An updater has an entry for each version that it wrote in, and the server would keep just one of two alike.
            Some(twin) => {
                if entry["time"].as_str() > twin["time"].as_str() {
                    twin["time"] = entry["time"].take();
                }
                field_set::merge(&mut twin["fieldsV1"], entry["fieldsV1"].take(), true);
            }
            None => moved.push(entry),
        }
    }
    Ok(Some(moved))
}

fn converted(set: &Value, object: &Value, old: &str, target: &Target) -> Result<Value, String> {
    let schema = |version| {
        target
            .schemas
            .get(version)
            .ok_or("the CRD lacks that version; put it back until this is done")
    };
    let (old_schema, new_schema) = (schema(old)?, schema(&target.resource.api_version)?);
    let relocation = Relocation::new(object, old).map_err(|error| {
        format!("{error}; this takes the Rust types of both versions, so run it from the xtask that links them")
    })?;
    let mut converted = json!({});
    for part in field_set::parts(set, relocation.old(), old_schema) {
        relocation
            .follow(part)
            .iter()
            .for_each(|part| field_set::add(&mut converted, part, object, new_schema));
    }
    Ok(converted)
}
