//! Carries out a plan's steps.

use crdsmith::controller::{Context, Error, Key, ResourceExt};
use crdsmith::kube::{self, api::Patch, core::response::StatusDetails};
use futures::{StreamExt, stream};
use k8s_openapi::api::rbac::v1::{ClusterRole, Subject};
use serde_json::{Value, json};

use crate::decide::binding::Binding;
use crate::decide::plan::{Grant, Revoke, Step};
use crate::decide::report::Report;
use crate::decide::subjects;

/// More gains nothing: the API server is then the limit.
const IN_FLIGHT: usize = 8;

/// What came of one step.
#[derive(Default)]
struct Outcome {
    /// Whether a binding is there now, if that changed.
    bound: Option<bool>,
    written: bool,
    granted: bool,
    revoked: bool,
    overtaken: bool,
    failure: Option<kube::Error>,
}

/// Runs every step, whatever becomes of the others, and adds what happened to `report`. `may_grant` is asked about a
/// place just before a grant there, as a long pass outlasts what it was planned on.
// Binding a role that one doesn't hold takes `bind`.
#[crdsmith::rbac(resource = ClusterRole, verbs(bind))]
pub async fn run<B: Binding>(
    ctx: &Context,
    wanted: &B,
    steps: Vec<Step<B>>,
    may_grant: impl Fn(&str) -> bool + Sync,
    report: &mut Report,
) {
    let may_grant = &may_grant;
    let outcomes = stream::iter(steps).map(|step| async move {
        let mut outcome = Outcome::default();
        let grant = step.grant.filter(|_| may_grant(&step.place));
        outcome.overtaken = grant != step.grant;
        match outcome.take_step(ctx, wanted, &step, grant).await {
            Ok(()) => {}
            Err(error) if is_overtaken(&error, step.existing.as_deref().unwrap_or(wanted)) => {
                outcome.overtaken = true
            }
            Err(error) => outcome.failure = Some(error),
        }
        (step.place, outcome)
    });
    let mut outcomes = outcomes.buffer_unordered(IN_FLIGHT);
    while let Some((place, outcome)) = outcomes.next().await {
        outcome.add_to(report, place);
    }
}

impl Outcome {
    async fn take_step<B: Binding>(
        &mut self,
        ctx: &Context,
        wanted: &B,
        step: &Step<B>,
        grant: Option<Grant>,
    ) -> kube::Result<()> {
        if let Some(existing) = step.existing.as_deref() {
            if grant == Some(Grant::Rewrite) {
                match self.rewrite(ctx, wanted, existing).await {
                    // The server may refuse a new subject, which must not save an old one.
                    Err(error @ kube::Error::Api(_)) if !is_overtaken(&error, existing) => {
                        self.failure = Some(error)
                    }
                    result => return result,
                }
            }
            match &step.revoke {
                Some(Revoke::Shrink(remaining)) => {
                    self.set_subjects(ctx, existing, remaining, json!({}))
                        .await?
                }
                Some(Revoke::Delete) => self.delete(ctx, existing).await?,
                None => {}
            }
        }
        if grant == Some(Grant::Create) {
            let mut binding = wanted.clone();
            binding.meta_mut().namespace =
                Some(step.place.clone()).filter(|place| !place.is_empty());
            ctx.create(&binding).await?;
            (self.bound, self.granted) = (Some(true), true);
        }
        Ok(())
    }

    async fn rewrite<B: Binding>(
        &mut self,
        ctx: &Context,
        wanted: &B,
        existing: &B,
    ) -> kube::Result<()> {
        let mut metadata = json!({"labels": wanted.labels()});
        if !wanted
            .owner_references()
            .iter()
            .all(|owner| existing.owner_references().contains(owner))
        {
            metadata["ownerReferences"] = json!(wanted.owner_references());
        }
        self.set_subjects(ctx, existing, wanted.subjects(), metadata)
            .await
    }

    /// Only on the version that was planned on, or a shrink could put back a subject that was just removed.
    async fn set_subjects<B: Binding>(
        &mut self,
        ctx: &Context,
        existing: &B,
        new: &[Subject],
        mut metadata: Value,
    ) -> kube::Result<()> {
        metadata["resourceVersion"] = json!(existing.resource_version());
        ctx.patch::<B>(
            &Key::of(existing),
            &Patch::Merge(json!({"metadata": metadata, "subjects": new})),
        )
        .await?;
        let exceeds = |some: &[Subject], others| {
            subjects::common(some, others, existing.place()).len() < some.len()
        };
        self.written = true;
        self.granted |= exceeds(new, existing.subjects());
        self.revoked |= exceeds(existing.subjects(), new);
        Ok(())
    }

    async fn delete<B: Binding>(&mut self, ctx: &Context, existing: &B) -> kube::Result<()> {
        // A binding that a finalizer holds still grants.
        if !existing.finalizers().is_empty() && !existing.subjects().is_empty() {
            self.set_subjects(ctx, existing, &[], json!({})).await?;
        }
        self.revoked |= ctx.delete(existing).await?;
        self.bound = Some(false);
        Ok(())
    }

    fn add_to(self, report: &mut Report, place: String) {
        let repaired = self.written && !self.granted && !self.revoked;
        for (happened, places) in [
            (self.bound == Some(true), &mut report.bound),
            (self.granted, &mut report.granted),
            (self.revoked, &mut report.revoked),
            (repaired, &mut report.repaired),
            (self.overtaken, &mut report.overtaken),
        ] {
            places.extend(happened.then(|| place.clone()));
        }
        if self.bound == Some(false) {
            report.bound.remove(&place);
        }
        if let Some(error) = self.failure {
            report.failed.insert(place, Error::from(error).to_string());
        }
    }
}

/// The binding or its namespace has changed since the cache saw it.
fn is_overtaken(error: &kube::Error, binding: &impl Binding) -> bool {
    let kube::Error::Api(status) = error else {
        return false;
    };
    let terminating = |details: &StatusDetails| {
        details
            .causes
            .iter()
            .any(|it| it.reason == "NamespaceTerminating")
    };
    // To an operator that lacks `bind`, a missing role is a 404 too, which names the role.
    let gone = |details: &StatusDetails| {
        details.kind == "namespaces" || details.name == binding.name_any()
    };
    let details = status.details.as_ref();
    status.code == 409
        || details.is_some_and(terminating)
        || (status.code == 404 && details.is_some_and(gone))
}
