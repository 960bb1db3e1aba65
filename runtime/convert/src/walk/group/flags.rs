//! Keeps whether a parent is there, where its fields would not tell the way back.

use serde_json::Value;

use super::members::{Demand, Outcome, Taken};
use super::sources::{Source, State};
use super::targets::Target;
use crate::kept::{Entry, Kept};
use crate::plan::{GroupPlan, MemberPlan};
use crate::walk::walker::Walker;

impl<'plan> Walker<'plan> {
    /// Marks each of this side's parents that one of its own members would bring back.
    pub(super) fn note_what_comes_back(
        &self,
        plan: &'plan GroupPlan,
        outcomes: &[Outcome<'_>],
        targets: &[Target],
        sources: &mut [Source],
    ) {
        for (member, outcome) in plan.members.iter().zip(outcomes) {
            let mut results = member.slots[self.to].iter().zip(&outcome.values);
            let is_shown =
                results.any(|(slot, value)| value.is_some() && targets[slot.parent].exists);
            let is_kept = !outcome.lost.is_empty();
            for (index, slot) in member.slots[self.from].iter().enumerate() {
                let source = &mut sources[slot.parent];
                source.comes_back |= match source.state {
                    _ if outcome.had_values[index] => is_shown || is_kept,
                    State::None | State::Implied if !is_kept => {
                        self.is_set_on_the_way_back(member, index, outcome, targets)
                    }
                    _ => false,
                };
            }
        }
    }

    /// Whether the member's slot with this index would get a value that asks for its parent.
    fn is_set_on_the_way_back(
        &self,
        member: &'plan MemberPlan,
        index: usize,
        outcome: &Outcome<'_>,
        targets: &[Target],
    ) -> bool {
        let mut shown = Vec::new();
        for (slot, value) in member.slots[self.to].iter().zip(&outcome.values) {
            let exists = targets[slot.parent].exists;
            shown.push(Taken {
                value: value.clone().filter(|_| exists),
                state: if exists { State::Written } else { State::None },
            });
        }
        if shown.is_empty() {
            return false;
        }
        let mut way_back = Walker::new(self.to, self.destination, Kept::default());
        let back = way_back.convert_taken(member, shown);
        back.is_ok_and(|back| back.demand == Demand::Set && back.values[index].is_some())
    }

    pub(super) fn keep_flags(
        &mut self,
        plan: &'plan GroupPlan,
        mut sources: Vec<Source>,
        targets: &[Target],
    ) {
        for (index, parent) in plan.parents(self.from).rev() {
            let unknown = std::mem::take(&mut sources[index].entries);
            let has_twin = parent.twin.is_some_and(|twin| targets[twin].is_shown);
            let comes_back = sources[index].comes_back || has_twin;
            let is_outermost = sources[parent.slot.parent].state != State::None;
            let flag = match sources[index].state {
                State::Written if !unknown.is_empty() => Some(Value::Object(unknown)),
                _ if !parent.is_optional() => None,
                State::Written if !comes_back => Some(Value::Object(unknown)),
                State::None | State::Implied if comes_back && is_outermost => Some(Value::Null),
                _ => None,
            };
            sources[parent.slot.parent].comes_back |=
                flag.as_ref().map_or(comes_back, Value::is_object);
            if let Some(flag) = flag {
                self.keep(&parent.keepable, Entry::whole(flag));
            }
        }
    }
}
