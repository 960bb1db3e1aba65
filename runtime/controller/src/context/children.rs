//! Keeps an owned object as it should be.
//!
//! The user's edit runs on the stored child, and the difference is sent as a guarded patch. An edit
//! that clears a field which the server fills again would send that patch on every pass. So an
//! update that is seen to be idle is remembered by a fingerprint, and isn't sent again while the
//! child stays as it is.

use crdsmith_schema::value::encode;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::guarded::{ATTEMPTS, Guarded, overtaken};
use super::handle::Context;
use super::merge_patch::diff;
use crate::error::{Error, Result};
use crate::object::{Key, Object};
use crate::owner::set_controller_reference;

/// What [`Context::create_or_update`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The object didn't exist.
    Created,
    /// The object differed.
    Updated,
    /// The object was as it should be.
    Unchanged,
}

impl Context {
    /// Makes sure that a child of `owner` exists and is as `edit` leaves it. Returns it, and what
    /// that took.
    ///
    /// `initial` names the child, and is what `edit` starts from when there is none. Otherwise
    /// `edit` gets a copy of the stored one, from the cache if `K` has one, and only what it
    /// changes is sent. It may run several times, and may overwrite fields that the server fills
    /// with defaults: an update that is seen to change nothing isn't sent again.
    ///
    /// `owner` becomes the child's controller, so an object with no controller is adopted. Needs
    /// `get`, `create`, `patch` and, to adopt, `delete` on the child, and `update` on the owner's
    /// `finalizers`. The example of [`Context`] runs it.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Operation, ResourceExt, Result};
    /// use k8s_openapi::api::{apps::v1::Deployment, core::v1::ConfigMap};
    ///
    /// async fn keep_note(ctx: &Context, web: &Deployment) -> Result<()> {
    ///     let mut note = ConfigMap::default();
    ///     note.metadata.namespace = web.namespace();
    ///     note.metadata.name = Some(format!("{}-note", web.name_any()));
    ///
    ///     let copy_labels = |note: &mut ConfigMap| note.data = Some(web.labels().clone());
    ///     let (note, operation) = ctx.create_or_update(web, note, copy_labels).await?;
    ///     if operation == Operation::Created {
    ///         ctx.event(web, "Noted", format!("made {}", note.name_any()));
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When a request fails. With an [`OwnerError`](crate::OwnerError), and nothing written, when
    /// the object has another controller or `owner` can't own it.
    pub async fn create_or_update<K: Object>(
        &self,
        owner: &impl Object,
        initial: K,
        mut edit: impl FnMut(&mut K),
    ) -> Result<(K, Operation)> {
        let key = Key::of(&initial);
        let mut desire = |from: &K| desired_child(owner, &key, from, &mut edit);
        let mut current = match self.informers().cached::<K>() {
            Some(cache) => cache.get(&key).map(|cached| K::clone(&cached)),
            None => self.get(&key).await?,
        };
        for _ in 0..ATTEMPTS {
            let written = match current {
                None => self.create_child(&desire(&initial)?).await?,
                Some(current) => {
                    let Some(update) = self.needed_update(&current, &desire(&current)?)? else {
                        return Ok((current, Operation::Unchanged));
                    };
                    self.update_child(&current, update).await?
                }
            };
            if let Some((child, operation)) = written {
                self.learn_idle_update(&child, desire)?;
                return Ok((child, operation));
            }
            current = self.get(&key).await?;
        }
        Err(overtaken::<K>(&key, "keeps changing"))
    }

