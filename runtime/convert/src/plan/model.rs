//! The plan: a tree that serves both directions, and leaves out whatever is alike.
//!
//! These types hold one another, so they share a file. The ways through them are in `parts`.

use crdsmith_schema::shape::Shape;
use crdsmith_schema::with::Side;
use serde_json::{Map, Value};

use super::meaning::Meaning;
use crate::canonical::same;
use crate::kept::{Keepable, KeyPath};
use crate::module::Module;
use crate::pair::Pair;
use crate::wire::{EnumLayout, FieldKeys, ObjectKeys, Stray};

/// How one value converts.
pub(crate) enum Plan {
    /// It stays as it is.
    Same,
    /// It is this text in each version, as the `apiVersion` of a root inside another is.
    Constant(Pair<String>),
    List(Box<ListPlan>),
    /// Each of its values converts so, and its keys stay.
    Map(Box<Plan>),
    /// It is a map on one side, and a list on the other.
    Keyed(Box<KeyedPlan>),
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

/// The numbers that one side can show.
#[derive(Clone, Copy)]
pub(crate) enum Range {
    Integers { min: i128, max: i128 },
    Floats { min: f64, max: f64, is_double: bool },
}

pub(crate) struct FirstPlan {
    /// The side that has the list.
    pub(crate) list: Side,
    /// How the first item and the one value convert.
    pub(crate) item: Plan,
    /// What each side shows when the other has no item. Null stands for no value.
    pub(crate) for_none: Pair<Value>,
    /// The one value that Rust leaves out as if there were none.
    pub(crate) zero: Option<Value>,
    /// The one value is flattened, and so vanishes if it has no keys.
    pub(crate) is_flattened: bool,
    /// The items after the first.
    pub(crate) others: Keepable,
}

pub(crate) struct KeyedPlan {
    /// The side that has the list.
    pub(crate) list: Side,
    /// The item's key that holds the map's.
    pub(crate) key: &'static str,
    /// The item's key that holds the map's value, unless that is the rest of the item.
    pub(crate) value_key: Option<&'static str>,
    /// What an item that lacks `value_key` means by that.
    pub(crate) implied: Option<Value>,
    /// How the map's values convert.
    pub(crate) value: Plan,
    /// The keys in the list's order, unless that is sorted, and any items that repeat one.
    pub(crate) order: Keepable,
}

/// An object whose fields move. `grouping` says what its parents and members are.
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
