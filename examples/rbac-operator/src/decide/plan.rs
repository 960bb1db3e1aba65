//! What to do about one template's binding in each scope.
//!
//! The template gives each scope a [`Standing`]. Comparing that with the binding that is there
//! gives at most one [`Step`], which revokes, grants, or both. A binding that is not ours is never
//! touched.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdsmith::controller::ResourceExt;

use super::binding::{Binding, TEMPLATE_UID};
use super::roster::Roster;
use super::subjects;

/// What a template allows in one scope.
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
#[derive(Debug, PartialEq)]
pub enum Revoke {
    /// Down to these subjects.
    Shrink(Roster),
    /// With the whole binding.
    Delete,
}

/// How access is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    /// After any revocation, as a binding's role can't be changed.
    Create,
    /// Instead of any revocation, which it includes.
    Rewrite,
}

/// The work in one scope.
#[derive(Debug)]
pub struct Step<B> {
    /// A namespace, or `""` for the cluster.
    pub scope: String,
    /// The binding that the step was planned on.
    pub existing: Option<Arc<B>>,
    /// It stands alone, so that it happens even if the grant fails or is withheld.
    pub revoke: Option<Revoke>,
    /// What makes the binding the wanted one.
    pub grant: Option<Grant>,
}

/// The work for one template.
#[derive(Debug)]
pub struct Plan<B> {
    /// Those that take access away come first.
    pub steps: Vec<Step<B>>,
    /// The scopes that have our binding before the steps.
    pub bound: Vec<String>,
    /// The scopes that should have it, but where its name is taken: by someone else's, or by one
    /// that a finalizer holds.
    pub taken: Vec<String>,
}

/// What is allowed in one scope, and what is there.
struct Situation<B> {
    standing: Standing,
    existing: Option<Arc<B>>,
}

impl<B> Situation<B> {
    fn unbound(standing: Standing) -> Self {
        Self {
            standing,
            existing: None,
        }
    }
}

impl<B: Binding> Plan<B> {
    /// Compares the `existing` bindings of the `wanted` one's name with what `standings` allow. A
    /// scope that they don't list has the standing `elsewhere`.
    pub fn new(
        wanted: &B,
        standings: BTreeMap<String, Standing>,
        elsewhere: Standing,
        existing: Vec<Arc<B>>,
    ) -> Self {
        let mut situations: BTreeMap<_, _> = standings
            .into_iter()
            .map(|(scope, standing)| (scope, Situation::unbound(standing)))
            .collect();
        for binding in existing {
            let entry = situations.entry(binding.scope().to_owned());
            let situation = entry.or_insert(Situation::unbound(elsewhere));
            situation.existing = Some(binding);
        }

        let mut plan = Self {
            steps: Vec::new(),
            bound: Vec::new(),
            taken: Vec::new(),
        };
        for (scope, mut situation) in situations {
            // A binding of nobody is neither made nor kept.
            if wanted.subjects().is_empty() {
                situation.standing = Standing::Cleared;
            }
            plan.add(wanted, scope, situation);
        }
        plan.steps.sort_by_key(|step| step.revoke.is_none());
        plan
    }

    fn add(&mut self, wanted: &B, scope: String, situation: Situation<B>) {
        let is_granted = situation.standing == Standing::Granted;
        let Some(existing) = situation.existing else {
            if is_granted {
                self.steps.push(Step {
                    scope,
                    existing: None,
                    revoke: None,
                    grant: Some(Grant::Create),
                });
            }
            return;
        };
        if !existing.is_ours() || existing.is_spent() {
            if is_granted {
                self.taken.push(scope);
            }
            return;
        }

        self.bound.push(scope.clone());
        let revoke = revocation(wanted, &existing, situation.standing);
        let grant = match situation.standing {
            Standing::Granted => grant(wanted, &existing),
            Standing::Kept | Standing::Cleared => None,
        };
        if revoke.is_some() || grant.is_some() {
            self.steps.push(Step {
                scope,
                existing: Some(existing),
                revoke,
                grant,
            });
        }
    }
}

/// What must go from `existing`, so that it gives nothing that the template doesn't.
fn revocation<B: Binding>(wanted: &B, existing: &B, standing: Standing) -> Option<Revoke> {
    let has_another_role = existing.role_ref() != wanted.role_ref();
    if standing == Standing::Cleared || has_another_role || is_left_behind(wanted, existing) {
        return Some(Revoke::Delete);
    }
    if existing.subjects() == wanted.subjects() {
        return None;
    }
    let remaining = subjects::common(existing.subjects(), wanted.subjects(), existing.scope());
    if remaining.is_empty() {
        return Some(Revoke::Delete);
    }
    let loses_some = remaining.len() < existing.subjects().len();
    loses_some.then(|| Revoke::Shrink(remaining.into()))
}

