//! Deletes the children that a pass no longer asks for.

use crdsmith_net::{Kind, if_found};
use kube::api::ListParams;
use kube::core::{ApiResource, ObjectMeta};

use super::handle::Context;
use crate::error::Result;
use crate::object::{Key, Object};
use crate::owner::controls;

impl Context {
    /// Deletes each `K` that `owner` controls and that this pass has not asked for, and returns
    /// their keys. A pass asks for an object by [`apply`](Self::apply) or
    /// [`create_or_update`](Self::create_or_update), even if that fails or changes nothing, and by
    /// any other write but a deletion. So call this last.
    ///
    /// It finds the children in the caches of their kind, whose selectors must cover them, or else
    /// lists them. An owner that is being deleted prunes nothing, since it may be orphaning them.
    /// Needs `list` and `delete`. The example of [`apply`](Self::apply) runs it.
    ///
    /// # Errors
    ///
    /// When a request fails.
    pub async fn prune<K: Object>(&self, owner: &impl Object) -> Result<Vec<Key>> {
        self.prune_as(Kind::of::<K>(), owner).await
    }

    /// As [`prune`](Self::prune), for a kind that has no Rust type.
    ///
    /// # Errors
    ///
    /// When a request fails. A kind that the server lacks has no children.
    pub async fn prune_dynamic(
        &self,
        owner: &impl Object,
        resource: &ApiResource,
    ) -> Result<Vec<Key>> {
        self.prune_as(Kind::dynamic(resource), owner).await
    }

    async fn prune_as(&self, kind: Kind, owner: &impl Object) -> Result<Vec<Key>> {
        let kind = kind.metadata_only();
        let mut children = self.children_of(owner.meta(), &kind).await?;
        children.retain(|child| !self.journal().has_asked_for(&kind, Key::from_meta(child)));
        let mut pruned = Vec::new();
        if children.is_empty() || self.is_going(owner).await? {
            return Ok(pruned);
        }
        for child in children {
            // A child that has changed since may have another owner. The change wakes this one.
            let version = child.resource_version.clone();
            if self.delete_version(&kind, &child, version).await? {
                pruned.push(Key::from_meta(&child));
            }
        }
        Ok(pruned)
    }

    /// Those that are not being deleted already.
    async fn children_of(&self, owner: &ObjectMeta, kind: &Kind) -> Result<Vec<ObjectMeta>> {
        let is_child =
            |meta: &ObjectMeta| controls(owner, meta) && meta.deletion_timestamp.is_none();
        let namespace = owner.namespace.as_deref();
        if let Some(cached) = self.informers().survey().select(kind, namespace, is_child) {
            return Ok(cached);
        }
        let mut children = Vec::new();
        let all = ListParams::default();
        let listed = self.list(kind, namespace, &all, |stored| {
            children.extend(Some(stored.metadata()).filter(is_child));
        });
        if_found(listed.await)?;
        Ok(children)
    }
}
