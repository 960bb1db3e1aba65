//! What to do about one template's binding in each place: a namespace, or `""` for the cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdsmith::controller::ResourceExt;
use k8s_openapi::api::rbac::v1::Subject;

use super::binding::{Binding, TEMPLATE_UID};
use super::subjects;

/// What a template allows in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The binding is made, and held to the template.
    Granted,
    /// A binding that is there may stay, but can only shrink.
    Kept,
    /// No binding may stay.
    Cleared,
}

/// How access is taken away.
#[derive(Debug)]
pub enum Revoke {
    /// Down to these subjects.
    Shrink(Vec<Subject>),
    Delete,
}

/// How access is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    /// After any revocation, as a binding's role can't be changed.
    Create,
    /// In place of any revocation, which it includes.
    Rewrite,
}

/// The work in one place. The revocation stands alone, so that it happens even if the grant fails or is withheld.
#[derive(Debug)]
pub struct Step<B> {
    pub place: String,
    pub existing: Option<Arc<B>>,
    pub revoke: Option<Revoke>,
    pub grant: Option<Grant>,
}

/// The work for one template.
#[derive(Debug)]
pub struct Plan<B> {
    /// Those that take access away come first.
    pub steps: Vec<Step<B>>,
    /// The places that have our binding before the steps.
    pub bound: Vec<String>,
    /// The places that should have it, but where its name is taken: by someone else's, or by one that a finalizer holds.
    pub taken: Vec<String>,
}

/// Compares the `existing` bindings of the `wanted` one's name with what `standings` allow. A place that they don't list
/// has the standing `elsewhere`.
pub fn plan<B: Binding>(
    wanted: &B,
    standings: BTreeMap<String, Standing>,
    elsewhere: Standing,
    existing: Vec<Arc<B>>,
) -> Plan<B> {
    let mut places: BTreeMap<_, _> = standings
        .into_iter()
        .map(|(place, standing)| (place, (standing, None)))
        .collect();
    for binding in existing {
        let place = binding.place().to_owned();
        places.entry(place).or_insert((elsewhere, None)).1 = Some(binding);
    }
    let mut plan = Plan {
        steps: Vec::new(),
        bound: Vec::new(),
        taken: Vec::new(),
    };
    for (place, (standing, existing)) in places {
        let standing = if wanted.subjects().is_empty() {
            Standing::Cleared
        } else {
            standing
        };
        let granted = standing == Standing::Granted;
        let (revoke, grant) = match existing.as_deref() {
            None => (None, granted.then_some(Grant::Create)),
            Some(other) if !other.is_ours() || other.is_spent() => {
                plan.taken.extend(granted.then_some(place));
                continue;
            }
            Some(ours) => {
                plan.bound.push(place.clone());
                (
                    revocation(wanted, ours, standing),
                    grant(wanted, ours).filter(|_| granted),
                )
            }
        };
        if revoke.is_some() || grant.is_some() {
            plan.steps.push(Step {
                place,
                existing,
                revoke,
                grant,
            });
        }
    }
    plan.steps.sort_by_key(|step| step.revoke.is_none());
    plan
}

/// What must go from `existing`, so that it gives nothing that the template doesn't.
fn revocation<B: Binding>(wanted: &B, existing: &B, standing: Standing) -> Option<Revoke> {
    // A new template doesn't inherit what an earlier one of its name left behind.
    let inherited = existing
        .labels()
        .get(TEMPLATE_UID)
        .is_some_and(|uid| Some(uid) != wanted.labels().get(TEMPLATE_UID));
    let remaining = subjects::common(existing.subjects(), wanted.subjects(), existing.place());
    if standing == Standing::Cleared
        || inherited
        || existing.role_ref() != wanted.role_ref()
        || remaining.is_empty()
    {
        Some(Revoke::Delete)
    } else {
        (remaining.len() < existing.subjects().len()).then_some(Revoke::Shrink(remaining))
    }
}

/// What makes `existing` the wanted binding. Other people's labels and owners may stay on it.
fn grant<B: Binding>(wanted: &B, existing: &B) -> Option<Grant> {
    if existing.role_ref() != wanted.role_ref() {
        return Some(Grant::Create);
    }
    let intact = existing.subjects() == wanted.subjects()
        && wanted
            .labels()
            .iter()
            .all(|(key, value)| existing.labels().get(key) == Some(value))
        && wanted
            .owner_references()
            .iter()
            .all(|owner| existing.owner_references().contains(owner));
    (!intact).then_some(Grant::Rewrite)
}
