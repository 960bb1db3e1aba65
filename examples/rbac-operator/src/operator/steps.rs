//! Carries out a plan's steps.
//!
//! A few steps run at a time, and none stops another. A step may take several requests, so it notes
//! in its [`Outcome`] what each achieved: a revocation counts even if the grant after it fails.

use crdsmith::controller::{Context, Error, Key, ResourceExt};
use crdsmith::kube::{self, api::Patch};
use futures::{StreamExt, stream};
use k8s_openapi::api::rbac::v1::{ClusterRole, Subject};
use serde::Serialize;
use serde_json::{Value, json};

use crate::decide::binding::Binding;
use crate::decide::plan::{Grant, Revoke, Step};
use crate::decide::report::Report;
use crate::decide::subjects;

/// More gains nothing: the API server is then the limit.
const IN_FLIGHT: usize = 8;

/// Runs every step, whatever becomes of the others, and adds what happened to `report`.
///
/// `may_grant` is asked about a scope just before a grant there, as a long pass outlasts what it
/// was planned on.
// Binding a role that one doesn't hold takes `bind`.
#[crdsmith::rbac(resource = ClusterRole, verbs(bind))]
pub async fn run<B: Binding>(
    ctx: &Context,
    wanted: &B,
    steps: Vec<Step<B>>,
    may_grant: impl Fn(&str) -> bool + Sync,
    report: &mut Report,
) {
    let mut outcomes = stream::iter(steps)
        .map(|step| run_one(ctx, wanted, step, &may_grant))
        .buffer_unordered(IN_FLIGHT);
    while let Some(outcome) = outcomes.next().await {
        outcome.add_to(report);
    }
}

async fn run_one<B: Binding>(
    ctx: &Context,
    wanted: &B,
    mut step: Step<B>,
    may_grant: &impl Fn(&str) -> bool,
) -> Outcome {
    let mut outcome = Outcome {
        scope: step.scope.clone(),
        ..Outcome::default()
    };
    if step.grant.is_some() && !may_grant(&step.scope) {
        step.grant = None;
        outcome.overtaken = true;
    }

    let mut writer = Writer {
        ctx,
        wanted,
        outcome: &mut outcome,
    };
    if let Err(error) = writer.take(&step).await {
        let binding = step.existing.as_deref().unwrap_or(wanted);
        if is_overtaken(&error, binding) {
            outcome.overtaken = true;
        } else {
            outcome.failure = Some(error);
        }
    }
    outcome
}

/// What came of one step.
#[derive(Default)]
struct Outcome {
    scope: String,
    /// Whether a binding is there now, if that changed.
    bound: Option<bool>,
    /// A binding that was there was patched.
    patched: bool,
    /// Someone gained access.
    granted: bool,
    /// Someone lost access.
    revoked: bool,
    /// Some of the step was put off, as what it was based on had changed.
    overtaken: bool,
    failure: Option<kube::Error>,
}

impl Outcome {
    fn add_to(self, report: &mut Report) {
        let scope = self.scope;
        if self.bound == Some(true) {
            report.bound.insert(scope.clone());
        }
        if self.bound == Some(false) {
            report.bound.remove(&scope);
        }
        if self.granted {
            report.granted.insert(scope.clone());
        }
        if self.revoked {
            report.revoked.insert(scope.clone());
        }
        if self.patched && !self.granted && !self.revoked {
            report.repaired.insert(scope.clone());
        }
        if self.overtaken {
            report.overtaken.insert(scope.clone());
        }
        if let Some(error) = self.failure {
            report.failed.insert(scope, Error::from(error).to_string());
        }
    }
}

/// Sends one step's requests, and notes what each achieves.
struct Writer<'a, B> {
    ctx: &'a Context,
    wanted: &'a B,
    outcome: &'a mut Outcome,
}

