//! What differs between a spoke and its hub, worked out once from their shapes.
//!
//! `model` is the plan itself, whose `parts` are for `walk` and `relocate` to read. The other files
//! make it. The `planner` goes down both shapes side by side, and a file each adds what it does at:
//!
//! - `lists`, `variants`, and `numbers`;
//! - `fields`: `shared` ones, `unknown_keys`, and the `groups` that move, whose keys `objects` knows;
//! - `modules`, and the `bridges` between a list and what is none.
//!
//! `absence` decides what happens when a shared field is left out, from the `meaning` of that in
//! each version.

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
mod shared;
mod unknown_keys;
mod variants;

pub(crate) use self::meaning::Meaning;
pub(crate) use self::model::{
    Blank, EnumPlan, FieldPlan, FirstPlan, GroupPlan, JointPlan, KeySource, KeyedPlan, ListPlan,
    Loss, LossyPlan, MemberKind, MemberPlan, MovedField, NullResult, OneSidedField, OptionPlan,
    ParentPlan, Plan, Range, SharedField, Slot, Unset,
};
pub(crate) use self::planner::{PlanResult, plan_roots};
