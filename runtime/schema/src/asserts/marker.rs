//! One marker against the type that it is on, and against the other markers there.

use crdsmith_rules::Arg::{Float, Text, Words};
use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_rules::markers::{Form, Key};
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, names, verdict};

use super::{At, cel, field, path, value};
use crate::shape::presence::Presence;
use crate::shape::view::{Lookup, View};
use crate::shape::{Body, Item, Shape, find};

pub const fn check(at: &At) -> Verdict<'static> {
    let (marker, view) = (at.marker(), &at.view);
    let (text, kind) = (marker.value.text(), view.kind());
    match marker.key {
        Key::ExclusiveMinimum => exclusive(at, Key::Minimum),
        Key::ExclusiveMaximum => exclusive(at, Key::Maximum),
        Key::MinLength | Key::MaxLength => size(at, Measure::Length, kind),
        Key::MinItems | Key::MaxItems => size(at, Measure::Items, kind),
        Key::MinProperties | Key::MaxProperties => size(at, Measure::Properties, kind),
        Key::Format if text.is_empty() => Ok(()),
        Key::Format => {
            ensure!(agrees(at));
            verdict::format(text, kind)
        }
        Key::Default => value::check(view, &marker.value, Problem::InvalidDefault),
        Key::Example => value::check(view, &marker.value, Problem::InvalidExample),
        Key::EnumValues => value::members(view, marker.value.list()),
        Key::ListType => list_type(at),
        Key::ListMapKey => list_map_key(at),
        Key::MapType => {
            ensure!(agrees(at));
            verdict::map_type(text, kind)
        }
        Key::EmbeddedResource => verdict::embedded_resource(view.facts(Presence::UNKNOWN)),
        Key::Type | Key::IntOrString => wire_type(at),
        Key::PreserveUnknownFields => keeps_unknown_fields(view),
        Key::Immutable => cel::place(at, true),
        Key::Nullable => nullable(at),
        Key::Items | Key::Values => nesting(*view, &[marker.key]),
        Key::AtMostOneOf | Key::ExactlyOneOf | Key::AtLeastOneOf => one_of(at),
        Key::Status => verdict::status_subresource(!matches!(
            view.lookup("status", &mut None),
            Lookup::Missing
        )),
        Key::Group => names::group(text),
        Key::Version => names::version(text),
        key if matches!(key.spec().form, Form::Number) => number(at, kind),
        key => verdict::constraint_fits(key, kind),
    }
}

/// Of two markers that conflict, the later one tells.
const fn is_followed_by(at: &At, key: Key) -> bool {
    find(at.siblings.split_at(at.index + 1).1, key).is_some()
}

const fn number(at: &At, kind: Kind) -> Verdict<'static> {
    let constraint = at.marker().key;
    ensure!(verdict::constraint_fits(constraint, kind));
    let Some(value) = at.marker().value.number() else {
        return Ok(());
    };
    let args = [Words(constraint.name()), Float(value)];
    if !value.is_finite() {
        return fail(
            Problem::MalformedMarker,
            "`{0}` must be a finite number",
            "",
            &args,
        );
    }
    if matches!(constraint, Key::MultipleOf) {
        ensure!(verdict::multiple_of(value, kind));
    } else if let Shape::Int { name, min, max } = at.view.shape
        && (value < *min as f64 || value > *max as f64)
    {
        let (message, help) = (
            "`{0}` is {1}, which is outside the range of `{2}`",
            "change the bound, or use a wider type",
        );
        return fail(
            Problem::BoundOutOfRange,
            message,
            help,
            &[args[0], args[1], Words(name)],
        );
    }
    if matches!(constraint, Key::Maximum) {
        ensure!(verdict::maximum(value));
    }
    if is_followed_by(at, Key::Minimum)
        || is_followed_by(at, Key::Maximum)
        || is_followed_by(at, Key::MultipleOf)
    {
        return Ok(());
    }
    verdict::bounds(&at.view.bounds(), kind)
}

