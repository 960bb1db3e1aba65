//! Verdicts on the two fields of a `first_of` or a `keyed_by`, as far as their sorts go.

use crdsmith_rules::facts::Measure;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::{Failure, fail};
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, find};
use crdsmith_schema::with::Side;

use super::type_name::type_name;
use crate::pair::Pair;
use crate::pairing::{KeyedBy, Relation, Unkeyed, is_always_set, relation};

pub(super) const fn not_first_of(fields: Pair<&'static Field>) -> Failure<'static> {
    wrong_sorts(
        fields,
        "`first_of` pairs one value with a `Vec`, but this holds `{0}` here and `{1}` in the hub",
    )
}

/// One item must do for the list, since the other version can give no more.
pub(super) const fn takes_one_item(list: &'static Field) -> Verdict<'static> {
    if !matches!(View::of_field(list).sizes(Measure::Items).min, Some(2..)) {
        return Ok(());
    }
    fail(
        Problem::MismatchedTypes,
        "`{0}` needs more items than the one that `first_of` gives it",
        "lower its `min_items` to 1, or convert it by `convert(with = module)`",
        &[Text(list.rust)],
    )
}

pub(super) const fn not_keyed(
    fields: Pair<&'static Field>,
    key: &'static str,
    why: &Unkeyed,
) -> Failure<'static> {
    match why {
        Unkeyed::Sorts => wrong_sorts(
            fields,
            "`keyed_by` pairs a map with a `Vec` of structs, but this holds `{0}` here and `{1}` in \
             the hub",
        ),
        Unkeyed::NoKey(item) => Failure::new(
            Problem::UnknownHubName,
            "`{0}` has no field `{1}`",
            "write the Rust name of the item's field that is the map's key",
            &[Text(item.name), Text(key)],
        ),
    }
}

/// Each item has its key, and the pair of an item and a value leaves that to the map.
pub(super) const fn key_field(keyed: KeyedBy) -> Verdict<'static> {
    let key = keyed.key;
    let has_flattened =
        key.is_flattened() || matches!(keyed.value, Some(value) if value.is_flattened());
    if has_flattened || !is_always_set(key) {
        return fail(
            Problem::MismatchedTypes,
            "an item of `{0}` may have no key of its own for `{1}` or for the value",
            "make `{1}` required, and flatten neither",
            &[Text(keyed.item.name), Text(key.rust)],
        );
    }
    let (None, Relation::Items(items)) =
        (keyed.value, relation(keyed.values.spoke, keyed.values.hub))
    else {
        return Ok(());
    };
    let (is_left_to_map, help) = match keyed.list {
        Side::Spoke => (
            find(key.markers, Key::MapKey).is_some(),
            "mark that field with `convert(map_key)`",
        ),
        Side::Hub => (
            items.hub_only(items.spoke.markers, key.rust).is_some(),
            "put `convert(elsewhere({1}))` on `{0}`",
        ),
    };
    if is_left_to_map && items.is_declared {
        return Ok(());
    }
    fail(
        Problem::UnaccountedField,
        "`{0}` doesn't say that `{1}` is the map's key",
        help,
        &[Text(items.spoke.name), Text(key.rust)],
    )
}

const fn wrong_sorts(fields: Pair<&'static Field>, message: &'static str) -> Failure<'static> {
    let spoke = type_name(fields.spoke.content());
    let hub = type_name(fields.hub.content());
    let help = "convert it by `convert(with = module)` instead";
    Failure::new(
        Problem::MismatchedTypes,
        message,
        help,
        &[Text(spoke), Text(hub)],
    )
}
