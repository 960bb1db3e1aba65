//! A JSON value in a marker against the type that it is for.
//!
//! A default, an example and a member of `enum_values` are all held to the same walk, which takes
//! the value and the view apart together. Patterns, formats and rules wait for `gen-crds`.

use crdsmith_rules::Arg::{Float, Text, Words};
use crdsmith_rules::facts::{Kind, Measure, Sizes};
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::{Nearest, char_count, eq};
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::path::no_such_field;
use crate::shape::lookup::Lookup;
use crate::shape::view::View;
use crate::shape::{Body, Item, Lit, Shape, Variant};

/// Any problem will do inside the walk: `check` swaps it for the marker's own.
const MISFIT: Problem = Problem::InvalidValue;

/// Fails with `problem` unless `value` fits.
pub const fn check(view: &View, value: &'static Lit, problem: Problem) -> Verdict<'static> {
    match fits(view, value) {
        Ok(()) => Ok(()),
        Err(failure) => Err(failure.as_problem(problem)),
    }
}

/// The members of an `enum_values`.
pub const fn members(view: &View, mut members: &'static [Lit]) -> Verdict<'static> {
    while let [member, later @ ..] = members {
        ensure!(check(view, member, Problem::InvalidEnumValue));
        if contains(later, member) {
            let message = "a value stands twice in `enum_values`";
            return fail(Problem::InvalidEnumValue, message, "remove one", &[]);
        }
        members = later;
    }
    Ok(())
}

/// `default = Mode::Fast`, where `owner` is the shape of `Mode`.
pub const fn named_variant(view: &View, owner: &'static Shape, name: &str) -> Verdict<'static> {
    if let Shape::Item(item) = owner
        && let Body::Enum(_, mut variants) = item.body
        && item.is_string_enum()
    {
        while let [variant, later @ ..] = variants {
            if eq(variant.rust, name) {
                ensure!(verdict::value_kind(Kind::String, view.kind()));
                ensure!(is_listed(view, &Lit::Str(variant.wire)));
                return string(view, variant.wire);
            }
            variants = later;
        }
    }
    Ok(())
}

const fn fits(view: &View, value: &'static Lit) -> Verdict<'static> {
    // The server takes `2.0` for an integer, but a Rust integer doesn't decode from it.
    let is_rust_integer = matches!(view.shape, Shape::Int { .. });
    let kind = match value {
        Lit::Bool(_) => Kind::Boolean,
        Lit::Int(_) => Kind::Integer,
        Lit::Float(float) if !is_rust_integer && verdict::is_whole(*float) => Kind::Integer,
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
        Lit::List(items) => list(view, items),
        Lit::Map(entries) => object(view, entries),
        _ => number(view, value),
    }
}

const fn string(view: &View, text: &'static str) -> Verdict<'static> {
    ensure!(size(view, Measure::Length, char_count(text)));
    if let Shape::Item(item) = view.shape
        && let Body::Enum(_, variants) = item.body
        && item.is_string_enum()
    {
        return names_a_variant(item, variants, text);
    }
    Ok(())
}

const fn names_a_variant(
    item: &Item,
    mut variants: &'static [Variant],
    text: &'static str,
) -> Verdict<'static> {
    let mut nearest = Nearest::to(text);
    let mut renamed_to = None;
    while let [variant, later @ ..] = variants {
        if variant.other || eq(variant.wire, text) {
            return Ok(());
        }
        if eq(variant.rust, text) {
            renamed_to = Some(variant.wire);
        }
        nearest.offer(variant.wire);
        variants = later;
    }
    let message = "`{0}` has no value \"{1}\" on the wire";
    let name = Words(item.name);
    if let Some(wire) = renamed_to {
        let help = "use the wire name: \"{2}\"";
        return fail(MISFIT, message, help, &[name, Text(text), Text(wire)]);
    }
    if let Some(wire) = nearest.best() {
        let help = "did you mean \"{2}\"?";
        return fail(MISFIT, message, help, &[name, Text(text), Text(wire)]);
    }
    fail(MISFIT, message, "", &[name, Text(text)])
}

const fn number(view: &View, value: &Lit) -> Verdict<'static> {
    if let Lit::Int(int) = value
        && let Shape::Int { name, min, max } = view.shape
        && (*int < *min || *int > *max)
    {
        let message = "{0} is outside the range of `{1}`";
        return fail(MISFIT, message, "", &[Float(*int as f64), Words(name)]);
    }
    let Some(number) = value.number() else {
        return Ok(());
    };
    let bounds = view.bounds();
    // Bounds that nothing fits are their own error.
    if verdict::bounds(&bounds, view.kind()).is_err() {
        return Ok(());
    }
    verdict::number(number, &bounds)
}

const fn list(view: &View, mut items: &'static [Lit]) -> Verdict<'static> {
    ensure!(size(view, Measure::Items, items.len()));
    let item_view = view.inside(Key::Items);
    while let [item, later @ ..] = items {
        ensure!(fits(&item_view, item));
        items = later;
    }
    Ok(())
}

const fn object(view: &View, entries: &'static [(&'static str, Lit)]) -> Verdict<'static> {
    ensure!(size(view, Measure::Properties, entries.len()));
    let mut unchecked = entries;
    while let [(name, value), later @ ..] = unchecked {
        match view.lookup(name, &mut None) {
            Lookup::Found(field, _) => ensure!(fits(&field, value)),
            Lookup::Missing => return Err(no_such_field(MISFIT, view, name)),
            Lookup::Unknown => {}
        }
        unchecked = later;
    }

    let Shape::Item(item) = view.shape else {
        return Ok(());
    };
    let Body::Struct(mut fields) = item.body else {
        return Ok(());
    };
    while let [field, later @ ..] = fields {
        let is_required = !field.is_flattened() && field.presence().is_required();
        if is_required && !has_entry(entries, field.wire) {
            return fail(
                MISFIT,
                "the value lacks `{1}`, which `{0}` requires",
                "add `\"{1}\": ..` to it, or make that field optional",
                &[Words(item.name), Text(field.wire)],
            );
        }
        fields = later;
    }
    Ok(())
}

const fn has_entry(mut entries: &[(&str, Lit)], name: &str) -> bool {
    while let [(key, _), later @ ..] = entries {
        if eq(key, name) {
            return true;
        }
        entries = later;
    }
    false
}

const fn size(view: &View, measure: Measure, size: usize) -> Verdict<'static> {
    let Sizes { min, max } = view.sizes(measure);
    // Bounds that nothing fits are their own error.
    if verdict::size_bounds(measure, min, max).is_err() {
        return Ok(());
    }
    verdict::size(measure, size, min, max)
}