const fn exclusive(at: &At, bound: Key) -> Verdict<'static> {
    let flag = at.marker().key;
    let view = &at.view;
    if !flag.applies_to(view.kind()) {
        // Its bound has said so, if there is one.
        return if view.has(bound) {
            Ok(())
        } else {
            verdict::constraint_fits(flag, view.kind())
        };
    }
    let from_type = match view.shape {
        Shape::Int { min, max, .. } => {
            let (minimum, maximum) = crate::build::integer_bounds(*min, *max);
            if bound.is(Key::Minimum) {
                minimum.is_some()
            } else {
                maximum.is_some()
            }
        }
        _ => view.is_opaque(),
    };
    verdict::exclusive_flag(flag, from_type || view.has(bound))
}

const fn size(at: &At, measure: Measure, kind: Kind) -> Verdict<'static> {
    let constraint = at.marker().key;
    let [lower, upper] = measure.markers();
    let other = if constraint.is(lower) { upper } else { lower };
    if let Some(value) = at.marker().value.number()
        && (value < 0.0 || value != value.trunc())
    {
        let args = [Words(constraint.name()), Float(value)];
        return fail(
            Problem::MalformedMarker,
            "`{0}` takes a whole number that is not negative, not {1}",
            "",
            &args,
        );
    }
    ensure!(verdict::constraint_fits(constraint, kind));
    if is_followed_by(at, other) {
        return Ok(());
    }
    let (min, max) = at.view.sizes(measure);
    verdict::size_bounds(measure, min, max)
}

/// A marker that has no tighter value must be the same on a field and on its type.
const fn agrees(at: &At) -> Verdict<'static> {
    let (marker, mut layer, mut passed) = (at.marker(), 0, false);
    while let Some((other, next)) = at.view.next(marker.key, layer) {
        if passed && !other.value.text().is_empty() && !eq(other.value.text(), marker.value.text())
        {
            let args = [
                Words(marker.key.name()),
                Text(marker.value.text()),
                Text(other.value.text()),
            ];
            let message = "`{0} = \"{1}\"` contradicts the type's own `{0} = \"{2}\"`";
            return fail(
                Problem::ConflictingMarkers,
                message,
                "remove one of them",
                &args,
            );
        }
        (layer, passed) = (next, passed || other.site.0 == marker.site.0);
    }
    Ok(())
}

const fn list_type(at: &At) -> Verdict<'static> {
    let (name, view) = (at.marker().value.text(), &at.view);
    ensure!(verdict::list_type(name, view.kind()));
    ensure!(agrees(at));
    let items = view.inside(Key::Items);
    let mut facts = items.facts(Presence::UNKNOWN);
    facts.nullable |= items.option;
    ensure!(verdict::list_items(name, facts));
    // A list of a foreign type may bring its own keys.
    if view.has(Key::ListMapKey) || items.is_opaque() {
        Ok(())
    } else {
        verdict::list_map_keys(Some(name), 0)
    }
}

const fn list_map_key(at: &At) -> Verdict<'static> {
    let (key, view) = (at.marker().value.text(), &at.view);
    let (mut earlier, items) = (at.siblings.split_at(at.index).0, view.inside(Key::Items));
    if view.has(Key::ListType)
        || !items.is_opaque()
        || !matches!(view.kind(), Kind::Array | Kind::Unknown)
    {
        ensure!(verdict::list_map_keys(view.text(Key::ListType), 1));
    }
    while let [marker, rest @ ..] = earlier {
        if marker.key.is(Key::ListMapKey) && eq(marker.value.text(), key) {
            return verdict::repeated_list_map_key(key);
        }
        earlier = rest;
    }
    match items.lookup(key, &mut None) {
        Lookup::Found(field, presence) => verdict::list_map_key(key, field.facts(presence)),
        // `list_type` tells of items that are not objects.
        Lookup::Missing if items.kind().is_object() => {
            Err(path::no_such_field(Problem::InvalidListMapKey, &items, key))
        }
        _ => Ok(()),
    }
}

