//! What an owner may do to its children.
//!
//! One that is being deleted must not adopt or create. The garbage collector orphans or deletes its
//! children first, each of those changes wakes the owner, and its cached copy may not show the
//! deletion yet. So the server is asked, after the child was read.

use crdsmith_net::{Kind, has_code};
use kube::core::ObjectMeta;

use super::handle::Context;
use crate::error::Result;
use crate::log::LOG_TARGET;
use crate::object::{Key, Object};
use crate::owner::controls;

/// What [`Context::create_or_update`] or [`Context::apply`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The object didn't exist.
    Created,
    /// The object differed.
    Updated,
    /// Nothing was written: the object was as it should be, or its owner is being deleted.
    Unchanged,
}

impl Context {
    /// The same context, but its helpers create a child even for an owner that is being deleted.
    /// They still adopt nothing.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Result};
    /// use k8s_openapi::api::{apps::v1::StatefulSet, batch::v1::Job};
    ///
    /// /// A finalizer holds the database until this Job has run.
    /// async fn take_last_dump(ctx: &Context, database: &StatefulSet, dump: &Job) -> Result<()> {
    ///     ctx.even_while_deleting().apply(database, dump).await?;
    ///     Ok(())
    /// }
    /// ```
    #[must_use]
    pub fn even_while_deleting(&self) -> Self {
        let mut lenient = self.clone();
        lenient.creates_while_deleting = true;
        lenient
    }

    /// Whether `owner` may write the child with this key. `child` is its metadata, if it exists.
    pub(super) async fn may_write(
        &self,
        owner: &impl Object,
        key: &Key,
        child: Option<&ObjectMeta>,
    ) -> Result<bool> {
        let is_always_allowed = match child {
            Some(child) => controls(owner.meta(), child),
            None => self.creates_while_deleting,
        };
        if is_always_allowed || !self.is_going(owner).await? {
            return Ok(true);
        }
        let verb = if child.is_some() { "adopt" } else { "create" };
        tracing::info!(target: LOG_TARGET, "did not {verb} {key}, as its owner is being deleted");
        Ok(false)
    }

    /// Whether `owner` is being deleted, or is gone. With no right to read it, its copy must do.
    pub(super) async fn is_going<O: Object>(&self, owner: &O) -> Result<bool> {
        if owner.meta().deletion_timestamp.is_some() {
            return Ok(true);
        }
        let kind = Kind::of::<O>().metadata_only();
        let live = match self.read(&kind, &Key::of(owner)).await {
            Err(error) if has_code(&error, 403) => return Ok(false),
            answer => answer?.map(|live| live.metadata()),
        };
        let is_alive =
            |live: ObjectMeta| live.uid == owner.meta().uid && live.deletion_timestamp.is_none();
        Ok(!live.is_some_and(is_alive))
    }
}
