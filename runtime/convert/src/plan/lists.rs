//! Plans a list: what identifies its items, and whether a set may lose some.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Marker, Shape, find};
use crdsmith_schema::trace::Fault;
use crdsmith_schema::with::Side;

use super::model::{FieldPlan, GroupPlan, ItemKeys, KeySource, ListPlan, Loss, MemberKind, Plan};
use super::planner::{MarkersInForce, PlanResult, Planner};
use crate::grouping::TOP;
use crate::kept::{Keepable, KeyPath, Reason, Step};
use crate::pair::Pair;

impl Planner {
    /// `item` is the plan of its items.
    pub(super) fn plan_list(
        &self,
        item_shapes: Pair<&'static Shape>,
        item: Plan,
        markers: &MarkersInForce,
    ) -> PlanResult {
        if item.is_same() {
            return Ok(Plan::Same);
        }
        let keepables = item.keepables();
        let keys = Pair::from_fn(|side| item_keys(&item, markers, side));
        if let Some(key) = keepables
            .iter()
            .find(|kept| self.is_narrowed_key(kept, &keys))
        {
            let message = format!(
                "`widen` may give two items the same `{}`, which is their key",
                key.path.label()
            );
            let help = "give the key the same range in both versions";
            return Err(Box::new(Fault::new(
                Problem::MismatchedTypes,
                key.origin,
                message,
                help,
            )));
        }
        // Two items that differ only in what is kept become equal, and a set then holds one.
        let reasons = Pair::from_fn(|from| {
            let may_merge = is_set(self.shapes[!from], &markers[!from])
                && keepables.iter().any(|kept| kept.side == from);
            may_merge.then_some(Reason::Parts)
        });
        let list = Plan::List(Box::new(ListPlan {
            keys,
            has_keepables: !keepables.is_empty(),
            item,
            item_shapes,
        }));
        if reasons.spoke.is_some() || reasons.hub.is_some() {
            return Ok(self.lossy(Loss::Set(list), reasons));
        }
        Ok(list)
    }

    /// Whether it is a number that may not fit, and that the other side's items are known by.
    fn is_narrowed_key(&self, kept: &Keepable, keys: &Pair<ItemKeys>) -> bool {
        let side = kept.side;
        let widens = kept
            .origin
            .field
            .is_some_and(|field| find(field.markers, Key::Widen).is_some());
        let in_item = kept.path.steps[self.paths[side].steps.len()..].iter();
        let path: KeyPath<'_> = in_item.filter_map(Step::key).collect();
        widens
            && kept.reason == Reason::Marker
            && keys[!side].source == KeySource::Declared
            && keys[side].paths.contains(&path)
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
fn item_keys(item: &Plan, markers: &MarkersInForce, side: Side) -> ItemKeys {
    let mut keys = ItemKeys::default();
    for key in texts_of(&markers[side], Key::ListMapKey) {
        keys.paths.push(vec![key]);
    }
    if !keys.paths.is_empty() {
        keys.source = KeySource::Declared;
        return keys;
    }
    for key in texts_of(&markers[!side], Key::ListMapKey) {
        let Some(borrowed) = borrow(item, !side, key) else {
            return ItemKeys::default();
        };
        keys.paths.push(borrowed.path);
        keys.source = keys.source.max(borrowed.source);
    }
    keys
}

/// Where one side's key is on the other side.
struct Borrowed {
    path: KeyPath<'static>,
    source: KeySource,
}

/// `key` is one of `side`'s, in an object that converts by `plan`.
fn borrow(plan: &Plan, side: Side, key: &'static str) -> Option<Borrowed> {
    let fields = match plan {
        Plan::Same => &[][..],
        Plan::Struct(fields) => fields,
        Plan::Group(group) => return borrow_in_group(group, TOP, side, key),
        Plan::Lossy(lossy) if let Loss::Option(option) = &lossy.loss => {
            return borrow(&option.content, side, key);
        }
        _ => return None,
    };
    // The plan leaves out a field that is alike.
    let mut other_key = key;
    for field in fields {
        match field {
            FieldPlan::Shared(shared) if shared.keys[side].key() == Some(key) => {
                other_key = shared.keys[!side].key()?;
            }
            FieldPlan::Shared(shared) if shared.keys[side].contains(key) => {
                let mut path = Vec::from_iter(shared.keys[!side].key());
                path.extend(borrow(&shared.value, side, key)?.path);
                return Some(Borrowed {
                    path,
                    source: KeySource::ThroughFlatten,
                });
            }
            FieldPlan::OneSided(one_sided)
                if one_sided.keepable.side == side && one_sided.keys.contains(key) =>
            {
                return None;
            }
            _ => {}
        }
    }
    Some(Borrowed {
        path: vec![other_key],
        source: KeySource::Borrowed,
    })
}

/// As [`borrow`], for a key of one of a group's parents.
fn borrow_in_group(
    group: &GroupPlan,
    parent: usize,
    side: Side,
    key: &'static str,
) -> Option<Borrowed> {
    if let Some((flattened, _)) = group.parent_with(side, parent, key) {
        return borrow_in_group(group, flattened, side, key);
    }
    let path = match group.member_with(side, parent, key) {
        None => vec![key],
        Some((member, slot)) => {
            let (MemberKind::Shared(_), [other]) = (&member.kind, &member.slots[!side][..]) else {
                return None;
            };
            let mut path = group.path_to(!side, other.parent);
            path.push(slot.keys.key().and(other.keys.key())?);
            path
        }
    };
    let source = KeySource::Borrowed;
    Some(Borrowed { path, source })
}
