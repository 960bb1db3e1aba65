//! Status writes.
//!
//! The status is compared before and after the user's edit, and the difference goes to the `status`
//! subresource as a guarded patch. The version that this makes is noted as an echo, so that the
//! write doesn't wake its own controller.

use crdsmith_schema::value::encode;
use kube::core::ObjectMeta;
use serde_json::{Value, json};

use super::guarded::{ATTEMPTS, Guarded, overtaken};
use super::handle::Context;
use super::merge_patch::diff;
use crate::error::{Error, Result};
use crate::object::{Key, Object};

impl Context {
    /// Runs `edit` on a copy of `object`, and writes what it changed in the status, if anything.
    /// Tells whether it wrote. Nothing but the status is ever sent, and the write doesn't wake the
    /// controller that made it.
    ///
    /// If the object has changed meanwhile, `edit` runs again on the newer one, so other writers'
    /// fields and conditions survive. The copy's generation is always that of `object`, which is
    /// the one that the pass observed. Needs `get` on the resource and `patch` on its `status`. The
    /// example of [`Context`] runs it.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Result, condition, set_condition};
    /// use k8s_openapi::api::core::v1::Service;
    ///
    /// async fn mark_published(ctx: &Context, service: &Service) -> Result<bool> {
    ///     ctx.update_status(service, |service| {
    ///         let published = condition(service, "Published", true, "InDns", "");
    ///         let status = service.status.get_or_insert_default();
    ///         set_condition(status.conditions.get_or_insert_default(), published);
    ///     })
    ///     .await
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When a request fails, or the kind has no status subresource. An object that is gone is no
    /// error.
    pub async fn update_status<K: Object>(
        &self,
        object: &K,
        edit: impl FnMut(&mut K),
    ) -> Result<bool> {
        self.update_status_ignoring(object, &[], edit).await
    }

    /// As [`update_status`](Self::update_status), but a change to the named fields of the status is
    /// no reason to write: they go along only with some other change. This is for a field like
    /// `lastSyncTime` that every pass sets.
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
        let mut copy = match self.last_written(object) {
            Some(written) => serde_json::from_value(written)?,
            None => object.clone(),
        };
        for _ in 0..ATTEMPTS {
            let base = copy.meta().clone();
            copy.meta_mut().generation = object.meta().generation;
            let Some(change) = status_change(&mut copy, &mut edit)? else {
                return Ok(false);
            };
            if !matters(&change, ignored) {
                return Ok(false);
            }

            let patch = json!({ "status": change });
            let outcome = self
                .patch_version::<K>(&base, Some("status"), patch)
                .await?;
            if let Guarded::Written(answer) = outcome {
                self.expect_echo(&base, &answer);
                self.remember(object, answer);
                return Ok(true);
            }

            let Some(fresh) = self.reread(object).await? else {
                return Ok(false);
            };
            // The object is there, so it was the subresource that wasn't found.
            if matches!(outcome, Guarded::NotFound) {
                let kind = K::kind(&());
                return Err(Error::new(format!(
                    "{kind} has no status subresource: add `subresource(status)`"
                )));
            }
            copy = serde_json::from_value(fresh)?;
        }
        Err(overtaken::<K>(&Key::of(object), "keeps changing"))
    }

    /// A write that changed nothing keeps its version, and the watch won't report it.
    fn expect_echo(&self, base: &ObjectMeta, answer: &Value) {
        if let Some(version) = answer["metadata"]["resourceVersion"].as_str()
            && Some(version) != base.resource_version.as_deref()
        {
            self.journal().expect_echo(version.to_owned());
        }
    }
}

/// Runs `edit`, and returns the merge patch of what it did to the status.
fn status_change<K: Object>(object: &mut K, edit: impl FnOnce(&mut K)) -> Result<Option<Value>> {
    let before = status_of(object)?;
    edit(object);
    let after = status_of(object)?;
    Ok(diff(&before, &after))
}

fn status_of(object: &impl Object) -> Result<Value> {
    let mut whole = encode(object)?;
    Ok(whole.get_mut("status").map(Value::take).unwrap_or_default())
}

/// Whether the change touches more than the `ignored` fields.
fn matters(change: &Value, ignored: &[&str]) -> bool {
    let Some(fields) = change.as_object() else {
        return true;
    };
    let is_ignored = |field: &String| ignored.contains(&field.as_str());
    !fields.keys().all(is_ignored)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignored_fields_alone_are_no_reason_to_write() {
        let ignored = ["synced"];
        assert!(!matters(&json!({ "synced": 1 }), &ignored));
        assert!(matters(&json!({ "synced": 1, "phase": "Up" }), &ignored));
        assert!(matters(&json!({ "inner": { "synced": 1 } }), &ignored));
        assert!(matters(&Value::Null, &ignored));
    }
}
