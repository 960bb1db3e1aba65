//! Puts the planned members of a group together, with the parents that they move through.

use crdsmith_schema::with::Side;

use super::meaning::{Meaning, stray_defaults};
use super::model::{Absence, FieldPlan, GroupPlan, MemberKind, MemberPlan, ParentPlan, Plan};
use super::objects::Objects;
use super::planner::Planner;
use crate::grouping::Parent;
use crate::kept::Reason;
use crate::pair::Pair;
use crate::wire::ObjectKeys;

impl Planner {
    pub(super) fn plan_group(&self, objects: &Objects<'_>, members: Vec<MemberPlan>) -> Plan {
        if objects.group.is_flat() {
            return plan_struct(members);
        }
        let parents_on = |side| {
            let parents = objects.group.parents[side].iter();
            let plans = parents.filter_map(|parent| self.plan_parent(objects, side, parent));
            plans.collect()
        };
        let parents = Pair::from_fn(parents_on);
        Plan::Group(Box::new(GroupPlan { parents, members }))
    }

    /// `None` for the top.
    fn plan_parent(
        &self,
        objects: &Objects<'_>,
        side: Side,
        parent: &Parent,
    ) -> Option<ParentPlan> {
        let place = parent.place?;
        let field = place.field;
        let mut inner = self.clone();
        let is_defaulted = inner.enter(objects, side, place);
        let meaning = Meaning::in_object(field, is_defaulted);
        let absence = Absence {
            omitted_default: meaning.omitted_default(field),
            null_is_absent: true,
            stray_defaults: stray_defaults(field),
            ..Absence::default()
        };
        Some(ParentPlan {
            slot: objects.slot(side, place),
            twin: parent.twin,
            shape: field.content(),
            keys: ObjectKeys::of_fields(parent.scope.fields),
            meaning,
            absence,
            keepable: inner.keepable(side, Reason::Parts),
        })
    }
}

/// Most objects need no parents, and are walked faster without.
fn plan_struct(members: Vec<MemberPlan>) -> Plan {
    let as_field = |member: MemberPlan| match member.kind {
        MemberKind::Shared(moved) => Some(FieldPlan::Shared(moved.field)),
        MemberKind::OneSided(one_sided) => Some(FieldPlan::OneSided(one_sided)),
        MemberKind::Joint(_) => None,
    };
    if members.is_empty() {
        return Plan::Same;
    }
    Plan::Struct(members.into_iter().filter_map(as_field).collect())
}
