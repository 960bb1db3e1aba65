//! One pass over a template of either kind.
//!
//! The pass plans from the caches. If there is work, it makes sure that the server's template asks
//! the same, and runs the steps. Last it writes the status, and says whether another pass is due.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{Action, Context, Error, Key, Object, Resource, ResourceExt, Result};

use super::caches::{Caches, NamespaceMeta};
use super::{confirm, steps};
use crate::decide::binding::{self, Binding};
use crate::decide::plan::{Plan, Standing, Step};
use crate::decide::report::{Hold, Report};
use crate::decide::subjects::{self, MAX_SUBJECTS};
use crate::decide::template::{Reach, Template};

/// For when the cache is behind the server. The watch will usually be sooner.
pub const LOOK_AGAIN: Action = Action::requeue_after(Duration::from_secs(2));

/// Brings the bindings in line with `template`, and reports on it. Under a `hold` it only revokes.
pub async fn converge<T: Template>(
    caches: &Caches<T>,
    template: &T,
    hold: Option<Hold>,
    ctx: &Context,
) -> Result<Action> {
    let pass = Pass {
        caches,
        template,
        key: Key::of(template),
        reach: template.reach(),
        wanted: template.wanted()?,
    };
    let hold = hold.or_else(|| pass.hold());
    let plan = pass.plan(hold.is_some());
    let mut report = Report {
        hold,
        role_is_missing: !caches.shared.has_role(template.role()),
        bound: BTreeSet::from_iter(plan.bound),
        ..Report::default()
    };

    let mut live = None;
    let mut confirmation = Ok(());
    if !plan.steps.is_empty() {
        live = ctx.get::<T>(&pass.key).await?;
        if !pass.is_current(live.as_ref()) {
            return Ok(LOOK_AGAIN);
        }
        confirmation = pass.carry_out(plan.steps, &mut report, ctx).await;
    }

    // Decided before the taken scopes count as failures: the watch tells when such a binding goes,
    // so trying again would gain nothing.
    let action = confirmation.and_then(|()| next_action(&report));
    for scope in plan.taken {
        report.failed.insert(scope, pass.name_is_taken());
    }

    announce(template, &report, ctx);
    // The cached template may be older than the server's, and a write based on it would have to be
    // repeated.
    let newest = live.as_ref().unwrap_or(template);
    ctx.update_status(newest, |copy| report.record(copy))
        .await?;
    action
}

/// A template, and what it asks for.
struct Pass<'a, T: Template> {
    caches: &'a Caches<T>,
    template: &'a T,
    key: Key,
    reach: Reach,
    wanted: T::Binding,
}

impl<T: Template> Pass<'_, T> {
    /// Why the guard, or a fault in the template, allows no grant.
    fn hold(&self) -> Option<Hold> {
        if let Some(gap) = self.caches.shared.guard_gap() {
            return Some(Hold::new("Unguarded", gap));
        }
        if let Reach::Invalid(fault) = &self.reach {
            let message = format!("targetNamespaces is invalid: {fault}");
            return Some(Hold::new("InvalidSelector", message));
        }
        let count = self.wanted.subjects().len();
        if count > MAX_SUBJECTS {
            let message =
                format!("{count} subjects are over the limit of {MAX_SUBJECTS}; use a Group");
            return Some(Hold::new("TooManySubjects", message));
        }
        let fault = subjects::first_fault(self.wanted.subjects())?;
        Some(Hold::new("InvalidSubject", fault))
    }

    fn plan(&self, is_held: bool) -> Plan<T::Binding> {
        // A slip in a selector takes nobody's access away.
        let cleans_up = self.template.cleans_up() && !matches!(self.reach, Reach::Invalid(_));
        let elsewhere = if cleans_up {
            Standing::Cleared
        } else {
            Standing::Kept
        };
        let standings = self.standings(is_held);
        let existing = self.caches.bindings(&self.key);
        Plan::new(&self.wanted, standings, elsewhere, existing)
    }

    /// The standing of each scope that is selected.
    fn standings(&self, is_held: bool) -> BTreeMap<String, Standing> {
        let if_admitted = if is_held {
            Standing::Kept
        } else {
            Standing::Granted
        };
        let shared = &self.caches.shared;
        let candidates = match &self.reach {
            Reach::Only(cluster) if cluster.is_empty() => {
                return BTreeMap::from([(String::new(), if_admitted)]);
            }
            Reach::Only(name) => Vec::from_iter(shared.namespace(name)),
            Reach::Matching(_) | Reach::Invalid(_) => shared.namespaces.list(),
        };
        let standing = |namespace: &NamespaceMeta| {
            if self.reach.admits(namespace) {
                if_admitted
            } else {
                Standing::Kept
            }
        };
        candidates
            .iter()
            .map(Arc::as_ref)
            .filter(|&namespace| self.reach.selects(namespace))
            .map(|namespace| (namespace.name_any(), standing(namespace)))
            .collect()
    }

    /// Runs the steps, but grants only where the server confirms it.
    ///
    /// It fails only if the server can't be asked, and then the revocations have still happened.
    /// What became of each step goes into `report`.
    async fn carry_out(
        &self,
        steps: Vec<Step<T::Binding>>,
        report: &mut Report,
        ctx: &Context,
    ) -> Result<()> {
        let to_grant = steps
            .iter()
            .filter(|step| step.grant.is_some())
            .map(|step| step.scope.clone())
            .collect();
        let confirmed = confirm::grantable(ctx, &self.caches.shared, &self.reach, to_grant).await;
        let may_grant = |scope: &str| match &confirmed {
            Ok(scopes) => scopes.contains(scope) && self.still_grants(scope),
            Err(_) => false,
        };
        steps::run(ctx, &self.wanted, steps, may_grant, report).await;

        confirmed.map_err(|error| error.context("can't confirm what to grant"))?;
        Ok(())
    }

    /// Whether the caches, as they are by now, still allow a grant in `scope`.
    fn still_grants(&self, scope: &str) -> bool {
        let shared = &self.caches.shared;
        let cached = self.caches.templates.get(&self.key);
        if !self.is_current(cached.as_deref()) || shared.guard_gap().is_some() {
            return false;
        }
        if scope.is_empty() {
            return true;
        }
        let namespace = shared.namespace(scope);
        namespace.is_some_and(|namespace| self.reach.admits(&*namespace))
    }

    /// Whether the template still exists as `newer`, and asks for what this pass planned on.
    fn is_current(&self, newer: Option<&T>) -> bool {
        newer.is_some_and(|newer| newer.asks_the_same(self.template))
    }

    /// The failure of a scope where another binding is in the way.
    fn name_is_taken(&self) -> String {
        let kind = T::Binding::kind(&());
        format!("another {kind} has the name {}", binding::name(&self.key))
    }
}

/// One Event for a pass that changed something.
pub fn announce(template: &impl Object, report: &Report, ctx: &Context) {
    if let Some(changes) = report.changes() {
        tracing::info!("{changes}");
        ctx.event(template, "BindingsChanged", changes);
    }
}

/// Asks for another pass unless every step was done.
pub fn next_action(report: &Report) -> Result<Action> {
    if let Some(failures) = report.failures() {
        return Err(Error::new(failures));
    }
    if !report.overtaken.is_empty() {
        return Ok(LOOK_AGAIN);
    }
    Ok(Action::done())
}
