//! Status writes.
//!
//! The status is compared before and after the user's edit, and the difference goes to the `status`
//! subresource as a guarded patch; an apply is guarded too. The version that this makes is noted as an echo, so that the
//! write doesn't wake its own controller.

use crdsmith_net::{Built, Kind, Stored};
use crdsmith_schema::value::encode;
use kube::api::Patch;
use serde::Serialize;
use serde_json::{Value, json};

use super::edit::{Edit, View, fingerprint};
use super::guarded::{ATTEMPTS, Guarded, overtaken};
use super::handle::Context;
use super::reasons;
use crate::error::{Error, Result};
use crate::object::{Key, Object};

const STATUS: Option<&str> = Some("status");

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
    /// When a request fails, the kind has no status subresource, or a condition has a reason that
    /// its schema refuses. An object that is gone is no error.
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
        let mut edit_of = |mut copy: K| {
            copy.meta_mut().generation = object.meta().generation;
            let before = View::Status.of(&copy)?;
            edit(&mut copy);
            let after = View::Status.of(&copy)?;
            reasons::check::<K>(&before, &after)?;
            let matters = without(&before, ignored) != without(&after, ignored);
            let view = View::Status;
            Ok::<_, Error>(matters.then_some(Edit {
                view,
                before,
                after,
            }))
        };
        let mut planned = None;
        if self.can_trust(object) {
            planned = edit_of(object.clone())?;
            if planned.is_none() {
                return Ok(false);
            }
        }

        let request_for = |stored: &Stored| {
            let is_as_given = stored.version() == object.meta().resource_version;
            let edit = match planned.take().filter(|_| is_as_given) {
                Some(planned) => Some(planned),
                None => edit_of(stored.decode()?)?,
            };
            let Some(edit) = edit else { return Ok(None) };
            let patch = edit.patch::<K>(stored)?;
            Ok(Some(self.json_patch_request(
                &Kind::of::<K>(),
                &Key::of(object),
                STATUS,
                patch,
            )))
        };
        Ok(self.write_status(object, request_for).await?.is_some())
    }

    /// Sets the fields of the status that `status` has by server-side apply, and removes those that
    /// the operator applied before and that it lacks. `status` is the kind's status type, or JSON
    /// with a few of its fields. Tells whether anything changed.
    ///
    /// A condition keeps its `lastTransitionTime` while its status stays. An apply that is known to
    /// change nothing isn't sent, as for [`apply`](Self::apply), and the write doesn't wake the
    /// controller that made it. Needs `get` on the resource and `patch` on its `status`.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Result, condition};
    /// use k8s_openapi::api::core::v1::Service;
    /// use serde_json::json;
    ///
    /// /// The other conditions, and the load balancer's address, stay their own writers'.
    /// async fn mark_published(ctx: &Context, service: &Service) -> Result<bool> {
    ///     let published = condition(service, "Published", true, "InDns", "");
    ///     ctx.apply_status(service, json!({ "conditions": [published] })).await
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`update_status`](Self::update_status).
    pub async fn apply_status<K: Object>(
        &self,
        object: &K,
        status: impl Serialize,
    ) -> Result<bool> {
        let asked = json!({ "status": encode(&status)? });
        // What to apply to `current`, and the fingerprint of doing so.
        let plan = |current: &K| {
            let before = View::Status.of(current)?;
            let mut applied = asked.clone();
            keep_transition_times(&mut applied["status"], &before["status"]);
            reasons::check::<K>(&before, &applied)?;
            let mark = fingerprint(&(&object.meta().uid, &before, &applied));
            Ok::<_, Error>((applied, mark))
        };
        if self.can_trust(object) && self.journal().recall_idle(plan(object)?.1) {
            return Ok(false);
        }

        let kind = Kind::of::<K>();
        let request_for = |stored: &Stored| {
            let (mut applied, mark) = plan(&stored.decode()?)?;
            if self.journal().recall_idle(mark) {
                return Ok(None);
            }
            let meta = object.meta();
            applied["apiVersion"] = json!(kind.resource.api_version);
            applied["kind"] = json!(kind.resource.kind);
            applied["metadata"] = json!({ "name": meta.name, "resourceVersion": stored.version() });
            Ok(Some(self.patch_request(
                &kind,
                &Key::of(object),
                STATUS,
                &Patch::Apply(applied),
            )))
        };
        let Some(written) = self.write_status(object, request_for).await? else {
            return Ok(false);
        };
        let (_, mark) = plan(&written.answer.decode()?)?;
        self.journal().mark_idle(mark);
        Ok(written.is_change)
    }

    /// Sends what `request_for` makes of the stored object, if anything, until there is no conflict.
    async fn write_status<K: Object>(
        &self,
        object: &K,
        mut request_for: impl FnMut(&Stored) -> Result<Option<Built>>,
    ) -> Result<Option<Written>> {
        let kind = Kind::of::<K>();
        let mut stored = self.stored(object).await?;
        for _ in 0..ATTEMPTS {
            let Some(base) = stored else { return Ok(None) };
            let Some(request) = request_for(&base)? else {
                return Ok(None);
            };
            let outcome = self.write_guarded(&kind, request).await?;
            if let Guarded::Written(answer) = outcome {
                // A write that changed nothing keeps its version, and the watch won't report it.
                let is_change = answer.version() != base.version();
                if let Some(version) = answer.version().filter(|_| is_change) {
                    self.journal().expect_echo(version);
                }
                self.remember(object, answer.clone());
                return Ok(Some(Written { answer, is_change }));
            }

            stored = self.reread(object).await?;
            // The object is there, so it was the subresource that wasn't found.
            if stored.is_some() && matches!(outcome, Guarded::NotFound) {
                let kind = &kind.resource.kind;
                return Err(Error::new(format!(
                    "{kind} has no status subresource: add `subresource(status)`"
                )));
            }
        }
        Err(overtaken(&kind, &Key::of(object), "keeps changing"))
    }
}

