//! Two fields of different sorts that a marker pairs: `first_of` and `keyed_by`.

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::eq;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, Item, Marker, Shape};
use crdsmith_schema::with::Side;

use super::items::ItemPair;
use super::lookup::{as_struct, field_named};
use super::relation::{Relation, relation};
use crate::pair::Pair;

/// How the values of two fields go together, once the verdicts have passed.
pub(crate) enum Bridge {
    /// By their types.
    None,
    /// By the module of this marker.
    With(&'static Marker),
    First(FirstOf),
    Keyed(KeyedBy),
}

impl Bridge {
    pub(crate) fn of(items: ItemPair, fields: Pair<&'static Field>) -> Self {
        let marker = |key| items.marker(fields.spoke.markers, key);
        let first = marker(Key::FirstOf).and_then(|_| FirstOf::of(fields));
        let keyed = marker(Key::KeyedBy).and_then(|key| KeyedBy::of(fields, key.value.text()).ok());
        marker(Key::With)
            .map(Self::With)
            .or(first.map(Self::First))
            .or(keyed.map(Self::Keyed))
            .unwrap_or(Self::None)
    }
}

/// One value, and a list of such.
#[derive(Clone, Copy)]
pub(crate) struct FirstOf {
    /// The side that has the list.
    pub(crate) list: Side,
    /// The types of the value and of an item.
    pub(crate) values: Pair<&'static Shape>,
}

impl FirstOf {
    /// `None` unless just one of them is a list.
    pub(crate) const fn of(fields: Pair<&'static Field>) -> Option<Self> {
        let Some((list, item)) = only_list(fields) else {
            return None;
        };
        let one = fields.get(list.other()).content();
        let values = Pair::seen_from(list, item, one);
        Some(Self { list, values })
    }
}

/// A map, and a list whose items hold their keys.
#[derive(Clone, Copy)]
pub(crate) struct KeyedBy {
    /// The side that has the list.
    pub(crate) list: Side,
    pub(crate) item: &'static Item,
    /// The item's field that is the map's key.
    pub(crate) key: &'static Field,
    /// The item's other field, if that alone is the map's value.
    pub(crate) value: Option<&'static Field>,
    pub(crate) keys: Pair<&'static Shape>,
    pub(crate) values: Pair<&'static Shape>,
}

/// Why two fields are no [`KeyedBy`].
pub(crate) enum Unkeyed {
    /// They are not a map and a list of structs.
    Sorts,
    /// This item has no field of the key's name.
    NoKey(&'static Item),
}

impl KeyedBy {
    pub(crate) const fn of(fields: Pair<&'static Field>, key_name: &str) -> Result<Self, Unkeyed> {
        let Some((list, item_shape)) = only_list(fields) else {
            return Err(Unkeyed::Sorts);
        };
        let map = View::of_field(fields.get(list.other())).shape;
        let (Some(item), Shape::Map { key, value }) = (as_struct(item_shape), map) else {
            return Err(Unkeyed::Sorts);
        };
        let Some(key_field) = field_named(item.fields(0), key_name) else {
            return Err(Unkeyed::NoKey(item));
        };
        let mut keyed = Self {
            list,
            item,
            key: key_field,
            value: None,
            keys: Pair::seen_from(list, key_field.content(), key.get()),
            values: Pair::seen_from(list, item_shape, value.get()),
        };
        let are_counterparts = matches!(
            relation(keyed.values.spoke, keyed.values.hub),
            Relation::Items(_)
        );
        if !are_counterparts && let [first, second] = item.fields(0) {
            let other = if eq(first.rust, key_name) {
                second
            } else {
                first
            };
            keyed.value = Some(other);
            keyed.values = Pair::seen_from(list, other.shape.get(), value.get());
        }
        Ok(keyed)
    }
}

/// The side that is a `Vec` while the other is no list, and the type of its items.
const fn only_list(fields: Pair<&'static Field>) -> Option<(Side, &'static Shape)> {
    let spoke = View::of_field(fields.spoke).shape;
    let hub = View::of_field(fields.hub).shape;
    let (side, list) = match (spoke, hub) {
        (Shape::List { .. }, Shape::List { .. }) => return None,
        (Shape::List { .. }, _) => (Side::Spoke, spoke),
        _ => (Side::Hub, hub),
    };
    match list {
        Shape::List {
            item,
            unique: false,
            len: None,
        } => Some((side, item.get())),
        _ => None,
    }
}
