//! Lists and maps: a list's type and keys against its items, and markers that reach inside.

use crdsmith_rules::Arg::Words;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::cursor::Cursor;
use super::path::no_such_field;
use crate::shape::Shape;
use crate::shape::lookup::Lookup;
use crate::shape::presence::Presence;
use crate::shape::view::View;

/// How many lists and maps a check looks through. Through a newtype they may form a cycle.
pub const MAX_CONTAINERS: usize = 8;

/// Whether a list's items and keys suit its `list_type`.
pub const fn items_suit(list: &View, list_type: &'static str) -> Verdict<'static> {
    let items = list.inside(Key::Items);
    let mut facts = items.facts(Presence::UNKNOWN);
    facts.nullable |= items.option;
    ensure!(verdict::list_items(list_type, facts));
    // A list of a foreign type may bring its own keys.
    if list.has(Key::ListMapKey) || items.is_opaque() {
        return Ok(());
    }
    verdict::list_map_keys(Some(list_type), 0)
}

/// A `list_map_key` against the list's type, the keys before it, and the field that it names.
pub const fn list_map_key(cursor: &Cursor) -> Verdict<'static> {
    let name = cursor.marker().value.text();
    let list = &cursor.view;
    let items = list.inside(Key::Items);
    let may_bring_list_type = !list.has(Key::ListType)
        && items.is_opaque()
        && matches!(list.kind(), Kind::Array | Kind::Unknown);
    if !may_bring_list_type {
        ensure!(verdict::list_map_keys(list.text(Key::ListType), 1));
    }

    let mut earlier = cursor.siblings.split_at(cursor.marker_index).0;
    while let [marker, later @ ..] = earlier {
        if matches!(marker.key, Key::ListMapKey) && eq(marker.value.text(), name) {
            return verdict::repeated_list_map_key(name);
        }
        earlier = later;
    }

    match items.lookup(name, &mut None) {
        Lookup::Found(field, presence) => verdict::list_map_key(name, field.facts(presence)),
        // `list_type` tells of items that are not objects.
        Lookup::Missing if items.kind().is_object() => {
            Err(no_such_field(Problem::InvalidListMapKey, &items, name))
        }
        _ => Ok(()),
    }
}

/// A Rust set of what can't be a `set` to the server must say how it is merged.
pub const fn rust_sets(mut view: View) -> Verdict<'static> {
    let mut budget = MAX_CONTAINERS;
    while budget > 0 {
        budget -= 1;
        view = match view.shape {
            Shape::List { unique, .. } => {
                let items = view.inside(Key::Items);
                if *unique && !view.has(Key::ListType) {
                    ensure!(verdict::list_items("set", items.facts(Presence::UNKNOWN)));
                }
                items
            }
            Shape::Map { .. } => view.inside(Key::Values),
            _ => break,
        };
    }
    Ok(())
}

/// Whether each `items(..)` is on a list, and each `values(..)` on a map, from the outermost in.
pub const fn nesting(mut view: View, mut keys: &[Key]) -> Verdict<'static> {
    while let [key, deeper @ ..] = keys {
        match (key, view.kind()) {
            (_, Kind::Unknown) | (Key::Items, Kind::Array) | (Key::Values, Kind::Map) => {}
            (_, kind) => return misplaced(*key, kind),
        }
        view = view.inside(*key);
        keys = deeper;
    }
    Ok(())
}

/// The failure for an `items(..)` or a `values(..)` on a value of this `kind`.
const fn misplaced(key: Key, kind: Kind) -> Verdict<'static> {
    let meant_for = match key {
        Key::Items => Kind::Array,
        _ => Kind::Map,
    };
    let help = match (key, kind) {
        (Key::Items, Kind::Map) => "write `values(..)`",
        (Key::Values, Kind::Array) => "write `items(..)`",
        _ => "move the markers out of it",
    };
    let message = "`{0}(..)` is for {1}, and this is {2}";
    let args = [
        Words(key.name()),
        Words(meant_for.noun()),
        Words(kind.noun()),
    ];
    fail(Problem::MisplacedMarker, message, help, &args)
}
