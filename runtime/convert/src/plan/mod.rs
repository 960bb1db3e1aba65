//! What differs between a spoke and its hub, worked out once from their shapes.
//!
//! `model` is the plan itself, which `walk` and `relocate` read. The other files make it. The
//! `planner` goes down both shapes side by side, and a file each adds what it does at `lists`, at
//! `fields` and at `variants`. `absence` decides what happens when a shared field is left out,
//! from the `meaning` of that in each version.

mod absence;
mod fields;
mod lists;
mod meaning;
mod model;
mod planner;
mod variants;

pub(crate) use self::meaning::Meaning;
pub(crate) use self::model::{
    Blank, EnumPlan, FieldPlan, KeySource, ListPlan, Loss, LossyPlan, NullResult, OneSidedField,
    OptionPlan, Plan, SharedField, Unset,
};
pub(crate) use self::planner::{PlanResult, plan_roots};
