//! What a user's function did to an object, and the JSON patch that does the same on the server.
//!
//! A merge patch won't do. It can't write a null, and it replaces a list with all that is in it.

use std::hash::{DefaultHasher, Hash, Hasher};

use crdsmith_net::{Remains, Stored, carry};
use crdsmith_schema::pointer::escape;
use crdsmith_schema::value::{Shallow, encode};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::object::Object;

/// The part of an object that a helper writes.
#[derive(Clone, Copy, Hash)]
pub(super) enum View {
    /// All but the parts that change on their own.
    Content,
    Status,
}

impl View {
    /// An object with that part of `object` alone.
    pub fn of(self, object: &impl Serialize) -> Result<Value> {
        let mut whole = encode(object)?;
        let status = whole
            .as_object_mut()
            .and_then(|fields| fields.remove("status"));
        if let Self::Status = self {
            let status = status.filter(|status| !status.is_null());
            return Ok(json!({ "status": status.unwrap_or_else(|| Map::new().into()) }));
        }
        if let Some(meta) = whole.get_mut("metadata").and_then(Value::as_object_mut) {
            meta.retain(|field, _| !matches!(field.as_str(), "resourceVersion" | "managedFields"));
        }
        Ok(whole)
    }
}

/// One view of an object, before and after.
#[derive(Hash)]
pub(super) struct Edit {
    pub view: View,
    pub before: Value,
    pub after: Value,
}

impl Edit {
    /// `None` when the two don't differ.
    pub fn between(
        view: View,
        before: &impl Serialize,
        after: &impl Serialize,
    ) -> Result<Option<Self>> {
        let before = view.of(before)?;
        let after = view.of(after)?;
        Ok((before != after).then_some(Self {
            view,
            before,
            after,
        }))
    }

    /// The JSON patch that makes this edit of `stored`, and of no later version.
    pub fn patch<K: Object>(&self, stored: &Stored) -> Result<String> {
        let mut object = stored.shallow()?;
        if let Some(meta) = object.value["metadata"].as_object_mut() {
            // The server keeps what it has.
            meta.remove("managedFields");
        }
        let edited = self.carried::<K>(&object);

        let mut operations = Vec::new();
        for name in names_in(&object.value, &edited) {
            let path = format!("/{}", escape(name));
            let new = edited.get(name);
            if new == object.value.get(name) {
                continue;
            }
            // Adding first makes a removal apply to any version, so that a stale one is a conflict.
            operations.push(json!({ "op": "add", "path": path, "value": new }));
            if new.is_none() {
                operations.push(json!({ "op": "remove", "path": path }));
            }
        }
        let path = "/metadata/resourceVersion";
        operations.push(json!({ "op": "add", "path": path, "value": stored.version() }));
        Ok(object.write(&operations.into()))
    }

    /// The edited object, with the most unknown fields that still leave it reading as the edit meant.
    fn carried<K: Object>(&self, object: &Shallow<'_>) -> Value {
        let [most, least] = [Remains::Kept, Remains::Dropped]
            .map(|remains| carry(&object.value, &self.before, &self.after, remains));
        let reads_as_meant = || -> Result<bool> {
            let decoded: K = Stored::new(object.write(&most))?.decode()?;
            Ok(self.view.of(&decoded)? == self.after)
        };
        if most != least && reads_as_meant().unwrap_or(false) {
            return most;
        }
        least
    }
}

/// The name of each field that either object has.
fn names_in<'a>(old: &'a Value, new: &'a Value) -> impl Iterator<Item = &'a String> {
    let names = |object: &'a Value| object.as_object().into_iter().flat_map(Map::keys);
    names(new).chain(names(old).filter(|name| new.get(name).is_none()))
}

/// Tells one update from another, for the journal.
pub(super) fn fingerprint(update: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    update.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Service;

    use super::*;

    /// The edit that clears the service's `type`.
    fn clearing_type(service: Value) -> Edit {
        let current: Service = serde_json::from_value(service).unwrap();
        let mut desired = current.clone();
        desired.spec.as_mut().unwrap().type_ = None;
        desired.status = None;
        Edit::between(View::Content, &current, &desired)
            .unwrap()
            .unwrap()
    }

    #[test]
    fn a_fingerprint_outlasts_only_what_changes_on_its_own() {
        let first = clearing_type(json!({ "spec": { "type": "ClusterIP" } }));
        let with_status = clearing_type(json!({
            "metadata": { "resourceVersion": "2" },
            "spec": { "type": "ClusterIP" },
            "status": { "loadBalancer": {} },
        }));
        assert_eq!(fingerprint(&with_status), fingerprint(&first));

        let edited = clearing_type(json!({ "spec": { "type": "NodePort" } }));
        assert_ne!(fingerprint(&edited), fingerprint(&first));
    }

    #[test]
    fn an_option_that_became_none_takes_its_unknown_fields_along() {
        let object = json!({ "metadata": { "resourceVersion": "7" }, "spec": { "unknown": 1 } });
        let stored = Stored::new(object.to_string()).unwrap();
        let current: Service = stored.decode().unwrap();
        let desired = Service {
            spec: None,
            ..current.clone()
        };
        let edit = Edit::between(View::Content, &current, &desired)
            .unwrap()
            .unwrap();

        let patch = edit.patch::<Service>(&stored).unwrap();
        let expected = json!([
            { "op": "add", "path": "/spec", "value": null },
            { "op": "remove", "path": "/spec" },
            { "op": "add", "path": "/metadata/resourceVersion", "value": "7" },
        ]);
        assert_eq!(patch, expected.to_string());
    }
}
