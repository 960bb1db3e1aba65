//! The plan of an object whose fields move. `grouping` says what its parents and members are.

use crdsmith_schema::shape::Shape;
use crdsmith_schema::with::Side;
use serde_json::Value;

use super::tree::{Absence, LossyPlan, OneSidedField, SharedField};
use crate::grouping::TOP;
use crate::kept::Keepable;
use crate::pair::Pair;
use crate::plan::Meaning;
use crate::wire::{FieldKeys, ObjectKeys};

pub(crate) struct GroupPlan {
    /// Those below the top, so the first has the index 1.
    pub(crate) parents: Pair<Vec<ParentPlan>>,
    /// A field of the top that needs nothing done is left out.
    pub(crate) members: Vec<MemberPlan>,
}

/// Where a field is on one side.
pub(crate) struct Slot {
    /// The index of the parent that has it.
    pub(crate) parent: usize,
    pub(crate) keys: FieldKeys,
    /// That parent is incomplete without it.
    pub(crate) is_required: bool,
}

pub(crate) struct ParentPlan {
    pub(crate) slot: Slot,
    /// The index of its counterpart on the other side.
    pub(crate) twin: Option<usize>,
    pub(crate) shape: &'static Shape,
    /// Those of its fields.
    pub(crate) keys: ObjectKeys,
    pub(crate) meaning: Meaning,
    pub(crate) absence: Absence,
    /// Its *flag*: null if it is absent though the way back would make it, or else an object with
    /// its unknown keys if it is there though the way back would not.
    pub(crate) keepable: Keepable,
}

pub(crate) struct MemberPlan {
    pub(crate) slots: Pair<Vec<Slot>>,
    pub(crate) kind: MemberKind,
}

pub(crate) enum MemberKind {
    Shared(MovedField),
    OneSided(OneSidedField),
    Joint(JointPlan),
}

/// A field that both sides have, in a group.
pub(crate) struct MovedField {
    pub(crate) field: SharedField,
    /// Whether it has a `None` of its own, which then serves for that of a parent too.
    pub(crate) has_none: Pair<bool>,
    /// What a side shows when the other has no such `None`, and a parent that is `None`.
    pub(crate) blanks: Pair<Option<Value>>,
    pub(crate) has_with: bool,
}

/// Fields that one `with` converts together. To it each side is an object, with a key for each slot.
pub(crate) struct JointPlan {
    pub(crate) names: Pair<Vec<String>>,
    pub(crate) value: LossyPlan,
    /// Each field by itself, for the lints. Nothing is kept under these.
    pub(crate) fields: Vec<Keepable>,
}

impl GroupPlan {
    /// A side's parents below the top, each with its index.
    pub(crate) fn parents(
        &self,
        side: Side,
    ) -> impl DoubleEndedIterator<Item = (usize, &ParentPlan)> {
        let parents = self.parents[side].iter().enumerate();
        parents.map(|(position, parent)| (position + 1, parent))
    }

    /// `None` for the top.
    pub(crate) fn parent(&self, side: Side, index: usize) -> Option<&ParentPlan> {
        (index != TOP).then(|| &self.parents[side][index - 1])
    }

    /// The keys that lead from the top to a parent. One that is flattened adds none.
    pub(crate) fn path_to(&self, side: Side, index: usize) -> Vec<&'static str> {
        let Some(parent) = self.parent(side, index) else {
            return Vec::new();
        };
        let mut path = self.path_to(side, parent.slot.parent);
        path.extend(parent.slot.keys.key());
        path
    }

    /// The parent inside `holder` that has this key.
    pub(crate) fn parent_with(
        &self,
        side: Side,
        holder: usize,
        key: &str,
    ) -> Option<(usize, &ParentPlan)> {
        self.parents(side)
            .find(|(_, parent)| parent.slot.has(holder, key))
    }

    /// The member that has this key of `parent`, and its slot there.
    pub(crate) fn member_with(
        &self,
        side: Side,
        parent: usize,
        key: &str,
    ) -> Option<(&MemberPlan, &Slot)> {
        self.members.iter().find_map(|member| {
            let slot = member.slots[side]
                .iter()
                .find(|slot| slot.has(parent, key))?;
            Some((member, slot))
        })
    }
}

impl Slot {
    fn has(&self, parent: usize, key: &str) -> bool {
        self.parent == parent && self.keys.contains(key)
    }
}

impl ParentPlan {
    /// Whether an object may be with it or without.
    pub(crate) fn is_optional(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::None | Meaning::Implied(_) | Meaning::Unknown
        )
    }
}

impl JointPlan {
    pub(super) fn keepables(&self) -> impl Iterator<Item = &Keepable> {
        let Pair { spoke, hub } = &self.value.keepables;
        spoke.iter().chain(hub).chain(&self.fields)
    }
}