    /// `None` when it turns out to exist.
    async fn create_child<K: Object>(&self, desired: &K) -> Result<Option<(K, Operation)>> {
        match self.create(desired).await {
            Ok(child) => Ok(Some((child, Operation::Created))),
            Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// `None` when `current` turns out to be stale.
    async fn update_child<K: Object>(
        &self,
        current: &K,
        update: Update,
    ) -> Result<Option<(K, Operation)>> {
        let base = current.meta();
        let outcome = self.patch_version::<K>(base, None, update.patch).await?;
        let Guarded::Written(answer) = outcome else {
            return Ok(None);
        };
        let child: K = serde_json::from_value(answer)?;
        if child.meta().resource_version != base.resource_version {
            return Ok(Some((child, Operation::Updated)));
        }
        self.journal().mark_idle(update.fingerprint);
        Ok(Some((child, Operation::Unchanged)))
    }

    /// The update to send, unless there is none or it is known to change nothing.
    fn needed_update<K: Object>(&self, current: &K, desired: &K) -> Result<Option<Update>> {
        let Some(update) = Update::between(current, desired)? else {
            return Ok(None);
        };
        let is_idle = self.journal().recall_idle(update.fingerprint);
        Ok((!is_idle).then_some(update))
    }

    /// Whatever the edit would still change in a child that was just written is the server's doing,
    /// unless the edit never settles.
    fn learn_idle_update<K: Object>(
        &self,
        written: &K,
        mut desire: impl FnMut(&K) -> Result<K>,
    ) -> Result<()> {
        let desired = desire(written)?;
        let Some(update) = Update::between(written, &desired)? else {
            return Ok(());
        };
        let desired_again = desire(&desired)?;
        let edit_settles = Update::between(&desired, &desired_again)?.is_none();
        if edit_settles {
            self.journal().mark_idle(update.fingerprint);
        }
        Ok(())
    }
}

/// A copy of `from` as `edit` leaves it, under the control of `owner`.
fn desired_child<K: Object>(
    owner: &impl Object,
    key: &Key,
    from: &K,
    edit: impl FnOnce(&mut K),
) -> Result<K> {
    let mut child = from.clone();
    // Before, so that `edit` can't hide another controller; after, so that it can't drop ours.
    set_controller_reference(owner, &mut child)?;
    edit(&mut child);
    set_controller_reference(owner, &mut child)?;
    if Key::of(&child) != *key {
        let message = format!("the edit of {key} changed its name or namespace");
        return Err(Error::new(message).terminal());
    }
    Ok(child)
}

struct Update {
    patch: Value,
    /// Of the patch and of what it applies to.
    fingerprint: u64,
}

impl Update {
    /// `None` when the two don't differ.
    fn between<K: Object>(current: &K, desired: &K) -> Result<Option<Self>> {
        let current = content(current)?;
        let desired = content(desired)?;
        let Some(patch) = diff(&current, &desired) else {
            return Ok(None);
        };
        let mut hasher = DefaultHasher::new();
        current.hash(&mut hasher);
        patch.hash(&mut hasher);
        let fingerprint = hasher.finish();
        Ok(Some(Self { patch, fingerprint }))
    }
}

/// The object without the parts that change on their own.
fn content(object: &impl Object) -> Result<Value> {
    let mut value = encode(object)?;
    if let Some(fields) = value.as_object_mut() {
        fields.remove("status");
    }
    if let Some(meta) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        meta.retain(|field, _| !matches!(field.as_str(), "resourceVersion" | "managedFields"));
    }
    Ok(value)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Service;
    use serde_json::json;

    use super::*;

    /// The update that clears the service's `type`.
    fn clearing_type(service: Value) -> Option<Update> {
        let current: Service = serde_json::from_value(service).unwrap();
        let mut desired = current.clone();
        desired.spec.as_mut().unwrap().type_ = None;
        desired.status = None;
        Update::between(&current, &desired).unwrap()
    }

    #[test]
    fn a_fingerprint_outlasts_only_what_changes_on_its_own() {
        let first = clearing_type(json!({ "spec": { "type": "ClusterIP" } })).unwrap();
        assert_eq!(first.patch, json!({ "spec": { "type": null } }));

        let with_status = clearing_type(json!({
            "metadata": { "resourceVersion": "2" },
            "spec": { "type": "ClusterIP" },
            "status": { "loadBalancer": {} },
        }));
        assert_eq!(with_status.unwrap().fingerprint, first.fingerprint);

        let edited = clearing_type(json!({ "spec": { "type": "NodePort" } })).unwrap();
        assert_eq!(edited.patch, first.patch);
        assert_ne!(edited.fingerprint, first.fingerprint);
    }
}
