//! Follows a part through an object whose fields move.

use super::part::extended;
use super::search::{Cursor, Search};
use crate::grouping::TOP;
use crate::plan::{GroupPlan, MemberKind, MemberPlan};

impl Search<'_> {
    /// The cursor is at the parent with this index, but its new path is still that of the top.
    pub(super) fn follow_in_parent(&mut self, plan: &GroupPlan, parent: usize, cursor: Cursor<'_>) {
        let Some(key) = cursor.remaining.first() else {
            return self.follow_parent(plan, parent, &cursor);
        };
        if let Some((index, inner)) = plan.parent_with(self.from, parent, key) {
            return self.follow_in_parent(plan, index, cursor.enter(inner.slot.keys.key(), None));
        }
        if let Some((member, _)) = plan.member_with(self.from, parent, key) {
            return self.follow_member(plan, member, cursor);
        }
        // It is a key that the plan doesn't know.
        match plan.parent(self.from, parent) {
            Some(own) if own.twin.is_none() => self.add_annotations(&own.keepable),
            own => {
                let twin = own.and_then(|own| own.twin).unwrap_or(TOP);
                self.add_unchanged(self.moved_to(plan, twin, cursor));
            }
        }
    }

    /// The part is the parent itself.
    fn follow_parent(&mut self, plan: &GroupPlan, index: usize, cursor: &Cursor<'_>) {
        let Some(parent) = plan.parent(self.from, index) else {
            return;
        };
        self.add_annotations(&parent.keepable);
        if let Some(twin) = parent.twin {
            self.add_itself(&extended(&cursor.new_path, plan.path_to(!self.from, twin)));
        }
        let keys = cursor.value.as_object().filter(|_| self.is_whole);
        for key in keys.into_iter().flat_map(serde_json::Map::keys) {
            let remaining = std::slice::from_ref(key);
            self.follow_in_parent(
                plan,
                index,
                Cursor {
                    remaining,
                    ..cursor.clone()
                },
            );
        }
    }

    fn follow_member(&mut self, plan: &GroupPlan, member: &MemberPlan, cursor: Cursor<'_>) {
        let slots = &member.slots[!self.from];
        match &member.kind {
            MemberKind::OneSided(lost) => self.add_annotations(&lost.keepable),
            MemberKind::Shared(moved) => {
                let cursor = self.moved_to(plan, slots[0].parent, cursor);
                self.follow_shared(&moved.field, cursor);
            }
            MemberKind::Joint(joint) => {
                for slot in slots {
                    let path = extended(&cursor.new_path, plan.path_to(!self.from, slot.parent));
                    self.add_results(&joint.value, &path, &slot.keys);
                }
            }
        }
    }

    /// Leads the new path from the top to one of the other side's parents.
    fn moved_to<'c>(&self, plan: &GroupPlan, parent: usize, mut cursor: Cursor<'c>) -> Cursor<'c> {
        cursor.new_path = extended(&cursor.new_path, plan.path_to(!self.from, parent));
        cursor
    }
}
