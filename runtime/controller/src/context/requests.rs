//! Plain reads and writes, for objects of any scope.
//!
//! kube's `Api` is made in one way for each scope, which generic code can't choose between, so
//! these build their requests from the resource's path. Each write is noted for the next pass
//! before its answer is decoded, which may fail.

use crdsmith_net::{Built, Kind, Pages, Stored, has_code, if_found};
use kube::api::{DeleteParams, ListParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::{ObjectMeta, PartialObjectMeta, PartialObjectMetaExt};
use serde::Serialize;

use super::handle::Context;
use crate::cache::Write;
use crate::object::{Key, Object};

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
        let connection = &self.services().connection;
        let stored = connection
            .get(&Kind::of::<K>(), key.namespace(), key.name())
            .await?;
        stored.as_ref().map(decode).transpose()
    }

    /// Lists from the server what `params` selects in `namespace`, or in all, a page at a time.
    /// `visit` gets each object, or the metadata of one that doesn't decode.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Result};
    /// use crdsmith::kube::api::ListParams;
    /// use k8s_openapi::api::core::v1::Pod;
    ///
    /// async fn count_on_node(ctx: &Context, node: &str) -> Result<usize> {
    ///     let params = ListParams::default().fields(&format!("spec.nodeName={node}"));
    ///     let mut count = 0;
    ///     ctx.for_each::<Pod>(None, &params, |_| count += 1).await?;
    ///     Ok(count)
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When a request fails. The pages before it have been visited.
    pub async fn for_each<K: Object>(
        &self,
        namespace: Option<&str>,
        params: &ListParams,
        mut visit: impl FnMut(Result<K, PartialObjectMeta<K>>),
    ) -> kube::Result<()> {
        let decode_and_visit = |stored: Stored| {
            let decoded = stored.decode();
            visit(decoded.map_err(|_| stored.metadata().into_response_partial()));
        };
        self.list(&Kind::of::<K>(), namespace, params, decode_and_visit)
            .await
    }

    /// Creates `object` in the namespace that its metadata names.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn create<K: Object>(&self, object: &K) -> kube::Result<K> {
        let kind = Kind::of::<K>();
        let key = Key::of(object);
        let requests = kind.requests(key.namespace());
        let request = requests.create(&self.post_params(), encode(object)?);
        decode(&self.write(&kind, request).await?)
    }

    /// Replaces the stored object with `object`, provided that it still has that resource version.
    /// Fields that `K` lacks, or that a cache's transform dropped, are lost.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn replace<K: Object>(&self, object: &K) -> kube::Result<K> {
        let kind = Kind::of::<K>();
        let key = Key::of(object);
        let requests = kind.requests(key.namespace());
        let request = requests.replace(key.name(), &self.post_params(), encode(object)?);
        decode(&self.write(&kind, request).await?)
    }

    /// Patches an object. An apply is forced, with the operator's name as its field manager. With a
    /// `PartialObjectMeta` it serves even for one that doesn't decode.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn patch<K: Object>(
        &self,
        key: &Key,
        patch: &Patch<impl Serialize>,
    ) -> kube::Result<K> {
        let kind = Kind::of::<K>();
        let request = self.patch_request(&kind, key, None, patch);
        decode(&self.write(&kind, request).await?)
    }

    /// As [`patch`](Self::patch), for the `status` subresource. Unlike
    /// [`update_status`](Self::update_status), it wakes the controller.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn patch_status<K: Object>(
        &self,
        key: &Key,
        patch: &Patch<impl Serialize>,
    ) -> kube::Result<K> {
        let kind = Kind::of::<K>();
        let request = self.patch_request(&kind, key, Some("status"), patch);
        decode(&self.write(&kind, request).await?)
    }

    /// Deletes this very object, never a later one of its name, and leaves its children to the
    /// garbage collector. Tells whether it was still there.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn delete<K: Object>(&self, object: &K) -> kube::Result<bool> {
        self.delete_version(&Kind::of::<K>(), object.meta(), None)
            .await
    }

    /// Deletes the object that has this UID and, if one is named, this resource version.
    pub(super) async fn delete_version(
        &self,
        kind: &Kind,
        meta: &ObjectMeta,
        resource_version: Option<String>,
    ) -> kube::Result<bool> {
        let key = Key::from_meta(meta);
        let write = match resource_version {
            Some(_) => Write::Superseded,
            None => Write::Deleted,
        };
        let params = DeleteParams::background().preconditions(Preconditions {
            uid: meta.uid.clone(),
            resource_version,
        });
        let request = kind.requests(key.namespace()).delete(key.name(), &params);
        let existed = match self.services().connection.send(kind, request).await {
            // It has changed, or another object has taken its name.
            Err(error) if has_code(&error, 409) => false,
            answer => if_found(answer)?.is_some(),
        };
        self.expect(kind, write, meta);
        Ok(existed)
    }

    pub(super) async fn list(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        params: &ListParams,
        mut visit: impl FnMut(Stored),
    ) -> kube::Result<()> {
        let mut pages = Pages::new(&self.services().connection, kind, namespace, params);
        while let Some(page) = pages.next().await? {
            page.items.into_iter().for_each(&mut visit);
        }
        Ok(())
    }

    /// Sends a write, and notes its answer.
    pub(super) async fn write(&self, kind: &Kind, request: Built) -> kube::Result<Stored> {
        let answer = self.services().connection.send(kind, request).await?;
        let meta = answer.metadata();
        self.expect(kind, Write::Stored, &meta);
        self.journal().ask_for(kind, &Key::from_meta(&meta));
        Ok(answer)
    }

    pub(super) fn patch_request(
        &self,
        kind: &Kind,
        key: &Key,
        subresource: Option<&str>,
        patch: &Patch<impl Serialize>,
    ) -> Built {
        let params = PatchParams {
            force: matches!(patch, Patch::Apply(_)),
            ..PatchParams::apply(self.field_manager())
        };
        let requests = kind.requests(key.namespace());
        let name = key.name();
        match subresource {
            Some(subresource) => requests.patch_subresource(subresource, name, &params, patch),
            None => requests.patch(name, &params, patch),
        }
    }

    fn post_params(&self) -> PostParams {
        PostParams {
            field_manager: Some(self.field_manager().to_owned()),
            ..PostParams::default()
        }
    }
}

fn decode<K: Object>(stored: &Stored) -> kube::Result<K> {
    stored.decode().map_err(kube::Error::SerdeError)
}

fn encode(object: &impl Serialize) -> kube::Result<Vec<u8>> {
    serde_json::to_vec(object).map_err(kube::Error::SerdeError)
}
