//! One pass over a template of either kind.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crdsmith::controller::{Action, Context, Error, Key, Object, Resource, ResourceExt, Result};

use super::caches::Caches;
use super::{confirm, steps};
use crate::decide::binding::{self, Binding};
use crate::decide::plan::{Plan, Standing, plan};
use crate::decide::report::{Hold, Report};
use crate::decide::subjects;
use crate::decide::template::{Reach, Template};

/// For when the cache is behind the server. The watch will usually be sooner.
pub const LOOK_AGAIN: Action = Action::requeue_after(Duration::from_secs(2));

impl<T: Template> Caches<T> {
    /// Brings the bindings in line with `template`, and reports on it. Under a `hold` it only revokes.
    pub async fn converge(
        &self,
        template: &T,
        hold: Option<Hold>,
        ctx: &Context,
    ) -> Result<Action> {
        let (key, reach, wanted) = (Key::of(template), template.reach(), template.wanted()?);
        let hold = hold.or_else(|| self.hold(&reach, &wanted));
        // A slip in a selector takes nobody's access away.
        let cleans_up = template.cleans_up() && !matches!(reach, Reach::Invalid(_));
        let elsewhere = if cleans_up {
            Standing::Cleared
        } else {
            Standing::Kept
        };
        let Plan {
            steps,
            bound,
            taken,
        } = plan(
            &wanted,
            self.standings(&reach, hold.is_some()),
            elsewhere,
            self.bindings(&key),
        );

        let role_is_missing = self
            .shared
            .roles
            .get(&Key::cluster(template.role()))
            .is_none();
        let mut report = Report {
            hold,
            role_is_missing,
            bound: bound.into_iter().collect(),
            ..Report::default()
        };
        let (mut unconfirmed, mut live) = (None, None);
        if !steps.is_empty() {
            live = ctx
                .get::<T>(&key)
                .await?
                .filter(|live| live.asks_the_same(template));
            if live.is_none() {
                return Ok(LOOK_AGAIN);
            }
            let places = steps
                .iter()
                .filter(|step| step.grant.is_some())
                .map(|step| step.place.clone())
                .collect();
            let confirmed = confirm::grantable(ctx, &self.shared, &reach, places)
                .await
                .unwrap_or_else(|error| {
                    unconfirmed = Some(error.context("can't confirm what to grant"));
                    BTreeSet::new()
                });
            let may_grant = |place: &str| {
                confirmed.contains(place) && self.still_grants(template, &reach, place)
            };
            steps::run(ctx, &wanted, steps, may_grant, &mut report).await;
        }
        // Not what is taken: the watch tells when such a binding goes, so trying again would gain nothing.
        let unfinished = unconfirmed.map_or_else(|| unfinished(&report), Err);
        let in_the_way = format!(
            "another {} has the name {}",
            T::Binding::kind(&()),
            binding::name(&key)
        );
        report
            .failed
            .extend(taken.into_iter().map(|place| (place, in_the_way.clone())));

        announce(template, &report, ctx);
        // The cached template may be older than the server's, and a write based on it would have to be repeated.
        ctx.update_status(live.as_ref().unwrap_or(template), |copy| {
            report.record(copy)
        })
        .await?;
        unfinished
    }

    fn hold(&self, reach: &Reach, wanted: &T::Binding) -> Option<Hold> {
        let hold = |reason, message| Hold { reason, message };
        let invalid_selector = || match reach {
            Reach::Invalid(fault) => Some(hold(
                "InvalidSelector",
                format!("targetNamespaces is invalid: {fault}"),
            )),
            _ => None,
        };
        let unguarded = self.shared.guard_gap().map(|gap| hold("Unguarded", gap));
        unguarded
            .or_else(invalid_selector)
            .or_else(|| Some(hold("InvalidSubject", subjects::fault(wanted.subjects())?)))
    }

    /// The standing of each place that is selected.
    fn standings(&self, reach: &Reach, held: bool) -> BTreeMap<String, Standing> {
        let standing = |admitted| {
            if admitted && !held {
                Standing::Granted
            } else {
                Standing::Kept
            }
        };
        let namespaces = match reach {
            Reach::Only(cluster) if cluster.is_empty() => {
                return [(String::new(), standing(true))].into();
            }
            Reach::Only(name) => self
                .shared
                .namespaces
                .get(&Key::cluster(name))
                .into_iter()
                .collect(),
            Reach::Matching(_) | Reach::Invalid(_) => self.shared.namespaces.list(),
        };
        let selected = namespaces
            .iter()
            .map(|namespace| &**namespace)
            .filter(|namespace| reach.selects(*namespace));
        selected
            .map(|namespace| (namespace.name_any(), standing(reach.admits(namespace))))
            .collect()
    }

    fn still_grants(&self, template: &T, reach: &Reach, place: &str) -> bool {
        let admitted = || {
            self.shared
                .namespaces
                .get(&Key::cluster(place))
                .is_some_and(|namespace| reach.admits(&*namespace))
        };
        self.templates
            .get(&Key::of(template))
            .is_some_and(|current| current.asks_the_same(template))
            && self.shared.guard_gap().is_none()
            && (place.is_empty() || admitted())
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
pub fn unfinished(report: &Report) -> Result<Action> {
    match report.failures() {
        Some(failures) => Err(Error::new(failures)),
        None if report.overtaken.is_empty() => Ok(Action::done()),
        None => Ok(LOOK_AGAIN),
    }
}
