//! Status writes.

use serde_json::{Value, json};

use super::merge_patch::diff;
use super::requests::Guarded;
use super::{ATTEMPTS, Context, overtaken};
use crate::error::{Error, Result};
use crate::object::{Key, Object};
use crate::support::lock;

impl Context {
    /// Runs `edit` on a copy of `object`, and writes what it changed in the status, if anything. Tells whether it
    /// wrote. Nothing but the status is ever sent, and the write doesn't wake the controller that made it.
    ///
    /// If the object has changed meanwhile, `edit` runs again on the newer one, so other writers' fields and conditions
    /// survive. The copy's generation is always that of `object`, which is the one that the pass observed. Needs `get`
    /// on the resource and `patch` on its `status`.
    ///
    /// # Errors
    ///
    /// When a request fails, or the kind has no status subresource. An object that is gone is no error.
    pub async fn update_status<K: Object>(
        &self,
        object: &K,
        edit: impl FnMut(&mut K),
    ) -> Result<bool> {
        self.update_status_ignoring(object, &[], edit).await
    }

    /// As [`update_status`](Self::update_status), but a change to the named fields of the status is no reason to
    /// write: they go along only with some other change. This is for a field like `lastSyncTime` that every pass sets.
    ///
    /// # Errors
    ///
    /// As for `update_status`.
    pub async fn update_status_ignoring<K: Object>(
        &self,
        object: &K,
        ignored: &[&str],
        mut edit: impl FnMut(&mut K),
    ) -> Result<bool> {
        let key = Key::of(object);
        let mut copy = self
            .latest(object)
            .map_or_else(|| Ok(object.clone()), serde_json::from_value)?;
        for _ in 0..ATTEMPTS {
            let base = copy.meta().clone();
            copy.meta_mut().generation = object.meta().generation;
            let before = status_of(&copy)?;
            edit(&mut copy);
            let Some(patch) =
                diff(&before, &status_of(&copy)?).filter(|patch| matters(patch, ignored))
            else {
                return Ok(false);
            };
            let outcome = self
                .patch_version::<K>(&base, Some("status"), json!({ "status": patch }))
                .await?;
            if let Guarded::Written(answer) = outcome {
                let version = answer["metadata"]["resourceVersion"]
                    .as_str()
                    .map(String::from);
                lock(&self.journal)
                    .memory
                    .echoes
                    .extend(version.filter(|new| Some(new) != base.resource_version.as_ref()));
                self.remember(object, answer);
                return Ok(true);
            }
            let Some(fresh) = self.reread(object).await? else {
                return Ok(false);
            };
            if matches!(outcome, Guarded::Gone) {
                let kind = K::kind(&());
                return Err(Error::new(format!(
                    "{kind} has no status subresource: add `subresource(status)`"
                )));
            }
            copy = serde_json::from_value(fresh)?;
        }
        Err(overtaken::<K>(&key, "keeps changing"))
    }
}

fn status_of(object: &impl Object) -> Result<Value> {
    Ok(serde_json::to_value(object)?
        .get_mut("status")
        .map(Value::take)
        .unwrap_or_default())
}

fn matters(patch: &Value, ignored: &[&str]) -> bool {
    patch.as_object().is_none_or(|fields| {
        fields
            .keys()
            .any(|field| !ignored.contains(&field.as_str()))
    })
}
