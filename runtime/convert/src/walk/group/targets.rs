//! The parents of the side that a walk goes to: which of them there are, and what is in each.

use serde_json::{Map, Value, json};

use super::members::{Demand, Outcome};
use super::sources::{Source, State};
use crate::grouping::TOP;
use crate::plan::{GroupPlan, Meaning, ParentPlan, Slot};
use crate::walk::walker::{Destination, Walker};
use crate::wire::{Omit, omitting, same_meaning};

#[derive(Default)]
pub(super) struct Target {
    entries: Map<String, Value>,
    /// What was kept of it says that it is absent.
    was_absent: bool,
    /// What held its kept values is still there.
    pub(super) may_restore: bool,
    /// The firmest of what goes in it.
    demand: Demand,
    /// Something in it is not as the other side shows it for `None`.
    is_edited: bool,
    /// It would be incomplete.
    lacks_a_value: bool,
    /// Something asks for it.
    is_wanted: bool,
    /// Its fields have a value, though it may be left out as implied.
    pub(super) exists: bool,
    /// The way back will find it written.
    pub(super) is_shown: bool,
}

impl<'plan> Walker<'plan> {
    /// One for each parent, by its index, with what its flag says.
    pub(super) fn prepare_targets(
        &mut self,
        plan: &'plan GroupPlan,
        sources: &[Source],
    ) -> Vec<Target> {
        let mut targets = Vec::with_capacity(plan.parents[self.to].len() + 1);
        targets.push(Target {
            may_restore: true,
            exists: true,
            ..Target::default()
        });
        for parent in &plan.parents[self.to] {
            let twin = parent.twin.map(|twin| sources[twin].state);
            let has_twin = matches!(twin, Some(State::Written | State::Implied));
            let is_in_reach = has_twin || targets[parent.slot.parent].may_restore;
            let mut target = Target {
                may_restore: has_twin || (is_in_reach && twin.is_none()),
                ..Target::default()
            };
            self.read_flag(parent, is_in_reach, &mut target);
            targets.push(target);
        }
        targets
    }

    /// A flag brings no parent back into one that has been removed, and so is out of reach.
    fn read_flag(&mut self, parent: &'plan ParentPlan, is_in_reach: bool, target: &mut Target) {
        match self.kept.get(&parent.keepable.name, &self.address) {
            Some(Value::Null) => target.was_absent = true,
            Some(Value::Object(unknown)) if is_in_reach => {
                target.entries.clone_from(unknown);
                // No field may come in by this way, which nothing checks.
                target
                    .entries
                    .retain(|key, _| !parent.keys.is_open && !parent.keys.names(key));
                target.demand = Demand::Kept;
                target.may_restore = true;
            }
            _ => return,
        }
        self.restored.push(&parent.keepable.name);
    }

    pub(super) fn decide_targets(
        &self,
        plan: &GroupPlan,
        sources: &mut [Source],
        outcomes: &[Outcome<'_>],
        targets: &mut [Target],
    ) {
        for (member, outcome) in plan.members.iter().zip(outcomes) {
            for (slot, value) in member.slots[self.to].iter().zip(&outcome.values) {
                let target = &mut targets[slot.parent];
                if value.is_some() {
                    target.demand = target.demand.max(outcome.demand);
                    target.is_edited |= outcome.is_edit;
                } else {
                    target.lacks_a_value |= slot.is_required;
                }
            }
        }
        targets[TOP].entries = std::mem::take(&mut sources[TOP].entries);
        for (index, parent) in plan.parents(self.to).rev() {
            let (outer, inner) = targets.split_at_mut(index);
            let target = &mut inner[0];
            if let Some(twin) = parent.twin {
                target.follow_twin(&mut sources[twin]);
            }
            target.decide(parent);
            outer[parent.slot.parent].hold(target, parent);
        }
        for (index, parent) in plan.parents(self.to) {
            let is_unsaid = parent
                .twin
                .is_some_and(|twin| sources[twin].state == State::Incomplete);
            let can_be_none = matches!(parent.meaning, Meaning::None);
            let is_given = !can_be_none && !is_unsaid && !targets[index].lacks_a_value;
            targets[index].exists =
                targets[parent.slot.parent].exists && (targets[index].is_wanted || is_given);
        }
    }

    /// Gives the top, with each value and each parent in its place.
    pub(super) fn build_targets(
        &mut self,
        plan: &GroupPlan,
        outcomes: Vec<Outcome<'plan>>,
        targets: &mut [Target],
    ) -> Map<String, Value> {
        for (member, mut outcome) in plan.members.iter().zip(outcomes) {
            let slots = &member.slots[self.to];
            // That a filler stands for no value needs no keeping where there is none.
            let is_left_out = |slot: &Slot| !targets[slot.parent].exists;
            if outcome.demand != Demand::Filler || !slots.iter().any(is_left_out) {
                self.lost.append(&mut outcome.lost);
            }
            for (slot, value) in slots.iter().zip(outcome.values) {
                if let Some(value) = value {
                    slot.keys.put(&mut targets[slot.parent].entries, value);
                }
            }
        }
        for (index, parent) in plan.parents(self.to).rev() {
            if let Some(value) = targets[index].finish(parent, self.destination) {
                parent
                    .slot
                    .keys
                    .put(&mut targets[parent.slot.parent].entries, value);
            }
        }
        std::mem::take(&mut targets[TOP].entries)
    }
}

impl Target {
    /// A twin that is there asks for it, and gives it its unknown keys.
    fn follow_twin(&mut self, twin: &mut Source) {
        if twin.state == State::Written {
            self.demand = Demand::Set;
            self.is_edited |= !twin.entries.is_empty();
            self.entries.append(&mut twin.entries);
        }
    }

    fn decide(&mut self, parent: &ParentPlan) {
        let stays_none =
            self.was_absent && !self.is_edited && matches!(parent.meaning, Meaning::None);
        self.is_wanted = match self.demand {
            _ if stays_none => false,
            Demand::Set => true,
            Demand::Kept => !self.lacks_a_value,
            Demand::Filler => false,
        };
    }

    /// Takes note of a parent inside this one.
    fn hold(&mut self, inner: &Self, parent: &ParentPlan) {
        if inner.is_wanted {
            self.demand = self.demand.max(inner.demand);
            self.is_edited |= inner.is_edited;
        } else {
            self.lacks_a_value |= parent.slot.is_required && inner.lacks_a_value;
        }
    }

    /// Its value, unless it is absent or goes without saying.
    fn finish(&mut self, parent: &ParentPlan, destination: Destination) -> Option<Value> {
        let is_keyless = self.entries.is_empty();
        let value = Value::Object(std::mem::take(&mut self.entries));
        let is_implied = match &parent.meaning {
            Meaning::Implied(implied) => same_meaning(parent.shape, implied, &value),
            Meaning::Unknown => is_keyless,
            _ => false,
        };
        if !self.exists || (is_implied && (self.was_absent || !self.is_wanted)) {
            return None;
        }
        let is_flattened = parent.slot.keys.key().is_none();
        let vanishes = match destination {
            Destination::Json => is_flattened && is_keyless,
            Destination::RustType if is_flattened => {
                omitting(Omit::Implied, parent.shape, &value) == json!({})
            }
            Destination::RustType => is_implied,
        };
        self.is_shown = !vanishes;
        Some(value)
    }
}
