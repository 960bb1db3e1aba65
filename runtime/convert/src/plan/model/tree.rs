//! The nodes of a plan, and its fields, variants and lossy values.

use crdsmith_schema::shape::Shape;
use crdsmith_schema::with::Side;
use serde_json::{Map, Value};

use super::bridges::{FirstPlan, KeyedPlan, Range};
use super::group::{GroupPlan, MemberKind};
use crate::canonical::same;
use crate::kept::{Keepable, KeyPath};
use crate::module::Module;
use crate::pair::Pair;
use crate::wire::{EnumLayout, FieldKeys, Stray};

/// How one value converts.
pub(crate) enum Plan {
    /// It stays as it is.
    Same,
    /// It is this text in each version, as the `apiVersion` of a root inside another is.
    Constant(Pair<String>),
    List(Box<ListPlan>),
    /// Each of its values converts so, and its keys stay.
    Map(Box<Plan>),
    /// These fields need something done, and any other key stays.
    Struct(Vec<FieldPlan>),
    /// The same, where some move between this object and those inside it, or convert together.
    Group(Box<GroupPlan>),
    Enum(Box<EnumPlan>),
    Lossy(Box<LossyPlan>),
}

pub(crate) struct ListPlan {
    pub(crate) item: Plan,
    pub(crate) item_shapes: Pair<&'static Shape>,
    pub(crate) keys: Pair<ItemKeys>,
    /// Something in an item may be kept.
    pub(crate) has_keepables: bool,
}

/// What identifies the items of one side's list.
#[derive(Default)]
pub(crate) struct ItemKeys {
    /// It is empty if they are known by their content.
    pub(crate) paths: Vec<KeyPath<'static>>,
    pub(crate) source: KeySource,
}

/// Where a list has its keys from. Of several keys, the greatest tells.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum KeySource {
    /// Its own markers. Such keys are always written.
    Declared,
    /// The other side's, if that has any.
    #[default]
    Borrowed,
    /// The other side's, through a flattened field. The first release did not follow these, and so
    /// its annotations know the items by their content.
    ThroughFlatten,
}

pub(crate) enum FieldPlan {
    Shared(SharedField),
    OneSided(OneSidedField),
}

/// A field that both sides have.
pub(crate) struct SharedField {
    pub(crate) keys: Pair<FieldKeys>,
    pub(crate) absence: Pair<Absence>,
    pub(crate) shapes: Pair<&'static Shape>,
    pub(crate) value: Plan,
}

/// How one side reads and writes an absent field.
#[derive(Default)]
pub(crate) struct Absence {
    /// What to convert when it is absent here, if the other side may read absence otherwise. Null
    /// stands for no value.
    pub(crate) stands_for: Option<Value>,
    /// The same for a default. Only an object that comes from a Rust type is complete without it.
    pub(crate) omitted_default: Option<Value>,
    /// A result that is not written here, if the other side had nothing either.
    pub(crate) left_out: Option<Value>,
    pub(crate) null_result: NullResult,
    /// A null here is converted as absence is.
    pub(crate) null_is_absent: bool,
    /// The defaults that the server adds even to the `None` of a flattened `Option`. With no other
    /// key beside them, the field is absent.
    pub(crate) stray_defaults: Map<String, Value>,
}

/// What one side does when a field converts to null.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum NullResult {
    /// It stands for no value, and is written only if the client wrote it.
    #[default]
    AsItCame,
    /// It is this side's `None`.
    Written,
    /// This side would not decode it.
    LeftOut,
}

impl Absence {
    pub(crate) fn stays_absent(&self) -> bool {
        self.stands_for.is_none() && self.omitted_default.is_none()
    }

    /// Whether the field is absent, although the object has this for it.
    pub(crate) fn takes(&self, value: &Value) -> bool {
        let is_stray = |(key, value)| {
            self.stray_defaults
                .get(key)
                .is_some_and(|stray| same(stray, value))
        };
        match value {
            Value::Null => self.null_is_absent,
            Value::Object(entries) => !entries.is_empty() && entries.iter().all(is_stray),
            _ => false,
        }
    }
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
    /// A side is untagged, and may take one of its variants for another.
    pub(crate) has_lookalikes: Pair<bool>,
}

/// What a variant becomes on the other side.
pub(crate) struct VariantTarget {
    /// The index of the variant there.
    pub(crate) index: usize,
    /// What that variant then holds, if it is only a stand-in.
    pub(crate) stand_in: Option<Value>,
    /// The way back leads to another variant.
    pub(crate) is_lossy: bool,
    /// What the server adds to the variant here, and would not add to that.
    pub(crate) strays: Vec<Stray>,
}

/// A value that the other side may show only in part. It is then kept whole, and restored while it
/// shows the same.
pub(crate) struct LossyPlan {
    pub(crate) loss: Loss,
    pub(crate) shapes: Pair<&'static Shape>,
    /// `None` for a side that loses nothing.
    pub(crate) keepables: Pair<Option<Keepable>>,
}

/// How such a value converts, and so why it may not come back.
pub(crate) enum Loss {
    /// The user's functions convert it.
    With(Module),
    /// It is a number, which shows as the nearest in each side's range.
    Number(Pair<Range>),
    /// It is one value on one side, and a list on the other.
    First(FirstPlan),
    /// It is a map on one side, and a list on the other.
    Keyed(KeyedPlan),
    /// Some variants have no counterpart of their own.
    Variants(EnumPlan),
    /// It is a list that converts so, but the items of a set may become equal.
    Set(Plan),
    /// It is an `Option` that the other side has not, or flattens.
    Option(OptionPlan),
}

pub(crate) struct OptionPlan {
    pub(crate) blanks: Pair<Blank>,
    /// The types of what the `Option` holds.
    pub(crate) shapes: Pair<&'static Shape>,
    /// How that converts.
    pub(crate) content: Plan,
}

/// What one side has in the place of `None`.
pub(crate) struct Blank {
    pub(crate) unset: Unset,
    pub(crate) is_flattened: bool,
    /// Beside its default it has a `None`, which is a null.
    pub(crate) writes_null: bool,
}

/// What a field is when it has no key.
pub(crate) enum Unset {
    None,
    /// This false, 0 or empty value, which converts to `None`.
    Zero(Value),
    /// Any other value that Rust fills in, which converts to `Some`.
    Implied(Value),
    /// This default, which converts to `Some` too.
    Default(Value),
}

impl Blank {
    /// The value that the other side's `None` shows as, and that it can't be told from.
    pub(crate) fn value(&self) -> Option<&Value> {
        match &self.unset {
            Unset::Implied(value) | Unset::Default(value) => Some(value),
            Unset::None | Unset::Zero(_) => None,
        }
    }

    /// Whether some value is written here just as `None` is.
    pub(crate) fn can_hide_a_value(&self) -> bool {
        match self.unset {
            Unset::None => self.is_flattened,
            Unset::Zero(_) => true,
            Unset::Implied(_) | Unset::Default(_) => false,
        }
    }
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
            Self::Same | Self::Constant(_) => {}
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
                match &lossy.loss {
                    Loss::First(first) => found.push(&first.others),
                    Loss::Keyed(keyed) => found.push(&keyed.order),
                    _ => {}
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
            Self::Keyed(keyed) => std::slice::from_ref(&keyed.value),
            Self::Variants(plan) => &plan.payloads,
            Self::Set(list) => std::slice::from_ref(list),
            Self::Option(option) => std::slice::from_ref(&option.content),
        }
    }
}
