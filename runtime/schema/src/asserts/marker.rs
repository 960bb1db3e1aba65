//! One marker against the type that it is on, and against the other markers there.
//!
//! A marker with no arm in [`check`] is judged by its row in the marker table alone.

use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_rules::markers::{Form, Key};
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, names, verdict};

use super::cursor::Cursor;
use super::{cel, flattened, limits, lists, value};
use crate::shape::lookup::Lookup;
use crate::shape::presence::Presence;
use crate::shape::view::View;
use crate::shape::{Body, Field, Marker, Shape};

/// The first thing that is wrong with the cursor's marker.
pub const fn check(cursor: &Cursor) -> Verdict<'static> {
    let marker = cursor.marker();
    let view = &cursor.view;
    let text = marker.value.text();
    let kind = view.kind();
    match marker.key {
        Key::ExclusiveMinimum => limits::exclusive(cursor, Key::Minimum),
        Key::ExclusiveMaximum => limits::exclusive(cursor, Key::Maximum),
        Key::MinLength | Key::MaxLength => limits::size(cursor, Measure::Length, kind),
        Key::MinItems | Key::MaxItems => limits::size(cursor, Measure::Items, kind),
        Key::MinProperties | Key::MaxProperties => limits::size(cursor, Measure::Properties, kind),
        Key::Format if text.is_empty() => Ok(()),
        Key::Format => {
            ensure!(agrees_with_type(cursor));
            verdict::format(text, kind)
        }
        Key::Default => value::check(view, &marker.value, Problem::InvalidDefault),
        Key::Example => value::check(view, &marker.value, Problem::InvalidExample),
        Key::EnumValues => value::members(view, marker.value.list()),
        Key::ListType => {
            ensure!(verdict::list_type(text, kind));
            ensure!(agrees_with_type(cursor));
            lists::items_suit(view, text)
        }
        Key::ListMapKey => lists::list_map_key(cursor),
        Key::MapType => {
            ensure!(agrees_with_type(cursor));
            verdict::map_type(text, kind)
        }
        Key::EmbeddedResource => verdict::embedded_resource(view.facts(Presence::UNKNOWN)),
        Key::Type => {
            ensure!(agrees_with_type(cursor));
            rust_writes(kind, view)
        }
        Key::IntOrString => rust_writes(kind, view),
        Key::PreserveUnknownFields => keeps_unknown_fields(view),
        Key::Immutable => cel::can_stand(cursor, true),
        Key::Nullable => decodes_null(cursor),
        Key::Items | Key::Values => lists::nesting(*view, &[marker.key]),
        Key::AtMostOneOf | Key::ExactlyOneOf | Key::AtLeastOneOf => one_of(cursor),
        Key::Status => {
            let is_missing = matches!(view.lookup("status", &mut None), Lookup::Missing);
            verdict::status_subresource(!is_missing)
        }
        key if matches!(key.spec().form, Form::Number) => limits::number(cursor, kind),
        key => verdict::constraint_fits(key, kind),
    }
}

/// A text that is a const. The macro has judged one that is a literal, and `gen-crds` has the
/// parsers for a pattern, a path and CEL.
pub const fn const_text(marker: &'static Marker) -> Verdict<'static> {
    let text = marker.value.text();
    match marker.key {
        Key::Group => names::group(text),
        Key::Kind | Key::ListKind => names::kind(text),
        Key::Plural => names::plural(text),
        Key::Singular => names::singular(text),
        Key::Message => verdict::rule_message(text),
        Key::Reason => verdict::rule_reason(text),
        // Their check against the type tells.
        Key::ListType | Key::MapType => Ok(()),
        key => match key.spec().form {
            Form::Choice(choices) => {
                verdict::choice(Problem::MalformedMarker, key.name(), text, choices)
            }
            _ => names::text_of(key, text),
        },
    }
}

/// A marker that has no tighter value must be the same on a field and on its type.
const fn agrees_with_type(cursor: &Cursor) -> Verdict<'static> {
    let marker = cursor.marker();
    let mut layer = 0;
    // Only the layers inside the marker's own are its type's.
    let mut is_inside = false;
    while let Some((other, next_layer)) = cursor.view.find_from(marker.key, layer) {
        layer = next_layer;
        if !is_inside {
            is_inside = other.at == marker.at;
            continue;
        }
        let stated = marker.value.text();
        let of_type = other.value.text();
        if !of_type.is_empty() && !eq(of_type, stated) {
            return fail(
                Problem::ConflictingMarkers,
                "`{0} = \"{1}\"` contradicts the type's own `{0} = \"{2}\"`",
                "remove one of them",
                &[Words(marker.key.name()), Text(stated), Text(of_type)],
            );
        }
    }
    Ok(())
}

