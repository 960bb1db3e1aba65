//! Finalizers. They work on metadata alone, so they serve for an object that doesn't decode.

use serde_json::json;

use super::requests::{Guarded, meta_of};
use super::{ATTEMPTS, Context, overtaken};
use crate::cache::Write;
use crate::error::Result;
use crate::object::{Key, Object};

impl Context {
    /// Makes sure that `object` has the finalizer, and tells whether it had to be added. Call it before making
    /// anything that needs cleaning up. Other controllers' finalizers are never disturbed. Needs `get` and `patch`.
    ///
    /// # Errors
    ///
    /// When a request fails, or it is too late because the object is being deleted or gone. `?` then keeps the pass
    /// from making something that nobody would clean up.
    pub async fn add_finalizer<K: Object>(&self, object: &K, finalizer: &str) -> Result<bool> {
        let added = self.set_finalizer(object, finalizer, true).await?;
        added.ok_or_else(|| {
            overtaken::<K>(&Key::of(object), "was deleted before it got its finalizer")
        })
    }

    /// Makes sure that `object` lacks the finalizer, and tells whether it had to be removed. Other controllers'
    /// finalizers are never disturbed. Needs `get` and `patch`.
    ///
    /// # Errors
    ///
    /// When a request fails. An object that is gone is no error.
    pub async fn remove_finalizer<K: Object>(&self, object: &K, finalizer: &str) -> Result<bool> {
        Ok(self
            .set_finalizer(object, finalizer, false)
            .await?
            .unwrap_or(false))
    }

    /// Tells whether it wrote, or `None` when the object is past that.
    async fn set_finalizer<K: Object>(
        &self,
        object: &K,
        finalizer: &str,
        wanted: bool,
    ) -> Result<Option<bool>> {
        let mut meta = self
            .latest(object)
            .map_or_else(|| Ok(object.meta().clone()), |latest| meta_of(&latest))?;
        for _ in 0..ATTEMPTS {
            let mut finalizers = meta.finalizers.clone().unwrap_or_default();
            if finalizers.iter().any(|held| held == finalizer) == wanted {
                return Ok(Some(false));
            }
            if !wanted {
                finalizers.retain(|held| held != finalizer);
            } else if meta.deletion_timestamp.is_none() {
                finalizers.push(finalizer.into());
            } else {
                return Ok(None);
            }
            match self
                .patch_version::<K>(
                    &meta,
                    None,
                    json!({ "metadata": { "finalizers": finalizers } }),
                )
                .await?
            {
                Guarded::Written(answer) => {
                    // When the last finalizer goes the object goes too, and the answer has no new version.
                    self.expect::<K>(Write::Superseded, &meta);
                    self.remember(object, answer);
                    return Ok(Some(true));
                }
                Guarded::Gone => return Ok(None),
                Guarded::Conflict => match self.reread(object).await? {
                    Some(fresh) => meta = meta_of(&fresh)?,
                    None => return Ok(None),
                },
            }
        }
        Err(overtaken::<K>(&Key::of(object), "keeps changing"))
    }
}
