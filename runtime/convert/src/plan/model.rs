//! The plan: a tree that serves both directions, and leaves out whatever is alike.

use crdsmith_schema::with::{Side, With};
use serde_json::Value;

use crate::kept::Keepable;
use crate::pair::Pair;
use crate::wire::{EnumLayout, FieldKeys};

/// How one value converts.
pub(crate) enum Plan {
    /// It stays as it is.
    Same,
    List(Box<ListPlan>),
    /// Each of its values converts so, and its keys stay.
    Map(Box<Plan>),
    /// These fields need something done, and any other key stays.
    Struct(Vec<FieldPlan>),
    Enum(Box<EnumPlan>),
    Lossy(Box<LossyPlan>),
}

pub(crate) struct ListPlan {
    pub(crate) item: Plan,
    /// The wire names that identify an item; empty if none do.
    pub(crate) keys: Pair<Vec<&'static str>>,
    /// Something in an item may be kept.
    pub(crate) has_keepables: bool,
}

pub(crate) enum FieldPlan {
    Shared(SharedField),
    OneSided(OneSidedField),
}

/// A field that both sides have.
pub(crate) struct SharedField {
    pub(crate) keys: Pair<FieldKeys>,
    /// What to convert when the field is absent on a side, if the other would read absence
    /// otherwise. Null stands for `None`.
    pub(crate) when_absent: Pair<Option<Value>>,
    /// A result that a side writes by leaving the field out, if it was absent before.
    pub(crate) left_out: Pair<Option<Value>>,
    pub(crate) value: Plan,
}

/// A field that one side lacks. Its keepable says which side has it.
pub(crate) struct OneSidedField {
    pub(crate) keys: FieldKeys,
    /// Needs no keeping, since it is filled in on the way back.
    pub(crate) default: Option<Value>,
    pub(crate) keepable: Keepable,
}

pub(crate) struct EnumPlan {
    pub(crate) layouts: Pair<EnumLayout>,
    /// One for each of a side's variants.
    pub(crate) targets: Pair<Vec<VariantTarget>>,
    /// How the payload of each of the spoke's variants converts.
    pub(crate) payloads: Vec<Plan>,
}

/// What a variant becomes on the other side.
pub(crate) struct VariantTarget {
    /// The index of the variant there.
    pub(crate) index: usize,
    /// What that variant then holds, if it is only a stand-in.
    pub(crate) stand_in: Option<Value>,
    /// The way back leads to another variant.
    pub(crate) is_lossy: bool,
}

/// A value that the other side may show only in part. It is then kept whole, and restored while it
/// shows the same.
pub(crate) struct LossyPlan {
    pub(crate) loss: Loss,
    /// `None` for a side that loses nothing.
    pub(crate) keepables: Pair<Option<Keepable>>,
}

/// How such a value converts, and so why it may not come back.
pub(crate) enum Loss {
    /// The user's functions convert it.
    With(With),
    /// Some variants have no counterpart of their own.
    Variants(EnumPlan),
    /// It is a list that converts so, but the items of a set may become equal.
    Set(Plan),
    /// It is an `Option` on one side only.
    Option(OptionPlan),
}

pub(crate) struct OptionPlan {
    /// The side with the `Option`.
    pub(crate) side: Side,
    pub(crate) clash: OptionClash,
    /// How what the `Option` holds converts.
    pub(crate) content: Plan,
}

/// Which two values of an `Option` are one on the other side.
pub(crate) enum OptionClash {
    /// `None` shows as this default.
    NoneAsDefault(Value),
    /// The other side's Rust type can't tell `Some` of this zero from `None`.
    ZeroAsNone(Value),
    /// `Some({})` is no keys at all, since the other side flattens it.
    EmptyAsNone,
}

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
            Self::Same => {}
            Self::List(list) => list.item.collect_keepables(found),
            Self::Map(value) => value.collect_keepables(found),
            Self::Struct(fields) => {
                for field in fields {
                    match field {
                        FieldPlan::Shared(shared) => shared.value.collect_keepables(found),
                        FieldPlan::OneSided(one_sided) => found.push(&one_sided.keepable),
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
            Self::With(_) => &[],
            Self::Variants(plan) => &plan.payloads,
            Self::Set(list) => std::slice::from_ref(list),
            Self::Option(option) => std::slice::from_ref(&option.content),
        }
    }
}
