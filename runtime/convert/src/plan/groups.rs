//! Leads the way through the parents of a group, and puts its planned members together with them.

use crdsmith_schema::with::Side;

use super::meaning::{Meaning, leaves_defaults_to_rust, stray_defaults};
use super::model::{Absence, FieldPlan, GroupPlan, MemberKind, MemberPlan, ParentPlan, Plan};
use super::objects::Objects;
use super::planner::Planner;
use crate::grouping::{Parent, Place};
use crate::kept::{Reason, Step};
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

    /// Leads one side's path from the top of the group to a field. It tells whether the server fills
    /// in the defaults of the object that has that.
    pub(super) fn enter(&mut self, objects: &Objects<'_>, side: Side, place: Place) -> bool {
        let mut is_object_defaulted = self.is_defaulted[side];
        for step in objects.group.way_to(side, place) {
            is_object_defaulted = self.is_defaulted[side];
            if !step.field.is_flattened() {
                self.is_defaulted[side] = true;
            } else if leaves_defaults_to_rust(step.field) {
                self.is_defaulted[side] = false;
            }
            let keys = objects.slot(side, step).keys;
            self.paths[side]
                .steps
                .push(Step::to_field(step.field, &keys));
            self.arrive_at(side, step.item, step.field);
        }
        is_object_defaulted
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