/// Whether the Rust type suits the kind that a marker has `stated`.
const fn rust_writes(stated: Kind, view: &View) -> Verdict<'static> {
    match (stated, view.rust_kind()) {
        (Kind::Unknown, _) | (_, Kind::Unknown | Kind::Any) => Ok(()),
        (Kind::Integer, Kind::Number) => Ok(()),
        (_, written) if stated as u8 == written as u8 => Ok(()),
        (_, written) => fail(
            Problem::WireTypeMismatch,
            "this makes the schema {0}, but the Rust type is {1}",
            "remove it, or change the Rust type, as to `IntOrString` or `serde_json::Value`",
            &[Words(stated.noun()), Words(written.noun())],
        ),
    }
}

const fn keeps_unknown_fields(view: &View) -> Verdict<'static> {
    if let Shape::Item(item) = view.shape
        && let Body::Struct(fields) = item.body
        && !flattened::has_catch_all(fields)
    {
        return fail(
            Problem::UnknownFieldsDropped,
            "the server would keep unknown fields, but `{0}` has nowhere to hold them \
             and drops them on each write",
            "add `#[serde(flatten)] pub rest: BTreeMap<String, serde_json::Value>` to it",
            &[Words(item.name)],
        );
    }
    Ok(())
}

const fn decodes_null(cursor: &Cursor) -> Verdict<'static> {
    let view = &cursor.view;
    let null_is_absent = matches!(cursor.field(), Some(field) if field.declared().null_is_absent);
    if view.option || null_is_absent || matches!(view.rust_kind(), Kind::Any | Kind::Unknown) {
        return Ok(());
    }
    fail(
        Problem::WireTypeMismatch,
        "the server would store a null here, which this type can't decode",
        "make it an `Option`, or remove `nullable`",
        &[],
    )
}

/// `exactly_one_of` and its like, against each field that they name.
const fn one_of(cursor: &Cursor) -> Verdict<'static> {
    let marker = cursor.marker();
    let mut names = marker.value.list();
    while let [name, later_names @ ..] = names {
        let name = name.text();
        let mut fields = cursor.item.fields(0);
        while let [field, later_fields @ ..] = fields {
            if eq(field.rust, name) {
                ensure!(is_a_choice(field, marker.key));
            }
            fields = later_fields;
        }
        names = later_names;
    }
    Ok(())
}

/// Whether the rule that the marker `key` writes can see the field, and can find it unset.
const fn is_a_choice(field: &'static Field, key: Key) -> Verdict<'static> {
    if cel::is_untyped(&View::of_field(field)) {
        return cel::hidden_field(field.wire);
    }
    let presence = field.presence();
    let reason = if presence.is_required() {
        "is required"
    } else if presence.default().is_some() {
        "has a default"
    } else {
        return Ok(());
    };
    fail(
        Problem::OneOfAlwaysSet,
        "`{0}` {1}, so it is always set and `{2}` leaves no choice",
        "make it an `Option` with no default, or name another field",
        &[Words(field.rust), Words(reason), Words(key.name())],
    )
}
