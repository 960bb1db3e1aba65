//! Keeps an owned object as it should be.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::merge_patch::diff;
use super::requests::Guarded;
use super::{ATTEMPTS, Context, overtaken};
use crate::error::{Error, Result};
use crate::object::{Key, Object};
use crate::owner::set_controller_reference;
use crate::support::lock;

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
    /// Makes sure that a child of `owner` exists and is as `edit` leaves it. Returns it, and what that took.
    ///
    /// `initial` names the child, and is what `edit` starts from when there is none. Otherwise `edit` gets a copy of
    /// the stored one, from the cache if `K` has one, and only what it changes is sent. It may run several times, and
    /// may overwrite fields that the server fills with defaults: an update that is seen to change nothing isn't sent
    /// again.
    ///
    /// `owner` becomes the child's controller, so an object with no controller is adopted. Needs `get`, `create`,
    /// `patch` and, to adopt, `delete` on the child, and `update` on the owner's `finalizers`.
    ///
    /// # Errors
    ///
    /// When a request fails. With an [`OwnerError`](crate::OwnerError), and nothing written, when the
    /// object has another controller or `owner` can't own it.
    pub async fn create_or_update<K: Object>(
        &self,
        owner: &impl Object,
        initial: K,
        mut edit: impl FnMut(&mut K),
    ) -> Result<(K, Operation)> {
        let key = Key::of(&initial);
        let mut desire = |from: &K| -> Result<K> {
            let mut child = from.clone();
            // Before, so that `edit` can't hide another controller; after, so that it can't drop ours.
            set_controller_reference(owner, &mut child)?;
            edit(&mut child);
            set_controller_reference(owner, &mut child)?;
            if Key::of(&child) != key {
                return Err(
                    Error::new(format!("the edit of {key} changed its name or namespace"))
                        .terminal(),
                );
            }
            Ok(child)
        };
        let mut current = match self.informers().cached::<K>() {
            Some(cache) => cache.get(&key).map(|cached| K::clone(&cached)),
            None => self.get(&key).await?,
        };
        for _ in 0..ATTEMPTS {
            let written = match current {
                None => match self.create(&desire(&initial)?).await {
                    Err(kube::Error::Api(status)) if status.is_already_exists() => None,
                    created => Some((created?, Operation::Created)),
                },
                Some(current) => {
                    match self.needed(Update::between(&current, &desire(&current)?)?) {
                        Some(update) => self.send(&current, update).await?,
                        None => return Ok((current, Operation::Unchanged)),
                    }
                }
            };
            if let Some((child, operation)) = written {
                // Whatever `edit` would still change is the server's doing, unless `edit` never comes to rest.
                let desired = desire(&child)?;
                if let Some(update) = Update::between(&child, &desired)?
                    && Update::between(&desired, &desire(&desired)?)?.is_none()
                {
                    lock(&self.journal)
                        .memory
                        .idle_updates
                        .insert(update.fingerprint);
                }
                return Ok((child, operation));
            }
            current = self.get(&key).await?;
        }
        Err(overtaken::<K>(&key, "keeps changing"))
    }

    /// Drops an update that is known to change nothing.
    fn needed(&self, update: Option<Update>) -> Option<Update> {
        let mut journal = lock(&self.journal);
        update.filter(|update| {
            if journal.earlier_idle_updates.contains(&update.fingerprint) {
                journal.memory.idle_updates.insert(update.fingerprint);
            }
            !journal.memory.idle_updates.contains(&update.fingerprint)
        })
    }

    /// `None` when `current` turns out to be stale.
    async fn send<K: Object>(&self, current: &K, update: Update) -> Result<Option<(K, Operation)>> {
        let Guarded::Written(answer) = self
            .patch_version::<K>(current.meta(), None, update.patch)
            .await?
        else {
            return Ok(None);
        };
        let child: K = serde_json::from_value(answer)?;
        if child.meta().resource_version != current.meta().resource_version {
            return Ok(Some((child, Operation::Updated)));
        }
        lock(&self.journal)
            .memory
            .idle_updates
            .insert(update.fingerprint);
        Ok(Some((child, Operation::Unchanged)))
    }
}

struct Update {
    patch: Value,
    /// Of the patch and of what it applies to.
    fingerprint: u64,
}

impl Update {
    fn between<K: Object>(current: &K, desired: &K) -> Result<Option<Self>> {
        let current = content(current)?;
        Ok(diff(&current, &content(desired)?).map(|patch| {
            let mut hasher = DefaultHasher::new();
            (&current, &patch).hash(&mut hasher);
            Self {
                patch,
                fingerprint: hasher.finish(),
            }
        }))
    }
}

/// The object without the parts that change on their own.
fn content(object: &impl Object) -> Result<Value> {
    let mut value = serde_json::to_value(object)?;
    if let Some(fields) = value.as_object_mut() {
        fields.remove("status");
    }
    if let Some(meta) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        meta.retain(|field, _| !matches!(field.as_str(), "resourceVersion" | "managedFields"));
    }
    Ok(value)
}
