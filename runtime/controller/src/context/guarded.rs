//! How the helpers write: a merge patch that names the version which it is based on.
//!
//! The server refuses such a patch if anyone has written since. The helper then reads the object
//! again and works out a new patch, up to [`ATTEMPTS`] times. Answers stay JSON, as the object may
//! not decode, and are kept for the pass, so that its second write doesn't conflict with its first.

use kube::api::{GetParams, Patch};
use kube::core::{ObjectMeta, Status};
use serde::Deserialize;
use serde_json::Value;

use super::handle::Context;
use super::requests::{collection, if_found};
use crate::cache::Write;
use crate::error::{Error, Result};
use crate::object::{Key, Object, revision};

/// How often a helper reads again and retries after a conflict, before it leaves that to the next
/// pass.
pub(super) const ATTEMPTS: usize = 8;

/// How the server took a write that names the version it is based on.
pub(super) enum Guarded {
    Written(Value),
    Conflict,
    NotFound,
}

impl Context {
    /// Sends a merge patch that applies only to the version in `base`.
    pub(super) async fn patch_version<K: Object>(
        &self,
        base: &ObjectMeta,
        subresource: Option<&str>,
        mut patch: Value,
    ) -> Result<Guarded> {
        patch["metadata"]["resourceVersion"] = base.resource_version.clone().into();
        let key = Key::from_meta(base);
        let patch = Patch::Merge(patch);
        match self.send_patch::<K, Value>(&key, subresource, &patch).await {
            Ok(answer) => {
                self.expect::<K>(Write::Stored, &meta_of(&answer)?);
                Ok(Guarded::Written(answer))
            }
            Err(kube::Error::Api(status)) if status.is_conflict() => Ok(Guarded::Conflict),
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(Guarded::NotFound),
            Err(error) => Err(error.into()),
        }
    }

    /// Reads the object again without decoding it, unless it is gone or another has taken its name.
    pub(super) async fn reread<K: Object>(&self, object: &K) -> Result<Option<Value>> {
        let key = Key::of(object);
        let request = collection::<K>(&key).get(key.name(), &GetParams::default())?;
        let fresh: Option<Value> = if_found(self.client().request(request).await)?;
        let uid = object.meta().uid.as_deref();
        Ok(fresh.filter(|fresh| fresh["metadata"]["uid"].as_str() == uid))
    }

    /// Keeps the server's answer to a write of `object`, for [`last_written`](Self::last_written).
    pub(super) fn remember(&self, object: &impl Object, answer: Value) {
        let uid = object.meta().uid.clone().unwrap_or_default();
        self.journal().answers.insert(uid, answer);
    }

    /// The object as this pass last wrote it, if that is newer than `object`.
    pub(super) fn last_written(&self, object: &impl Object) -> Option<Value> {
        let uid = object.meta().uid.as_ref()?;
        let answer = self.journal().answers.get(uid).cloned()?;
        let written = meta_of(&answer).ok()?;
        let is_newer = revision(&written) > revision(object.meta());
        is_newer.then_some(answer)
    }
}

pub(super) fn meta_of(object: &Value) -> serde_json::Result<ObjectMeta> {
    ObjectMeta::deserialize(&object["metadata"])
}

/// The pass lost a race, which is routine: it is retried, and logged quietly, like any other
/// conflict.
pub(super) fn overtaken<K: Object>(key: &Key, what_happened: &str) -> Error {
    let message = format!("{} {key} {what_happened}", K::kind(&()));
    let status = Status::failure(&message, "Conflict").with_code(409);
    kube::Error::Api(status.boxed()).into()
}
