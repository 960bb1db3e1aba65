//! Finalizers.
//!
//! They work on metadata alone, so they serve for an object that doesn't decode. A merge patch
//! replaces the whole list, and it is the guard on the version that keeps others' entries safe.

use serde_json::json;

use super::guarded::{ATTEMPTS, Guarded, meta_of, overtaken};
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
            return Err(overtaken::<K>(&Key::of(object), what_happened));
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
        let mut meta = match self.last_written(object) {
            Some(written) => meta_of(&written)?,
            None => object.meta().clone(),
        };
        for _ in 0..ATTEMPTS {
            let mut finalizers = meta.finalizers.clone().unwrap_or_default();
            let is_held = finalizers.iter().any(|held| held == finalizer);
            match change {
                Change::Add if is_held => return Ok(Outcome::AlreadySo),
                Change::Add if meta.deletion_timestamp.is_some() => return Ok(Outcome::TooLate),
                Change::Add => finalizers.push(finalizer.into()),
                Change::Remove if is_held => finalizers.retain(|held| held != finalizer),
                Change::Remove => return Ok(Outcome::AlreadySo),
            }

            let patch = json!({ "metadata": { "finalizers": finalizers } });
            match self.patch_version::<K>(&meta, None, patch).await? {
                Guarded::Written(answer) => {
                    // When the last finalizer goes the object goes too, and the answer has no new
                    // version.
                    self.expect::<K>(Write::Superseded, &meta);
                    self.remember(object, answer);
                    return Ok(Outcome::Written);
                }
                Guarded::NotFound => return Ok(Outcome::TooLate),
                Guarded::Conflict => {}
            }

            let Some(fresh) = self.reread(object).await? else {
                return Ok(Outcome::TooLate);
            };
            meta = meta_of(&fresh)?;
        }
        Err(overtaken::<K>(&Key::of(object), "keeps changing"))
    }
}
