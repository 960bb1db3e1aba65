//! Keeps an owned object as it should be.
//!
//! The user's edit runs on the stored child, and the difference is sent as a guarded patch. An edit
//! that clears a field which the server fills again would send that patch on every pass. So an
//! update that is seen to be idle is remembered by a fingerprint, and isn't sent again while the
//! child stays as it is.

use crdsmith_net::{Kind, Stored};

use super::edit::{Edit, View, fingerprint};
use super::guarded::{ATTEMPTS, Guarded, overtaken};
use super::handle::Context;
use super::owning::Operation;
use crate::cache::Lookup;
use crate::error::{Error, Result};
use crate::object::{Key, Object};
use crate::owner::set_controller_reference;

/// A child and what was done to it, or `None` when that was based on a stale view.
type Outcome<K> = Option<(K, Operation)>;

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
    /// An owner that is being deleted adopts nothing, and creates nothing but
    /// [`even_while_deleting`](Self::even_while_deleting). The answer is then `Unchanged`, with the
    /// child as it is or, with no UID, as it would have been.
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
        let kind = Kind::of::<K>();
        let key = Key::of(&initial);
        self.journal().ask_for(&kind, &key);
        let mut desire = |from: &K| desired_child(owner, &key, from, &mut edit);

        let cached = self.informers().survey().lookup::<K>(&kind, &key);
        let mut stored = match cached {
            Lookup::Held(child) if self.needed_edit(&*child, &desire(&child)?)?.is_none() => {
                return Ok((K::clone(&child), Operation::Unchanged));
            }
            Lookup::Missing if owner.meta().deletion_timestamp.is_none() => None,
            _ => self.read(&kind, &key).await?,
        };
        for _ in 0..ATTEMPTS {
            let outcome = match &stored {
                None => self.create_child(owner, desire(&initial)?).await?,
                Some(stored) => self.update_child(owner, stored, &mut desire).await?,
            };
            if let Some((child, operation)) = outcome {
                if operation != Operation::Unchanged {
                    self.learn_idle_update(&child, desire)?;
                }
                return Ok((child, operation));
            }
            stored = self.read(&kind, &key).await?;
        }
        Err(overtaken(&kind, &key, "keeps changing"))
    }

    async fn create_child<K: Object>(&self, owner: &impl Object, desired: K) -> Result<Outcome<K>> {
        if !self.may_write(owner, &Key::of(&desired), None).await? {
            return Ok(Some((desired, Operation::Unchanged)));
        }
        match self.create(&desired).await {
            Ok(child) => Ok(Some((child, Operation::Created))),
            Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    async fn update_child<K: Object>(
        &self,
        owner: &impl Object,
        stored: &Stored,
        desire: impl FnOnce(&K) -> Result<K>,
    ) -> Result<Outcome<K>> {
        let current: K = stored.decode()?;
        let key = Key::of(&current);
        let Some(edit) = self.needed_edit(&current, &desire(&current)?)? else {
            return Ok(Some((current, Operation::Unchanged)));
        };
        if !self.may_write(owner, &key, Some(current.meta())).await? {
            return Ok(Some((current, Operation::Unchanged)));
        }

        let kind = Kind::of::<K>();
        let request = self.json_patch_request(&kind, &key, None, edit.patch::<K>(stored)?);
        let Guarded::Written(answer) = self.write_guarded(&kind, request).await? else {
            return Ok(None);
        };
        if answer.version() != stored.version() {
            return Ok(Some((answer.decode()?, Operation::Updated)));
        }
        self.journal().mark_idle(fingerprint(&edit));
        Ok(Some((current, Operation::Unchanged)))
    }

    /// The edit to send, unless there is none or it is known to change nothing.
    fn needed_edit<K: Object>(&self, current: &K, desired: &K) -> Result<Option<Edit>> {
        let edit = Edit::between(View::Content, current, desired)?;
        Ok(edit.filter(|edit| !self.journal().recall_idle(fingerprint(edit))))
    }

    /// Whatever the edit would still change in a child that was just written is the server's doing,
    /// unless the edit never settles.
    fn learn_idle_update<K: Object>(
        &self,
        written: &K,
        mut desire: impl FnMut(&K) -> Result<K>,
    ) -> Result<()> {
        let desired = desire(written)?;
        let Some(edit) = Edit::between(View::Content, written, &desired)? else {
            return Ok(());
        };
        let desired_again = desire(&desired)?;
        let edit_settles = Edit::between(View::Content, &desired, &desired_again)?.is_none();
        if edit_settles {
            self.journal().mark_idle(fingerprint(&edit));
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
