//! What differs between a spoke and its hub, worked out once from their shapes.
//!
//! `model` is the plan itself, whose `parts` `walk` and `relocate` read. The other files make it. The
//! `planner` goes down both shapes side by side, and a file each adds what it does at `lists`, at
//! `fields`, at `groups` of fields that move, at `variants`, at `numbers`, at the `bridges` between
//! a list and what is none, and at `modules`. `absence` decides what happens when a shared field is
//! left out, from the `meaning` of that in each version. `objects` knows the keys of a group.

mod absence;
mod bridges;
mod fields;
mod groups;
mod lists;
mod meaning;
mod model;
mod modules;
mod numbers;
mod objects;
mod parts;
mod planner;
mod variants;

pub(crate) use self::meaning::Meaning;
pub(crate) use self::model::{
    Blank, EnumPlan, FieldPlan, FirstPlan, GroupPlan, JointPlan, KeySource, KeyedPlan, ListPlan,
    Loss, LossyPlan, MemberKind, MemberPlan, MovedField, NullResult, OneSidedField, OptionPlan,
    ParentPlan, Plan, Range, SharedField, Slot, Unset,
};
pub(crate) use self::planner::{PlanResult, plan_roots};