struct Written {
    answer: Stored,
    is_change: bool,
}

/// The status in `view`, without the `ignored` fields.
fn without(view: &Value, ignored: &[&str]) -> Value {
    let mut status = view["status"].clone();
    if let Some(fields) = status.as_object_mut() {
        fields.retain(|field, _| !ignored.contains(&field.as_str()));
    }
    status
}

/// Gives each condition in `new` the time that it has in `old`, if its status is the same.
fn keep_transition_times(new: &mut Value, old: &Value) {
    const TIME: &str = "lastTransitionTime";
    let conditions = new.get_mut("conditions").and_then(Value::as_array_mut);
    for condition in conditions.into_iter().flatten() {
        let is_same = |old: &&Value| {
            ["type", "status"]
                .iter()
                .all(|key| old[key] == condition[key])
        };
        let same = old["conditions"]
            .as_array()
            .and_then(|all| all.iter().find(is_same));
        if let Some(time) = same.and_then(|same| same.get(TIME))
            && let Some(own) = condition.get_mut(TIME)
        {
            *own = time.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_field_of_the_status_itself_is_ignored() {
        let view = json!({ "status": { "synced": 1, "inner": { "synced": 2 } } });
        assert_eq!(
            without(&view, &["synced"]),
            json!({ "inner": { "synced": 2 } })
        );
    }

    #[test]
    fn a_time_stays_with_the_status_of_its_condition() {
        let at = |time: &str, [a, b]: [&str; 2]| {
            json!({ "conditions": [
                { "type": "A", "status": a, "lastTransitionTime": time },
                { "type": "B", "status": b, "lastTransitionTime": time },
            ] })
        };
        let mut new = at("now", ["True", "False"]);
        keep_transition_times(&mut new, &at("then", ["True", "True"]));
        assert_eq!(new["conditions"][0]["lastTransitionTime"], "then");
        assert_eq!(new["conditions"][1]["lastTransitionTime"], "now");
    }
}
