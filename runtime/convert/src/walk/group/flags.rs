//! Keeps whether a parent is there, where its fields would not tell the way back.

use serde_json::Value;

use super::members::{Demand, Outcome, Taken};
use super::sources::{Source, State};
use super::targets::Target;
use crate::kept::{Entry, Kept};
use crate::plan::{GroupPlan, MemberKind, MemberPlan, ParentPlan, SharedField};
use crate::walk::walker::Walker;
use crate::wire::same_meaning;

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
            let is_firm = is_shown && !self.may_be_dropped(member, outcome);
            let is_kept = !outcome.lost.is_empty();
            for (index, slot) in member.slots[self.from].iter().enumerate() {
                let source = &mut sources[slot.parent];
                source.holds_kept |= is_kept && outcome.values.is_empty();
                source.comes_back |= match source.state {
                    _ if outcome.had_values[index] => is_firm || is_kept,
                    State::None | State::Implied if !is_kept => {
                        self.is_set_on_the_way_back(member, index, outcome, targets)
                    }
                    _ => false,
                };
            }
        }
    }

    /// Whether the result is a value that both sides imply, which a typed client doesn't write back.
    fn may_be_dropped(&self, member: &MemberPlan, outcome: &Outcome<'_>) -> bool {
        let (MemberKind::Shared(moved), [Some(value)]) = (&member.kind, &outcome.values[..]) else {
            return false;
        };
        let SharedField {
            absence, shapes, ..
        } = &moved.field;
        let is_implied = |implied| same_meaning(shapes[self.to], implied, value);
        absence[self.from].left_out.is_some()
            && absence[self.to].left_out.as_ref().is_some_and(is_implied)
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
            let (outer, inner) = sources.split_at_mut(index);
            let holder = &mut outer[parent.slot.parent];
            let source = &mut inner[0];
            let is_twin_shown = parent.twin.map(|twin| targets[twin].is_shown);
            source.comes_back |= is_twin_shown == Some(true);

            let flag = flag_of(parent, source, holder, is_twin_shown);
            let says_it_is_there = flag.as_ref().is_some_and(Value::is_object);
            holder.comes_back |= says_it_is_there || (flag.is_none() && source.comes_back);
            holder.holds_kept |= says_it_is_there || source.holds_kept;
            if let Some(flag) = flag {
                self.keep(&parent.keepable, Entry::whole(flag));
            }
        }
    }
}

/// `is_twin_shown` is `None` for a parent that has no twin.
fn flag_of(
    parent: &ParentPlan,
    source: &mut Source,
    holder: &Source,
    is_twin_shown: Option<bool>,
) -> Option<Value> {
    let is_needed = match source.state {
        State::Written => {
            // With its twin absent, it would be taken for removed, and what it kept for stale.
            let looks_removed = source.holds_kept && is_twin_shown == Some(false);
            let would_go = parent.is_optional() && !source.comes_back;
            looks_removed || would_go || !source.entries.is_empty()
        }
        State::None | State::Implied => {
            parent.is_optional() && source.comes_back && holder.state != State::None
        }
        State::Incomplete => false,
    };
    is_needed.then(|| match source.state {
        State::Written => Value::Object(std::mem::take(&mut source.entries)),
        _ => Value::Null,
    })
}
