//! A JSON value in a marker against the type that it is for. Patterns, formats and rules wait for `gen-crds`.

use crdsmith_rules::Arg::{Float, Text, Words};
use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::{Nearest, char_count, eq};
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::path::no_such_field;
use crate::shape::view::{Lookup, View};
use crate::shape::{Body, Item, Lit, Shape, Variant};

pub const fn check(view: &View, value: &'static Lit, problem: Problem) -> Verdict<'static> {
    match fits(view, value) {
        Ok(()) => Ok(()),
        Err(failure) => Err(failure.as_problem(problem)),
    }
}

pub const fn members(view: &View, mut members: &'static [Lit]) -> Verdict<'static> {
    while let [member, rest @ ..] = members {
        ensure!(check(view, member, Problem::InvalidEnumValue));
        if contains(rest, member) {
            return fail(
                Problem::InvalidEnumValue,
                "a value stands twice in `enum_values`",
                "remove one",
                &[],
            );
        }
        members = rest;
    }
    Ok(())
}

/// Any problem will do here: `check` puts the marker's own in its place.
const MISFIT: Problem = Problem::InvalidValue;

const fn fits(view: &View, value: &'static Lit) -> Verdict<'static> {
    let kind = match value {
        Lit::Bool(_) => Kind::Boolean,
        Lit::Int(_) => Kind::Integer,
        Lit::Float(float)
            if verdict::is_whole(*float) && !matches!(view.shape, Shape::Int { .. }) =>
        {
            Kind::Integer
        }
        Lit::Float(_) => Kind::Number,
        Lit::Str(_) => Kind::String,
        Lit::List(_) => Kind::Array,
        Lit::Map(_) => Kind::Object,
        Lit::Null | Lit::Flag | Lit::Group(_) | Lit::Computed(_) | Lit::Shape(_) | Lit::With(_) => {
            return Ok(());
        }
    };
    if view.has(Key::Schema) {
        return Ok(());
    }
    ensure!(verdict::value_kind(kind, view.kind()));
    ensure!(is_listed(view, value));
    match value {
        Lit::Str(text) => string(view, text),
        Lit::List(items) => {
            ensure!(size(view, Measure::Items, items.len()));
            let (view, mut items) = (view.inside(Key::Items), *items);
            while let [item, rest @ ..] = items {
                ensure!(fits(&view, item));
                items = rest;
            }
            Ok(())
        }
        Lit::Map(entries) => object(view, entries),
        _ => number(view, value),
    }
}

const fn string(view: &View, text: &'static str) -> Verdict<'static> {
    ensure!(size(view, Measure::Length, char_count(text)));
    match view.shape {
        Shape::Item(
            item @ Item {
                body: Body::Enum(_, variants),
                ..
            },
        ) if item.is_string_enum() => variant(item, variants, text),
        _ => Ok(()),
    }
}

/// `default = Mode::Fast`, where `owner` is the shape of `Mode`.
pub const fn named_variant(view: &View, owner: &'static Shape, name: &str) -> Verdict<'static> {
    let Shape::Item(
        item @ Item {
            body: Body::Enum(_, variants),
            ..
        },
    ) = owner
    else {
        return Ok(());
    };
    let mut variants = if item.is_string_enum() {
        *variants
    } else {
        &[]
    };
    while let [variant, rest @ ..] = variants {
        if eq(variant.rust, name) {
            ensure!(verdict::value_kind(Kind::String, view.kind()));
            ensure!(is_listed(view, &Lit::Str(variant.wire)));
            return string(view, variant.wire);
        }
        variants = rest;
    }
    Ok(())
}

const fn size(view: &View, measure: Measure, size: usize) -> Verdict<'static> {
    let (min, max) = view.sizes(measure);
    // Bounds that nothing fits are their own error.
    if verdict::size_bounds(measure, min, max).is_err() {
        Ok(())
    } else {
        verdict::size(measure, size, min, max)
    }
}

const fn number(view: &View, value: &Lit) -> Verdict<'static> {
    if let (Lit::Int(int), Shape::Int { name, min, max }) = (value, view.shape)
        && (*int < *min || *int > *max)
    {
        return fail(
            MISFIT,
            "{0} is outside the range of `{1}`",
            "",
            &[Float(*int as f64), Words(name)],
        );
    }
    match (value.number(), view.bounds()) {
        (Some(number), bounds) if verdict::bounds(&bounds, view.kind()).is_ok() => {
            verdict::number(number, &bounds)
        }
        _ => Ok(()),
    }
}

const fn variant(
    item: &Item,
    mut variants: &'static [Variant],
    text: &'static str,
) -> Verdict<'static> {
    let mut nearest = Nearest::to(text);
    let mut meant = None;
    while let [variant, rest @ ..] = variants {
        if variant.other || eq(variant.wire, text) {
            return Ok(());
        }
        if eq(variant.rust, text) {
            meant = Some(variant.wire);
        }
        nearest.offer(variant.wire);
        variants = rest;
    }
    let (help, meant) = match (meant, nearest.best()) {
        (Some(wire), _) => ("use the wire name: \"{2}\"", wire),
        (_, Some(wire)) => ("did you mean \"{2}\"?", wire),
        _ => ("", ""),
    };
    fail(
        MISFIT,
        "`{0}` has no value \"{1}\" on the wire",
        help,
        &[Words(item.name), Text(text), Text(meant)],
    )
}

const fn is_listed(view: &View, value: &Lit) -> Verdict<'static> {
    let mut layer = 0;
    while let Some((marker, next)) = view.next(Key::EnumValues, layer) {
        let members = marker.value.list();
        if !members.is_empty()
            && !matches!(value, Lit::List(_) | Lit::Map(_))
            && !contains(members, value)
        {
            let (message, shown) = match (value, value.number()) {
                (Lit::Str(text), _) => ("\"{0}\" is not among the `enum_values`", Text(text)),
                (_, Some(number)) => ("{0} is not among the `enum_values`", Float(number)),
                _ => ("the value is not among the `enum_values`", Words("")),
            };
            return fail(MISFIT, message, "", &[shown]);
        }
        layer = next;
    }
    Ok(())
}

/// Compares scalars only.
const fn contains(mut members: &[Lit], value: &Lit) -> bool {
    while let [member, rest @ ..] = members {
        let same = match (member, value) {
            (Lit::Str(a), Lit::Str(b)) => eq(a, b),
            (Lit::Bool(a), Lit::Bool(b)) => *a == *b,
            (Lit::Int(a), Lit::Int(b)) => *a == *b,
            _ => matches!((member.number(), value.number()), (Some(a), Some(b)) if a == b),
        };
        if same {
            return true;
        }
        members = rest;
    }
    false
}

const fn object(view: &View, entries: &'static [(&'static str, Lit)]) -> Verdict<'static> {
    ensure!(size(view, Measure::Properties, entries.len()));
    let mut rest = entries;
    while let [(name, value), tail @ ..] = rest {
        match view.lookup(name, &mut None) {
            Lookup::Found(field, _) => ensure!(fits(&field, value)),
            Lookup::Missing => return Err(no_such_field(MISFIT, view, name)),
            Lookup::Unknown => {}
        }
        rest = tail;
    }
    let Shape::Item(Item {
        name,
        body: Body::Struct(fields),
        ..
    }) = view.shape
    else {
        return Ok(());
    };
    let mut fields = *fields;
    while let [field, rest @ ..] = fields {
        if !field.is_flattened() && field.presence().is_required() && !has(entries, field.wire) {
            let help = "add `\"{1}\": ..` to it, or make that field optional";
            return fail(
                MISFIT,
                "the value lacks `{1}`, which `{0}` requires",
                help,
                &[Words(name), Text(field.wire)],
            );
        }
        fields = rest;
    }
    Ok(())
}

const fn has(mut entries: &[(&str, Lit)], name: &str) -> bool {
    while let [(key, _), rest @ ..] = entries {
        if eq(key, name) {
            return true;
        }
        entries = rest;
    }
    false
}
