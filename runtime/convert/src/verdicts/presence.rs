//! Verdicts on a field that needs a value in one version and may have none in the other, and on the
//! values that stand in: `or` and `fallback`.
//!
//! A struct can't see the parents that it is in, so `grouping` judges what depends on those.

use crdsmith_rules::facts::Measure;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::{Text, Words};
use crdsmith_rules::message::Failure;
use crdsmith_rules::presence::Absent;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::asserts::value;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, Marker, find};
use crdsmith_schema::with::Side;

use crate::pair::Pair;
use crate::pairing::{
    FieldLists, FirstOf, HubPaths, Role, Target, below, is_always_set, is_required, may_be_none,
};

/// Each of two fields gets a value from the other, if it needs one.
pub(super) const fn presence(
    lists: FieldLists,
    name: &'static str,
    spoke: &'static Field,
    target: Target,
) -> Verdict<'static> {
    let fields = Pair {
        spoke,
        hub: target.field,
    };
    if find(spoke.markers, Key::With).is_none() {
        if hides_its_value(fields.spoke, fields.hub) {
            return Err(without_value(name, Side::Hub));
        }
        if hides_its_value(fields.hub, fields.spoke) {
            return Err(without_value(name, Side::Spoke));
        }
    }
    if find(spoke.markers, Key::Or).is_some() {
        return Ok(());
    }
    // A parent that is `None` needs no value either.
    let can_go_without = match target.optional_parent {
        Some(parent) => !has_company(lists, spoke, parent),
        None => false,
    };
    if may_lack_value(fields, Side::Spoke) && needs_value(fields, Side::Hub) && !can_go_without {
        return Err(without_value(name, Side::Hub));
    }
    let lacks_in_hub = may_lack_value(fields, Side::Hub) || target.optional_parent.is_some();
    if lacks_in_hub && needs_value(fields, Side::Spoke) && !lists.is_partial() {
        return Err(without_value(name, Side::Spoke));
    }
    Ok(())
}

/// Whether one side's field may give the other's no value, although its parent is there.
pub(crate) const fn may_lack_value(fields: Pair<&'static Field>, side: Side) -> bool {
    // A `with` module takes the whole type, so `None` is its own business.
    let is_none = may_be_none(fields.get(side)) && find(fields.spoke.markers, Key::With).is_none();
    let is_optional_list = has_first_of_list(fields, side) && !is_required(fields.get(side));
    is_none || is_optional_list || may_be_empty_list(fields, side)
}

/// Whether one side's field can't do without a value.
pub(crate) const fn needs_value(fields: Pair<&'static Field>, side: Side) -> bool {
    is_required(fields.get(side)) && !may_be_empty_list(fields, side)
}

/// The failure of a field that needs a value on `side`.
pub(crate) const fn without_value(field: &str, side: Side) -> Failure<'_> {
    let places = Pair {
        spoke: "here",
        hub: "in the hub",
    };
    Failure::new(
        Problem::MismatchedTypes,
        "`{0}` may be absent {1}, but needs a value {2}",
        "add `convert(or = value)` with what to show then, or make it optional in the same way in \
         both versions",
        &[
            Text(field),
            Words(places.get(side.other())),
            Words(places.get(side)),
        ],
    )
}

/// The value of a field's `or`, or of one side of its `fallback`, fits where it shows. Where that
/// is in doubt, the plan judges.
pub(crate) const fn stand_in(
    lists: FieldLists,
    spoke: &'static Field,
    key: Key,
) -> Verdict<'static> {
    let (Some(target), Some(marker)) = (lists.target(spoke), stand_in_marker(spoke, key)) else {
        return Ok(());
    };
    let fields = Pair {
        spoke,
        hub: target.field,
    };
    let needs = (
        needs_value(fields, Side::Spoke),
        needs_value(fields, Side::Hub),
    );
    let shown_in = match (key, needs) {
        (Key::SpokeFallback, _) | (Key::Or, (true, false)) => fields.spoke,
        (Key::HubFallback, _) | (Key::Or, (false, true)) => fields.hub,
        (_, (true, true)) => return Ok(()),
        _ => return Err(needless_or(spoke.rust)),
    };
    value(
        &View::of_field(shown_in),
        &marker.value,
        Problem::InvalidStandIn,
    )
}

const fn needless_or(field: &str) -> Failure<'_> {
    Failure::new(
        Problem::InvalidStandIn,
        "`or` would never show, as neither version requires `{0}`",
        "remove it",
        &[Text(field)],
    )
}

/// A field's `or`, or one of the parts of its `fallback`.
pub(crate) const fn stand_in_marker(field: &Field, key: Key) -> Option<&'static Marker> {
    match find(field.markers, Key::Fallback) {
        Some(fallback) if !key.is(Key::Or) => find(fallback.parts(), key),
        _ => find(field.markers, key),
    }
}

const fn has_first_of_list(fields: Pair<&'static Field>, side: Side) -> bool {
    find(fields.spoke.markers, Key::FirstOf).is_some()
        && matches!(FirstOf::of(fields), Some(first) if first.list as u8 == side as u8)
}

pub(crate) const fn may_be_empty_list(fields: Pair<&'static Field>, side: Side) -> bool {
    has_first_of_list(fields, side)
        && !matches!(
            View::of_field(fields.get(side)).sizes(Measure::Items).min,
            Some(1..)
        )
}

/// Whether `source` implies a value that can't be seen, while `target` must be given one.
const fn hides_its_value(source: &Field, target: &Field) -> bool {
    let Absent::Implied(value) = source.presence_of_keys().on_the_server() else {
        return false;
    };
    // Should the `Default` turn out to be out of sight, `gen-crds` warns.
    is_always_set(target)
        && source.fill.is_none()
        && value.lit().is_none()
        && !source.content().is_unseen()
}

/// Whether a field beside `field` converts to the hub's `parent` or into it, and so may bring it about.
const fn has_company(lists: FieldLists, field: &Field, parent: &str) -> bool {
    let mut others = lists.spoke;
    while let [other, later @ ..] = others {
        let mut paths = HubPaths::of(other, Role::of(other));
        while let Some(path) = paths.take_next() {
            if below(path, parent).is_some()
                && !eq(other.rust, field.rust)
                && lists.moves_out(other) == lists.moves_out(field)
            {
                return true;
            }
        }
        others = later;
    }
    false
}
