//! Plain reads and writes, for objects of any scope.

use kube::api::{DeleteParams, GetParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::{ObjectMeta, Request};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Context;
use crate::cache::Write;
use crate::error::Result;
use crate::object::{Key, Object, revision, scoped};
use crate::support::lock;

/// How the server took a write that names the version it is based on.
pub(super) enum Guarded {
    Written(Value),
    Conflict,
    Gone,
}

impl Context {
    /// Reads an object from the server, past the caches. With a `PartialObjectMeta` it reads even one that doesn't
    /// decode.
    ///
    /// # Errors
    ///
    /// When the request fails. A missing object is `None`.
    pub async fn get<K: Object>(&self, key: &Key) -> kube::Result<Option<K>> {
        let get = if K::metadata_api() {
            Request::get_metadata
        } else {
            Request::get
        };
        let request = get(&collection::<K>(key), key.name(), &GetParams::default());
        found(
            self.client()
                .request(request.map_err(kube::Error::BuildRequest)?)
                .await,
        )
    }

    /// Creates `object` in the namespace that its metadata names.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn create<K: Object>(&self, object: &K) -> kube::Result<K> {
        let request =
            collection::<K>(&Key::of(object)).create(&self.post_params(), encode(object)?);
        self.stored(
            self.client()
                .request(request.map_err(kube::Error::BuildRequest)?)
                .await,
        )
    }

    /// Replaces the stored object with `object`, provided that it still has that resource version. Fields that `K`
    /// lacks, or that a cache's transform dropped, are lost.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn replace<K: Object>(&self, object: &K) -> kube::Result<K> {
        let key = Key::of(object);
        let request =
            collection::<K>(&key).replace(key.name(), &self.post_params(), encode(object)?);
        self.stored(
            self.client()
                .request(request.map_err(kube::Error::BuildRequest)?)
                .await,
        )
    }

    /// Patches an object. An apply is forced, with the operator's name as its field manager.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn patch<K: Object>(
        &self,
        key: &Key,
        patch: &Patch<impl Serialize>,
    ) -> kube::Result<K> {
        self.stored(self.send_patch::<K, K>(key, None, patch).await)
    }

    /// Deletes this very object, never a later one of its name, and leaves its children to the garbage collector.
    /// Tells whether it was still there.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn delete<K: Object>(&self, object: &K) -> kube::Result<bool> {
        let key = Key::of(object);
        let preconditions = Preconditions {
            uid: object.meta().uid.clone(),
            resource_version: None,
        };
        let request = collection::<K>(&key).delete(
            key.name(),
            &DeleteParams::background().preconditions(preconditions),
        );
        let existed = match self
            .client()
            .request::<IgnoredAny>(request.map_err(kube::Error::BuildRequest)?)
            .await
        {
            Err(kube::Error::Api(status)) if status.is_conflict() => false,
            other => found(other)?.is_some(),
        };
        self.expect::<K>(Write::Deleted, object.meta());
        Ok(existed)
    }

    /// Sends a merge patch that applies only to the version in `base`.
    pub(super) async fn patch_version<K: Object>(
        &self,
        base: &ObjectMeta,
        subresource: Option<&str>,
        mut patch: Value,
    ) -> Result<Guarded> {
        patch["metadata"]["resourceVersion"] = base.resource_version.clone().into();
        match self
            .send_patch::<K, Value>(&Key::from_meta(base), subresource, &Patch::Merge(patch))
            .await
        {
            Ok(answer) => {
                self.expect::<K>(Write::Stored, &meta_of(&answer)?);
                Ok(Guarded::Written(answer))
            }
            Err(kube::Error::Api(status)) if status.is_conflict() => Ok(Guarded::Conflict),
            Err(kube::Error::Api(status)) if status.is_not_found() => Ok(Guarded::Gone),
            Err(error) => Err(error.into()),
        }
    }

    /// Reads the object again without decoding it, unless it is gone or another has taken its name.
    pub(super) async fn reread<K: Object>(&self, object: &K) -> Result<Option<Value>> {
        let key = Key::of(object);
        let request = collection::<K>(&key).get(key.name(), &GetParams::default())?;
        let fresh: Option<Value> = found(self.client().request(request).await)?;
        Ok(fresh.filter(|fresh| fresh["metadata"]["uid"].as_str() == object.meta().uid.as_deref()))
    }

    /// The object as this pass last wrote it, if that is newer than `object`.
    pub(super) fn latest(&self, object: &impl Object) -> Option<Value> {
        let latest = lock(&self.journal)
            .latest
            .get(object.meta().uid.as_ref()?)
            .cloned()?;
        (revision(&meta_of(&latest).ok()?) > revision(object.meta())).then_some(latest)
    }

    pub(super) fn remember(&self, object: &impl Object, answer: Value) {
        lock(&self.journal)
            .latest
            .insert(object.meta().uid.clone().unwrap_or_default(), answer);
    }

    pub(super) fn expect<K: Object>(&self, write: Write, meta: &ObjectMeta) {
        let expectations = self.informers().expect::<K>(write, meta);
        lock(&self.journal).expect(expectations);
    }

    async fn send_patch<K: Object, T: DeserializeOwned>(
        &self,
        key: &Key,
        subresource: Option<&str>,
        patch: &Patch<impl Serialize>,
    ) -> kube::Result<T> {
        let force = matches!(patch, Patch::Apply(_));
        let params = PatchParams {
            force,
            ..PatchParams::apply(&self.services.name)
        };
        let request = match subresource {
            Some(subresource) => {
                collection::<K>(key).patch_subresource(subresource, key.name(), &params, patch)
            }
            None => collection::<K>(key).patch(key.name(), &params, patch),
        };
        self.client()
            .request(request.map_err(kube::Error::BuildRequest)?)
            .await
    }

    fn stored<K: Object>(&self, answer: kube::Result<K>) -> kube::Result<K> {
        answer.inspect(|object| self.expect::<K>(Write::Stored, object.meta()))
    }

    fn post_params(&self) -> PostParams {
        PostParams {
            field_manager: Some(self.services.name.clone()),
            ..PostParams::default()
        }
    }
}

pub(super) fn meta_of(object: &Value) -> serde_json::Result<ObjectMeta> {
    ObjectMeta::deserialize(&object["metadata"])
}

fn collection<K: Object>(key: &Key) -> Request {
    Request::new(K::url_path(&(), scoped::<K>(key.namespace())))
}

fn encode(object: &impl Serialize) -> kube::Result<Vec<u8>> {
    serde_json::to_vec(object).map_err(kube::Error::SerdeError)
}

fn found<T>(answer: kube::Result<T>) -> kube::Result<Option<T>> {
    match answer {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}
