//! Plans an unknown key that one side preserves, and that the other has a field for. It counts as a
//! field of the first side alone.

use crdsmith_schema::with::{SIDES, Side};

use super::model::{MemberKind, MemberPlan, OneSidedField, Slot};
use super::objects::Objects;
use super::planner::Planner;
use crate::kept::{Reason, Step};
use crate::pair::Pair;
use crate::wire::FieldKeys;

impl Planner {
    /// An unknown key that is preserved must not become a field of the other side's, unchecked.
    pub(super) fn plan_unknown_keys(&self, objects: &Objects<'_>) -> Vec<MemberPlan> {
        let mut members = Vec::new();
        for side in SIDES {
            for parent in 0..objects.group.parents[side].len() {
                for key in objects.clashing_keys(side, parent) {
                    // A plan is made once, and lives as long as the program.
                    members.push(self.plan_unknown_key(objects, side, parent, key.leak()));
                }
            }
        }
        members
    }

    fn plan_unknown_key(
        &self,
        objects: &Objects<'_>,
        side: Side,
        parent: usize,
        key: &'static str,
    ) -> MemberPlan {
        let mut inner = self.clone();
        if let Some(place) = objects.group.parents[side][parent].place {
            inner.enter(objects, side, place);
        }
        match objects.catch_all(side, parent) {
            Some(place) => inner.arrive_at(side, place.item, place.field),
            // No schema speaks of it.
            None => inner.paths[side].innermost = None,
        }
        inner.paths[side].steps.push(Step::Key(key));
        let mut slots: Pair<Vec<Slot>> = Pair::default();
        slots[side].push(Slot::optional(parent, key));
        let kind = MemberKind::OneSided(OneSidedField {
            keys: FieldKeys::One(key),
            default: None,
            keepable: inner.keepable(side, Reason::Mistaken),
        });
        MemberPlan { slots, kind }
    }
}