impl<B: Binding> Writer<'_, B> {
    async fn take(&mut self, step: &Step<B>) -> kube::Result<()> {
        if let Some(existing) = step.existing.as_deref() {
            if step.grant == Some(Grant::Rewrite) {
                match self.rewrite(existing).await {
                    // The server may refuse a new subject, which must not save an old one.
                    Err(error) if is_refusal(&error, existing) => {
                        self.outcome.failure = Some(error)
                    }
                    result => return result,
                }
            }
            if let Some(revoke) = &step.revoke {
                self.revoke(existing, revoke).await?;
            }
        }
        if step.grant == Some(Grant::Create) {
            self.create(&step.scope).await?;
        }
        Ok(())
    }

    async fn create(&mut self, scope: &str) -> kube::Result<()> {
        let mut binding = self.wanted.clone();
        binding.meta_mut().namespace = (!scope.is_empty()).then(|| scope.to_owned());
        self.ctx.create(&binding).await?;
        self.outcome.bound = Some(true);
        self.outcome.granted = true;
        Ok(())
    }

    async fn rewrite(&mut self, existing: &B) -> kube::Result<()> {
        let wanted = self.wanted;
        let mut metadata = json!({"labels": wanted.labels()});
        if !existing.has_owners_of(wanted) {
            metadata["ownerReferences"] = json!(wanted.owner_references());
        }
        self.patch(existing, wanted.subjects(), metadata).await
    }

    async fn revoke(&mut self, existing: &B, revoke: &Revoke) -> kube::Result<()> {
        match revoke {
            Revoke::Shrink(remaining) => self.patch(existing, remaining, json!({})).await,
            Revoke::Delete => self.delete(existing).await,
        }
    }

    async fn delete(&mut self, existing: &B) -> kube::Result<()> {
        // A binding that a finalizer holds still grants.
        if !existing.finalizers().is_empty() && !existing.subjects().is_empty() {
            self.patch(existing, &[], json!({})).await?;
        }
        let was_there = self.ctx.delete(existing).await?;
        self.outcome.revoked |= was_there;
        self.outcome.bound = Some(false);
        Ok(())
    }

    /// Sets the subjects to `new`, and merges `metadata` in.
    async fn patch(
        &mut self,
        existing: &B,
        new: &[Subject],
        mut metadata: Value,
    ) -> kube::Result<()> {
        // Only on the version that was planned on, or a shrink could put back a subject that was
        // just removed.
        metadata["resourceVersion"] = json!(existing.resource_version());
        let patch = Patch::Merge(Rewrite {
            metadata,
            subjects: new,
        });
        self.ctx.patch::<B>(&Key::of(existing), &patch).await?;

        let old = existing.subjects();
        self.outcome.patched = true;
        self.outcome.granted |= subjects::exceed(new, old, existing.scope());
        self.outcome.revoked |= subjects::exceed(old, new, existing.scope());
        Ok(())
    }
}

/// A merge patch. As a `Value`, many subjects would take thirty times their size.
#[derive(Serialize)]
struct Rewrite<'a> {
    metadata: Value,
    subjects: &'a [Subject],
}

/// The server said no, and not because the cache was behind.
fn is_refusal(error: &kube::Error, binding: &impl Binding) -> bool {
    matches!(error, kube::Error::Api(_)) && !is_overtaken(error, binding)
}

/// The binding or its namespace has changed since the cache saw it.
fn is_overtaken(error: &kube::Error, binding: &impl Binding) -> bool {
    let kube::Error::Api(status) = error else {
        return false;
    };
    if status.code == 409 {
        return true;
    }
    let Some(details) = &status.details else {
        return false;
    };
    let mut causes = details.causes.iter();
    if causes.any(|cause| cause.reason == "NamespaceTerminating") {
        return true;
    }
    // To an operator that lacks `bind`, a missing role is a 404 too, which names the role.
    status.code == 404 && (details.kind == "namespaces" || details.name == binding.name_any())
}
