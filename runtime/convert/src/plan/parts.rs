//! Reaching the parts of a plan.

use crdsmith_schema::with::Side;

use super::meaning::Meaning;
use super::model::{
    EnumPlan, FieldPlan, GroupPlan, JointPlan, Loss, MemberKind, MemberPlan, ParentPlan, Plan, Slot,
};
use crate::grouping::TOP;
use crate::kept::Keepable;
use crate::pair::Pair;
use crate::wire::FieldKeys;

impl Plan {
    pub(crate) fn is_same(&self) -> bool {
        matches!(self, Self::Same)
    }

    /// Every part whose value may be kept, outermost first.
    pub(crate) fn keepables(&self) -> Vec<&Keepable> {
        let mut found = Vec::new();
        self.collect_keepables(&mut found);
        found
    }

    fn collect_keepables<'plan>(&'plan self, found: &mut Vec<&'plan Keepable>) {
        match self {
            Self::Same | Self::Constant(_) => {}
            Self::List(list) => list.item.collect_keepables(found),
            Self::Map(value) => value.collect_keepables(found),
            Self::Keyed(keyed) => {
                found.push(&keyed.order);
                keyed.value.collect_keepables(found);
            }
            Self::Struct(fields) => {
                for field in fields {
                    match field {
                        FieldPlan::Shared(shared) => shared.value.collect_keepables(found),
                        FieldPlan::OneSided(one_sided) => found.push(&one_sided.keepable),
                    }
                }
            }
            Self::Group(group) => {
                let parents = group.parents.spoke.iter().chain(&group.parents.hub);
                found.extend(parents.map(|parent| &parent.keepable));
                for member in &group.members {
                    match &member.kind {
                        MemberKind::Shared(moved) => moved.field.value.collect_keepables(found),
                        MemberKind::OneSided(one_sided) => found.push(&one_sided.keepable),
                        MemberKind::Joint(joint) => found.extend(joint.keepables()),
                    }
                }
            }
            Self::Enum(plan) => {
                for payload in &plan.payloads {
                    payload.collect_keepables(found);
                }
            }
            Self::Lossy(lossy) => {
                found.extend(&lossy.keepables.spoke);
                found.extend(&lossy.keepables.hub);
                if let Loss::First(first) = &lossy.loss {
                    found.push(&first.others);
                }
                for inner in lossy.loss.inner_plans() {
                    inner.collect_keepables(found);
                }
            }
        }
    }
}

impl EnumPlan {
    /// How the payload converts, for the variant of `from` with this index.
    pub(crate) fn payload(&self, from: Side, index: usize) -> &Plan {
        let spoke_index = match from {
            Side::Spoke => index,
            Side::Hub => self.targets.hub[index].index,
        };
        &self.payloads[spoke_index]
    }
}

impl Loss {
    fn inner_plans(&self) -> &[Plan] {
        match self {
            Self::With(_) | Self::Number(_) => &[],
            Self::First(first) => std::slice::from_ref(&first.item),
            Self::Variants(plan) => &plan.payloads,
            Self::Set(list) => std::slice::from_ref(list),
            Self::Option(option) => std::slice::from_ref(&option.content),
        }
    }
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
    /// For a key that no Rust field stands for.
    pub(super) fn optional(parent: usize, key: &'static str) -> Self {
        Self {
            parent,
            keys: FieldKeys::One(key),
            is_required: false,
        }
    }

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
    fn keepables(&self) -> impl Iterator<Item = &Keepable> {
        let Pair { spoke, hub } = &self.value.keepables;
        spoke.iter().chain(hub).chain(&self.fields)
    }
}
