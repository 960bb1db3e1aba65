//! The plans of `widen`, `first_of` and `keyed_by`.

use crdsmith_schema::with::Side;
use serde_json::Value;

use super::tree::Plan;
use crate::kept::Keepable;
use crate::pair::Pair;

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
    /// The keys in the list's order, unless that is sorted.
    pub(crate) order: Keepable,
}