/// Whether `items(..)` is on a list, and `values(..)` on a map.
pub const fn nesting(mut view: View, mut keys: &[Key]) -> Verdict<'static> {
    while let [key, rest @ ..] = keys {
        let kind = view.kind();
        let (subject, help) = match (key, kind) {
            (_, Kind::Unknown) | (Key::Items, Kind::Array) | (Key::Values, Kind::Map) => ("", ""),
            (Key::Items, Kind::Map) => ("a list", "write `values(..)`"),
            (Key::Values, Kind::Array) => ("a map", "write `items(..)`"),
            (Key::Items, _) => ("a list", "move the markers out of it"),
            _ => ("a map", "move the markers out of it"),
        };
        if !subject.is_empty() {
            let args = [Words(key.name()), Words(subject), Words(kind.noun())];
            return fail(
                Problem::MisplacedMarker,
                "`{0}(..)` is for {1}, and this is {2}",
                help,
                &args,
            );
        }
        (view, keys) = (view.inside(*key), rest);
    }
    Ok(())
}

const fn wire_type(at: &At) -> Verdict<'static> {
    if at.marker().key.is(Key::Type) {
        ensure!(agrees(at));
    }
    match (at.view.kind(), at.view.rust_kind()) {
        (Kind::Unknown, _) | (_, Kind::Unknown | Kind::Any) | (Kind::Integer, Kind::Number) => {
            Ok(())
        }
        (stated, own) if stated as u8 == own as u8 => Ok(()),
        (stated, own) => fail(
            Problem::WireTypeMismatch,
            "this makes the schema {0}, but the Rust type is {1}",
            "remove it, or change the Rust type, as to `IntOrString` or `serde_json::Value`",
            &[Words(stated.noun()), Words(own.noun())],
        ),
    }
}

const fn keeps_unknown_fields(view: &View) -> Verdict<'static> {
    match view.shape {
        Shape::Item(Item {
            name,
            body: Body::Struct(fields),
            ..
        }) if !field::has_catch_all(fields) => fail(
            Problem::UnknownFieldsDropped,
            "the server would keep unknown fields, but `{0}` has nowhere to hold them and drops them on each write",
            "add `#[serde(flatten)] pub rest: BTreeMap<String, serde_json::Value>` to it",
            &[Words(name)],
        ),
        _ => Ok(()),
    }
}

const fn nullable(at: &At) -> Verdict<'static> {
    let view = &at.view;
    let omittable = matches!(at.field(), Some(field) if field.declared().null_is_absent);
    if view.option || omittable || matches!(view.rust_kind(), Kind::Any | Kind::Unknown) {
        return Ok(());
    }
    let message = "the server would store a null here, which this type can't decode";
    fail(
        Problem::WireTypeMismatch,
        message,
        "make it an `Option`, or remove `nullable`",
        &[],
    )
}

const fn one_of(at: &At) -> Verdict<'static> {
    let mut names = at.marker().value.list();
    while let [name, rest @ ..] = names {
        let mut fields = at.item.fields(0);
        while let [field, rest @ ..] = fields {
            if eq(field.rust, name.text()) && cel::is_untyped(&View::of_field(field)) {
                return cel::hidden_field(field.wire);
            }
            let always = match field.presence() {
                _ if !eq(field.rust, name.text()) => "",
                presence if presence.is_required() => "is required",
                presence if presence.default().is_some() => "has a default",
                _ => "",
            };
            if !always.is_empty() {
                return fail(
                    Problem::OneOfAlwaysSet,
                    "`{0}` {1}, so it is always set and `{2}` leaves no choice",
                    "make it an `Option` with no default, or name another field",
                    &[
                        Words(field.rust),
                        Words(always),
                        Words(at.marker().key.name()),
                    ],
                );
            }
            fields = rest;
        }
        names = rest;
    }
    Ok(())
}
