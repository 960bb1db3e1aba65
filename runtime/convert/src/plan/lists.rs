//! Plans a list: what identifies its items, and whether a set may lose some.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Marker, Shape};
use crdsmith_schema::with::Side;

use super::model::{FieldPlan, ListPlan, Loss, Plan};
use super::planner::{MarkersInForce, Planner};
use crate::pair::Pair;

impl Planner {
    /// `item` is the plan of its items. `shape` is either side's, since they are of one sort.
    pub(super) fn plan_list(&self, shape: &Shape, item: Plan, markers: &MarkersInForce) -> Plan {
        if item.is_same() {
            return Plan::Same;
        }
        let keepables = item.keepables();
        // Two items that differ only in what is kept become equal, and a set then holds one.
        let may_merge = Pair::from_fn(|from| {
            is_set(shape, &markers[!from]) && keepables.iter().any(|kept| kept.side == from)
        });
        let list = Plan::List(Box::new(ListPlan {
            keys: Pair::from_fn(|side| item_keys(&item, markers, side)),
            has_keepables: !keepables.is_empty(),
            item,
        }));
        if may_merge.spoke || may_merge.hub {
            return self.lossy(Loss::Set(list), may_merge, None);
        }
        list
    }
}

fn is_set(shape: &Shape, markers: &[&Marker]) -> bool {
    matches!(shape, Shape::List { unique: true, .. })
        || texts_of(markers, Key::ListType).contains(&"set")
}

fn texts_of(markers: &[&Marker], key: Key) -> Vec<&'static str> {
    let matching = markers.iter().filter(|marker| marker.key == key);
    matching.map(|marker| marker.value.text()).collect()
}

/// A side's `list_map_key`s. A side with none borrows the other's, if it has all those fields.
fn item_keys(item: &Plan, markers: &MarkersInForce, side: Side) -> Vec<&'static str> {
    let declared = texts_of(&markers[side], Key::ListMapKey);
    if !declared.is_empty() {
        return declared;
    }
    let borrowed: Option<Vec<_>> = texts_of(&markers[!side], Key::ListMapKey)
        .into_iter()
        .map(|key| key_on_other_side(item, !side, key))
        .collect();
    borrowed.unwrap_or_default()
}

/// The other side's name for a key of `side`'s items, if it has one.
fn key_on_other_side(item: &Plan, side: Side, key: &'static str) -> Option<&'static str> {
    let Plan::Struct(fields) = item else {
        return None;
    };
    for field in fields {
        match field {
            FieldPlan::Shared(shared) if shared.keys[side].contains(key) => {
                // A key inside a flattened field is not followed.
                return shared.keys[side].key().and(shared.keys[!side].key());
            }
            FieldPlan::OneSided(one_sided)
                if one_sided.keepable.side == side && one_sided.keys.contains(key) =>
            {
                return None;
            }
            _ => {}
        }
    }
    // The plan leaves out a field that is alike.
    Some(key)
}
