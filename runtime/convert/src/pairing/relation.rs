//! How a spoke's type relates to the hub's, one level at a time.

use crdsmith_rules::text::eq;
use crdsmith_schema::shape::{Body, Item, Shape};

use super::items::ItemPair;
use super::lookup::{hub_of, last_name};
use crate::pair::Pair;

/// What the outermost level of two types says. The caller goes on into whatever this holds.
pub(crate) enum Relation {
    /// The same on the wire, or beyond what `const` code can see because of another error.
    Same,
    /// Foreign types of one name. Only their schemas can tell.
    Foreign,
    /// Numbers of two types.
    Numbers,
    /// `Option`s, or a newtype on one side. They convert as these contents do.
    Wrapped(Pair<&'static Shape>),
    /// Lists of one sort, with these items.
    Lists(Pair<&'static Shape>),
    Maps {
        keys: Pair<&'static Shape>,
        values: Pair<&'static Shape>,
    },
    /// A type under `#[custom_resource]`, and its counterpart.
    Items(ItemPair),
    /// The spoke's type names no hub, or another.
    Unrelated(Pair<&'static Item>),
    Different,
}

/// This runs in `const` code for each field, so it is one function and makes few calls.
pub(crate) const fn relation(spoke: &'static Shape, hub: &'static Shape) -> Relation {
    if spoke.is_unseen() || hub.is_unseen() {
        return Relation::Same;
    }
    match (spoke, hub) {
        (Shape::Item(spoke), Shape::Item(hub)) => {
            let is_declared = !spoke.is(hub);
            if is_declared {
                match hub_of(spoke) {
                    Some(named) if named.is_unseen() => return Relation::Same,
                    Some(Shape::Item(named)) if named.is(hub) => {}
                    _ => return Relation::Unrelated(Pair { spoke, hub }),
                }
            }
            Relation::Items(ItemPair {
                spoke,
                hub,
                is_declared,
            })
        }
        (Shape::Item(item), _) if let Body::Newtype(content) = item.body => {
            let spoke = content.shape.get();
            Relation::Wrapped(Pair { spoke, hub })
        }
        (_, Shape::Item(item)) if let Body::Newtype(content) = item.body => {
            let hub = content.shape.get();
            Relation::Wrapped(Pair { spoke, hub })
        }
        (Shape::Option(spoke), Shape::Option(hub)) => Relation::Wrapped(Pair {
            spoke: spoke.get(),
            hub: hub.get(),
        }),
        (
            Shape::List { item, unique, len },
            Shape::List {
                item: hub_item,
                unique: hub_unique,
                len: hub_len,
            },
        ) => {
            let has_same_len = match (len, hub_len) {
                (Some(len), Some(hub_len)) => *len == *hub_len,
                (None, None) => true,
                _ => false,
            };
            if *unique != *hub_unique || !has_same_len {
                return Relation::Different;
            }
            Relation::Lists(Pair {
                spoke: item.get(),
                hub: hub_item.get(),
            })
        }
        (
            Shape::Map { key, value },
            Shape::Map {
                key: hub_key,
                value: hub_value,
            },
        ) => Relation::Maps {
            keys: Pair {
                spoke: key.get(),
                hub: hub_key.get(),
            },
            values: Pair {
                spoke: value.get(),
                hub: hub_value.get(),
            },
        },
        (Shape::Foreign(_, path), Shape::Foreign(_, hub_path))
            if eq(last_name(path), last_name(hub_path)) =>
        {
            Relation::Foreign
        }
        (
            Shape::Int { min, max, .. },
            Shape::Int {
                min: hub_min,
                max: hub_max,
                ..
            },
        ) if *min == *hub_min && *max == *hub_max => Relation::Same,
        (Shape::Float { double: true }, Shape::Float { double: true })
        | (Shape::Float { double: false }, Shape::Float { double: false })
        | (Shape::Bool, Shape::Bool)
        | (Shape::Str, Shape::Str)
        | (Shape::Char, Shape::Char)
        | (Shape::Any | Shape::Schemaless, Shape::Any | Shape::Schemaless) => Relation::Same,
        (Shape::Int { .. } | Shape::Float { .. }, Shape::Int { .. } | Shape::Float { .. }) => {
            Relation::Numbers
        }
        _ => Relation::Different,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crdsmith_schema::shape::HasShape;

    use super::*;

    fn of<Spoke: HasShape, Hub: HasShape>() -> Relation {
        relation(Spoke::SHAPE.get(), Hub::SHAPE.get())
    }

    #[test]
    fn numbers_must_have_one_range() {
        assert!(matches!(of::<i32, i32>(), Relation::Same));
        assert!(matches!(of::<i32, i64>(), Relation::Numbers));
        assert!(matches!(of::<f32, f64>(), Relation::Numbers));
    }

    #[test]
    fn containers_must_be_of_one_sort_whatever_they_hold() {
        assert!(matches!(of::<Vec<i32>, Vec<bool>>(), Relation::Lists(_)));
        assert!(matches!(of::<Vec<u8>, BTreeSet<u8>>(), Relation::Different));
        assert!(matches!(of::<[i32; 2], [i32; 3]>(), Relation::Different));
        assert!(matches!(of::<Option<i32>, i32>(), Relation::Different));
    }
}
