//! Plain reads and writes, for objects of any scope.
//!
//! kube's `Api` is made in one way for each scope, which generic code can't choose between, so
//! these build their requests from the resource's path. Each write is noted for the next pass.

use axum::http;
use kube::api::{DeleteParams, GetParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::{Request, request};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::handle::Context;
use crate::cache::Write;
use crate::object::{Key, Object, scoped};

/// A request, or why kube could not build it.
type Built = Result<http::Request<Vec<u8>>, request::Error>;

impl Context {
    /// Reads an object from the server, past the caches. With a `PartialObjectMeta` it reads even
    /// one that doesn't decode. The example of [`Context`] runs it.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Key, PartialObjectMeta, Result};
    /// use k8s_openapi::api::core::v1::Secret;
    ///
    /// async fn secret_exists(ctx: &Context, key: &Key) -> Result<bool> {
    ///     let metadata = ctx.get::<PartialObjectMeta<Secret>>(key).await?;
    ///     Ok(metadata.is_some())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When the request fails. A missing object is `None`.
    pub async fn get<K: Object>(&self, key: &Key) -> kube::Result<Option<K>> {
        let collection = collection::<K>(key);
        let params = GetParams::default();
        let request = if K::metadata_api() {
            collection.get_metadata(key.name(), &params)
        } else {
            collection.get(key.name(), &params)
        };
        if_found(self.send(request).await)
    }

    /// Creates `object` in the namespace that its metadata names.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn create<K: Object>(&self, object: &K) -> kube::Result<K> {
        let key = Key::of(object);
        let request = collection::<K>(&key).create(&self.post_params(), encode(object)?);
        let stored: K = self.send(request).await?;
        self.expect::<K>(Write::Stored, stored.meta());
        Ok(stored)
    }

    /// Replaces the stored object with `object`, provided that it still has that resource version.
    /// Fields that `K` lacks, or that a cache's transform dropped, are lost.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn replace<K: Object>(&self, object: &K) -> kube::Result<K> {
        let key = Key::of(object);
        let body = encode(object)?;
        let request = collection::<K>(&key).replace(key.name(), &self.post_params(), body);
        let stored: K = self.send(request).await?;
        self.expect::<K>(Write::Stored, stored.meta());
        Ok(stored)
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
        let stored = self.send_patch::<K, K>(key, None, patch).await?;
        self.expect::<K>(Write::Stored, stored.meta());
        Ok(stored)
    }

    /// Deletes this very object, never a later one of its name, and leaves its children to the
    /// garbage collector. Tells whether it was still there.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn delete<K: Object>(&self, object: &K) -> kube::Result<bool> {
        let key = Key::of(object);
        let params = DeleteParams::background().preconditions(Preconditions {
            uid: object.meta().uid.clone(),
            resource_version: None,
        });
        let request = collection::<K>(&key).delete(key.name(), &params);
        let existed = match self.send::<IgnoredAny>(request).await {
            // Another object has taken its name.
            Err(kube::Error::Api(status)) if status.is_conflict() => false,
            answer => if_found(answer)?.is_some(),
        };
        self.expect::<K>(Write::Deleted, object.meta());
        Ok(existed)
    }

    /// Patches a `K`, and decodes the answer as a `T`.
    pub(super) async fn send_patch<K: Object, T: DeserializeOwned>(
        &self,
        key: &Key,
        subresource: Option<&str>,
        patch: &Patch<impl Serialize>,
    ) -> kube::Result<T> {
        let params = PatchParams {
            force: matches!(patch, Patch::Apply(_)),
            ..PatchParams::apply(self.field_manager())
        };
        let collection = collection::<K>(key);
        let name = key.name();
        let request = match subresource {
            Some(subresource) => collection.patch_subresource(subresource, name, &params, patch),
            None => collection.patch(name, &params, patch),
        };
        self.send(request).await
    }

    async fn send<T: DeserializeOwned>(&self, request: Built) -> kube::Result<T> {
        let request = request.map_err(kube::Error::BuildRequest)?;
        self.client().request(request).await
    }

    fn post_params(&self) -> PostParams {
        PostParams {
            field_manager: Some(self.field_manager().to_owned()),
            ..PostParams::default()
        }
    }
}

/// Builds requests to the collection that holds `key`.
pub(super) fn collection<K: Object>(key: &Key) -> Request {
    Request::new(K::url_path(&(), scoped::<K>(key.namespace())))
}

/// Turns a 404 into `None`.
pub(super) fn if_found<T>(answer: kube::Result<T>) -> kube::Result<Option<T>> {
    match answer {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(None),
        other => other.map(Some),
    }
}

fn encode(object: &impl Serialize) -> kube::Result<Vec<u8>> {
    serde_json::to_vec(object).map_err(kube::Error::SerdeError)
}
