//! Finalizers.
//!
//! They work on metadata alone, so they serve for an object that doesn't decode. A merge patch
//! replaces the whole list, and it is the guard on the version that keeps others' entries safe.

use crdsmith_net::Kind;
use kube::api::Patch;
use kube::core::ObjectMeta;
use serde_json::json;

use super::guarded::{ATTEMPTS, Guarded, overtaken};
use super::handle::Context;
use crate::cache::Write;
use crate::error::Result;
use crate::object::{Key, Object};

#[derive(Clone, Copy)]
enum Change {
    Add,
    Remove,
}

#[derive(PartialEq, Eq)]
enum Outcome {
    Written,
    AlreadySo,
    /// The object is gone, or is being deleted and takes no new finalizer.
    TooLate,
}

impl Change {
    /// The finalizers that the object should have instead of its own, or why there are none to write.
    fn of(self, meta: &ObjectMeta, finalizer: &str) -> Result<Vec<String>, Outcome> {
        let mut finalizers = meta.finalizers.clone().unwrap_or_default();
        let is_held = finalizers.iter().any(|held| held == finalizer);
        match self {
            Self::Add if is_held => return Err(Outcome::AlreadySo),
            Self::Add if meta.deletion_timestamp.is_some() => return Err(Outcome::TooLate),
            Self::Add => finalizers.push(finalizer.into()),
            Self::Remove if is_held => finalizers.retain(|held| held != finalizer),
            Self::Remove => return Err(Outcome::AlreadySo),
        }
        Ok(finalizers)
    }
}

impl Context {
    /// Makes sure that `object` has the finalizer, and tells whether it had to be added. Call it
    /// before making anything that needs cleaning up. Other controllers' finalizers are never
    /// disturbed. Needs `get` and `patch`. The example of [`Context`] runs it.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Result};
    /// use k8s_openapi::api::core::v1::Service;
    /// # async fn publish_name(_: &Service) -> Result<()> { Ok(()) }
    ///
    /// async fn publish(ctx: &Context, service: &Service) -> Result<()> {
    ///     ctx.add_finalizer(service, "example.com/dns").await?;
    ///     publish_name(service).await
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When a request fails, or it is too late because the object is being deleted or gone. `?`
    /// then keeps the pass from making something that nobody would clean up.
    pub async fn add_finalizer<K: Object>(&self, object: &K, finalizer: &str) -> Result<bool> {
        let outcome = self
            .change_finalizer(object, finalizer, Change::Add)
            .await?;
        if outcome == Outcome::TooLate {
            let what_happened = "was deleted before it got its finalizer";
            return Err(overtaken(&Kind::of::<K>(), &Key::of(object), what_happened));
        }
        Ok(outcome == Outcome::Written)
    }

    /// Makes sure that `object` lacks the finalizer, and tells whether it had to be removed. Other
    /// controllers' finalizers are never disturbed. Needs `get` and `patch`. The example of
    /// [`Context`] runs it.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Result};
    /// use k8s_openapi::api::core::v1::Service;
    /// # async fn withdraw_name(_: &Service) -> Result<()> { Ok(()) }
    ///
    /// async fn clean_up(ctx: &Context, service: &Service) -> Result<()> {
    ///     if service.metadata.deletion_timestamp.is_some() {
    ///         withdraw_name(service).await?;
    ///         ctx.remove_finalizer(service, "example.com/dns").await?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When a request fails. An object that is gone is no error.
    pub async fn remove_finalizer<K: Object>(&self, object: &K, finalizer: &str) -> Result<bool> {
        let outcome = self
            .change_finalizer(object, finalizer, Change::Remove)
            .await?;
        Ok(outcome == Outcome::Written)
    }

    async fn change_finalizer<K: Object>(
        &self,
        object: &K,
        finalizer: &str,
        change: Change,
    ) -> Result<Outcome> {
        if self.can_trust(object)
            && let Err(outcome) = change.of(object.meta(), finalizer)
        {
            return Ok(outcome);
        }
        let kind = Kind::of::<K>();
        let key = Key::of(object);
        let mut stored = self.stored(object).await?;
        for _ in 0..ATTEMPTS {
            let Some(meta) = stored.map(|stored| stored.metadata()) else {
                return Ok(Outcome::TooLate);
            };
            let finalizers = match change.of(&meta, finalizer) {
                Ok(finalizers) => finalizers,
                Err(outcome) => return Ok(outcome),
            };

            let version = &meta.resource_version;
            let patch =
                json!({ "metadata": { "resourceVersion": version, "finalizers": finalizers } });
            let request = self.patch_request(&kind, &key, None, &Patch::Merge(patch));
            if let Guarded::Written(answer) = self.write_guarded(&kind, request).await? {
                // When the last finalizer goes the object goes too, and the answer has no new version.
                self.expect(&kind, Write::Superseded, &meta);
                self.remember(object, answer);
                return Ok(Outcome::Written);
            }
            stored = self.reread(object).await?;
        }
        Err(overtaken(&kind, &key, "keeps changing"))
    }
}
