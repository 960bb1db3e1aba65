//! Checks the conversions between the versions of one kind.
//!
//! Every version but the hub must link to it, each link must have a plan, and nothing that a plan
//! keeps in an annotation may be under a CEL rule.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Level, Problem};
use crdsmith_schema::build::Builder;
use crdsmith_schema::registry::Root;
use crdsmith_schema::trace::{Fault, Trace};
use crdsmith_schema::with::Side;

use super::origin::{is_allowed, origin_of};
use super::rules::{Reach, RuleSearch};
use super::{lossy, unbounded};
use crate::kept::Reason;
use crate::link::{Link, links};
use crate::pair::Pair;
use crate::pairing::last_name;
use crate::plan::Plan;
use crate::verdicts;

/// The link of the first of these versions that has one. A lone version has nothing to convert to.
pub(super) fn first_link(roots: &[&Root]) -> Option<&'static Link> {
    if roots.len() < 2 {
        return None;
    }
    roots.iter().find_map(|root| link_of(root))
}

/// The hub of `first_link` is taken for that of all.
pub(super) fn check(roots: &[&Root], first_link: &Link, trace: &mut Trace) {
    let hub = first_link.root(Side::Hub).item();
    for root in roots.iter().filter(|root| !root.item().is(hub)) {
        match link_of(root) {
            Some(link) if link.root(Side::Hub).item().is(hub) => match link.plan() {
                Ok(plan) => {
                    check_kept_under_rule(link, plan, trace);
                    lossy::check(link, trace);
                    unbounded::check(plan, trace);
                }
                Err(fault) => trace.fault(*fault),
            },
            _ => trace.fault(not_linked(root, first_link)),
        }
    }
}

pub(super) fn link_of(spoke: &Root) -> Option<&'static Link> {
    links().find(|link| link.root(Side::Spoke).item().is(spoke.item()))
}

fn not_linked(root: &Root, first_link: &Link) -> Fault {
    let hub = first_link.root(Side::Hub);
    let message = format!(
        "`{}` in `{}` doesn't convert to the hub, `{}`",
        root.names.kind, root.names.version, hub.names.version
    );
    let module = last_name(hub.item().module);
    let help = format!("give it `convert(hub = {module}::{})`", hub.item().name);
    let other_spoke = origin_of(first_link.root(Side::Spoke), Key::Hub);
    Fault::unplaced(Problem::InvalidHub, message, help)
        .at(origin_of(root, Key::Hub))
        .against(other_spoke, "this version names that hub")
}

fn check_kept_under_rule(link: &Link, plan: &Plan, trace: &mut Trace) {
    let versions = Pair::from_fn(|side| Builder::default().shape(link.root(side).shape));
    // One marker may keep a value on both sides, and its type may be used more than once.
    let mut reported = Vec::new();
    let mut keepables = plan.keepables();
    // A warning must not take the place of a lint.
    keepables.sort_by_key(|keepable| keepable.reason != Reason::Marker);
    for keepable in keepables {
        let origin = keepable.origin;
        let reach = match keepable.reason {
            Reason::Marker | Reason::Mistaken => Reach::Inside,
            Reason::EmptyValue => Reach::On,
            Reason::NoValue => Reach::Above,
            // Each has a keepable of its own.
            Reason::Parts => continue,
        };
        let version = &versions[keepable.side];
        let search = RuleSearch {
            trace: &version.trace,
            reach,
        };
        let Some(pointer) = search.rule_over(&version.schema, "", &keepable.path.steps) else {
            continue;
        };
        let place = (origin.item.file, origin.site);
        if is_allowed(keepable, Problem::KeptUnderRule) || reported.contains(&place) {
            continue;
        }
        reported.push(place);
        let mut fault = Fault::from(verdicts::kept_under_rule(&keepable.path.label())).at(origin);
        // The first release let these pass.
        if keepable.reason != Reason::Marker {
            fault.level = Level::Warning;
        }
        if let Some(rule) = version.trace.origin(&pointer) {
            fault = fault.against(rule, "the rule is here");
        }
        trace.fault(fault);
    }
}