/// Whether a scalar is among the `enum_values` of every layer that has any.
const fn is_listed(view: &View, value: &Lit) -> Verdict<'static> {
    if let Lit::List(_) | Lit::Map(_) = value {
        return Ok(());
    }
    let mut layer = 0;
    while let Some((marker, next_layer)) = view.find_from(Key::EnumValues, layer) {
        let members = marker.value.list();
        if !members.is_empty() && are_seen(members) && !contains(members, value) {
            return not_listed(value);
        }
        layer = next_layer;
    }
    Ok(())
}

const fn are_seen(mut members: &[Lit]) -> bool {
    while let [member, later @ ..] = members {
        if let Lit::Computed(_) = member {
            return false;
        }
        members = later;
    }
    true
}

const fn not_listed(value: &Lit) -> Verdict<'static> {
    if let Lit::Str(text) = value {
        let message = "\"{0}\" is not among the `enum_values`";
        return fail(MISFIT, message, "", &[Text(text)]);
    }
    if let Some(number) = value.number() {
        let message = "{0} is not among the `enum_values`";
        return fail(MISFIT, message, "", &[Float(number)]);
    }
    fail(MISFIT, "the value is not among the `enum_values`", "", &[])
}

/// Compares scalars only.
const fn contains(mut members: &[Lit], value: &Lit) -> bool {
    while let [member, later @ ..] = members {
        let is_same = match (member, value) {
            (Lit::Str(a), Lit::Str(b)) => eq(a, b),
            (Lit::Bool(a), Lit::Bool(b)) => *a == *b,
            (Lit::Int(a), Lit::Int(b)) => *a == *b,
            _ => matches!((member.number(), value.number()), (Some(a), Some(b)) if a == b),
        };
        if is_same {
            return true;
        }
        members = later;
    }
    false
}