/// Whether an earlier template of the same name made `existing`. A new one doesn't inherit it.
fn is_left_behind<B: Binding>(wanted: &B, existing: &B) -> bool {
    let made_for = existing.labels().get(TEMPLATE_UID);
    made_for.is_some() && made_for != wanted.labels().get(TEMPLATE_UID)
}

/// What makes `existing` the wanted binding. Other people's labels and owners may stay on it.
fn grant<B: Binding>(wanted: &B, existing: &B) -> Option<Grant> {
    if existing.role_ref() != wanted.role_ref() {
        return Some(Grant::Create);
    }
    let is_intact = existing.subjects() == wanted.subjects()
        && existing.has_labels_of(wanted)
        && existing.has_owners_of(wanted);
    (!is_intact).then_some(Grant::Rewrite)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::rbac::v1::Subject;
    use serde_json::json;

    use super::*;
    use crate::decide::binding::{self, RoleBinding};

    fn users(names: &[&str]) -> Roster {
        let user = |name| serde_json::from_value(json!({"kind": "User", "name": name})).unwrap();
        names.iter().map(user).collect::<Vec<Subject>>().into()
    }

    /// Our binding in the namespace `shop`.
    fn ours(role: &str, names: &[&str]) -> RoleBinding {
        let mut ours = RoleBinding::default();
        ours.metadata.name = Some("rbt:home:readers".to_owned());
        ours.metadata.namespace = Some("shop".to_owned());
        ours.metadata.labels = Some(binding::labels("1"));
        ours.fields.role_ref.name = role.to_owned();
        ours.fields.subjects = users(names);
        ours
    }

    /// The plan for `shop`, of a template that gives `view` to Ada and Bob.
    fn plan(standing: Standing, existing: RoleBinding) -> Plan<RoleBinding> {
        let wanted = ours("view", &["ada", "bob"]);
        Plan::new(&wanted, BTreeMap::new(), standing, vec![Arc::new(existing)])
    }

    fn only_step(mut plan: Plan<RoleBinding>) -> Step<RoleBinding> {
        assert_eq!(plan.steps.len(), 1);
        plan.steps.remove(0)
    }

    #[test]
    fn a_binding_that_is_in_order_needs_no_step() {
        let mut existing = ours("view", &["ada", "bob"]);
        existing.labels_mut().insert("team".into(), "red".into());
        let plan = plan(Standing::Granted, existing);
        assert!(plan.steps.is_empty());
        assert_eq!(plan.bound, ["shop"]);
    }

    #[test]
    fn a_rewrite_has_a_revocation_to_fall_back_on() {
        let step = only_step(plan(Standing::Granted, ours("view", &["ada", "eve"])));
        assert_eq!(step.grant, Some(Grant::Rewrite));
        assert_eq!(step.revoke, Some(Revoke::Shrink(users(&["ada"]))));
    }

    #[test]
    fn a_kept_binding_shrinks_but_never_grows() {
        let step = only_step(plan(Standing::Kept, ours("view", &["ada", "eve"])));
        assert_eq!(step.grant, None);
        assert_eq!(step.revoke, Some(Revoke::Shrink(users(&["ada"]))));
    }

    #[test]
    fn another_role_takes_a_new_binding() {
        let step = only_step(plan(Standing::Granted, ours("edit", &["ada", "bob"])));
        assert_eq!(step.revoke, Some(Revoke::Delete));
        assert_eq!(step.grant, Some(Grant::Create));
    }

    #[test]
    fn what_an_earlier_template_left_is_not_kept() {
        let mut existing = ours("view", &["ada", "bob"]);
        existing.metadata.labels = Some(binding::labels("0"));
        let step = only_step(plan(Standing::Kept, existing));
        assert_eq!(step.revoke, Some(Revoke::Delete));
    }

    #[test]
    fn someone_elses_binding_is_left_alone() {
        let mut theirs = ours("edit", &["eve"]);
        theirs.metadata.labels = None;
        theirs.metadata.managed_fields = Some(vec![Default::default()]);
        assert!(plan(Standing::Cleared, theirs.clone()).steps.is_empty());

        let plan = plan(Standing::Granted, theirs);
        assert!(plan.steps.is_empty());
        assert_eq!(plan.taken, ["shop"]);
    }

    #[test]
    fn revocations_come_first() {
        let wanted = ours("view", &["ada"]);
        let standings = BTreeMap::from([("bank".to_owned(), Standing::Granted)]);
        let existing = vec![Arc::new(wanted.clone())];
        let plan = Plan::new(&wanted, standings, Standing::Cleared, existing);
        let scopes: Vec<_> = plan.steps.iter().map(|step| &step.scope).collect();
        assert_eq!(scopes, ["shop", "bank"]);
    }
}
