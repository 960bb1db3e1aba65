//! The plan: a `tree` that serves both directions, and leaves out whatever is alike. Fields that
//! move make a `group` in it, and a marker that pairs two sorts of value one of the `bridges`.

mod bridges;
mod group;
mod tree;

pub(crate) use self::bridges::{FirstPlan, KeyedPlan, Range};
pub(crate) use self::group::{
    GroupPlan, JointPlan, MemberKind, MemberPlan, MovedField, ParentPlan, Slot,
};
pub(crate) use self::tree::{
    Absence, Blank, EnumPlan, FieldPlan, ItemKeys, KeySource, ListPlan, Loss, LossyPlan,
    NullResult, OneSidedField, OptionPlan, Plan, SharedField, Unset, VariantTarget,
};
