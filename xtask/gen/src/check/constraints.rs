//! A node's constraints, against its type and each other.

use std::collections::HashSet;

use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_rules::{Arg, Problem, pattern, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;

use super::Findings;
use super::metadata::is_implicit;
use crdsmith_rules::markers::{Key, TABLE};
use crdsmith_schema::openapi::Keywords;

/// Checks the constraints in `schema`, on values that `subject` describes. The two differ in a branch of a combinator.
pub(super) fn check(
    schema: &Schema,
    subject: &Schema,
    root: bool,
    at: &Pointer<'_>,
    out: &mut Findings,
) {
    let (kind, count) = (subject.value_kind(), out.count());
    let bounds = schema.bounds();
    let pattern = schema
        .pattern
        .as_deref()
        .filter(|pattern| !pattern.is_empty());
    let pattern_error = pattern.and_then(|pattern| pattern::check(pattern).err());
    let is_judged_here = |key: Key| match key {
        // Beside its bound, a flag would only repeat what is said of that.
        Key::ExclusiveMinimum => bounds.exclusive_minimum && bounds.minimum.is_none(),
        Key::ExclusiveMaximum => bounds.exclusive_maximum && bounds.maximum.is_none(),
        Key::Pattern => pattern.is_some() && pattern_error.is_none(),
        _ => schema.has_keyword(key.keyword()),
    };
    let constraints = TABLE.iter().filter(|spec| spec.constrains.is_some());
    for key in constraints
        .map(|spec| spec.key)
        .filter(|key| is_judged_here(*key))
    {
        out.judge(&at.key(key.keyword()), verdict::constraint_fits(key, kind));
    }
    if out.count() == count {
        ranges(schema, kind, at, out);
    }
    if let Some(error) = pattern_error {
        out.syntax(&at.key("pattern"), error);
    }
    if let Some(bare) = pattern
        .filter(|_| out.count() == count)
        .and_then(without_delimiters)
    {
        let message = "the marks around this pattern are a part of it, so it matches nothing";
        out.add(
            Problem::UnsatisfiableConstraint,
            &at.key("pattern"),
            message,
            format!("leave them out: `{}`", quote(bare)),
        );
    }
    if let Some(format) = &schema.format {
        out.judge(&at.key("format"), verdict::format(format, kind));
    }
    if !kind.is_open() {
        parts(schema, kind, at, out);
    }
    if kind == Kind::Object && !subject.preserves_unknown() {
        let resource = root || subject.is_embedded();
        required(schema, subject, resource, at, out);
        let declared = subject.fields().count();
        if let Some(min) = schema
            .min_properties
            .filter(|&min| !resource && out.count() == count && min > declared as i64)
        {
            let message =
                format!("`min_properties` is {min}, but the number of fields is {declared}");
            out.add(
                Problem::UnsatisfiableConstraint,
                &at.key("minProperties"),
                message,
                "lower it",
            );
        }
    }
    if let Some(max) = schema.max_properties.filter(|_| out.count() == count) {
        let required = schema.required().iter().collect::<HashSet<_>>().len();
        if required as i64 > max {
            let message = format!(
                "`max_properties` is {max}, but the number of required fields is {required}"
            );
            out.add(
                Problem::UnsatisfiableConstraint,
                &at.key("maxProperties"),
                message,
                "raise it, or make some optional",
            );
        }
    }
}

/// What is inside a pattern like `/^a$/`, which was copied with JavaScript's slashes or kubebuilder's quotes.
fn without_delimiters(pattern: &str) -> Option<&str> {
    let inside = |mark| pattern.strip_prefix(mark)?.strip_suffix(mark);
    let bare = ['/', '`', '"', '\''].into_iter().find_map(inside)?;
    // An alternative may match where the anchored part can't.
    (bare.starts_with('^') && !bare.contains('|')).then_some(bare)
}

fn ranges(schema: &Schema, kind: Kind, at: &Pointer<'_>, out: &mut Findings) {
    let bounds = schema.bounds();
    if bounds.exclusive_minimum {
        let verdict = verdict::exclusive_flag(Key::ExclusiveMinimum, bounds.minimum.is_some());
        out.judge(&at.key("exclusiveMinimum"), verdict);
    }
    if bounds.exclusive_maximum {
        let verdict = verdict::exclusive_flag(Key::ExclusiveMaximum, bounds.maximum.is_some());
        out.judge(&at.key("exclusiveMaximum"), verdict);
    }
    if let Some(factor) = bounds.multiple_of {
        out.judge(&at.key("multipleOf"), verdict::multiple_of(factor, kind));
    }
    if let Some(maximum) = bounds.maximum
        && out.judge(&at.key("maximum"), verdict::maximum(maximum))
    {
        out.judge_pair(
            &at.key("maximum"),
            &at.key("minimum"),
            verdict::bounds(&bounds, kind),
        );
    }
    for measure in [Measure::Length, Measure::Items, Measure::Properties] {
        let [min_keyword, max_keyword] = measure.markers().map(Key::keyword);
        let (min, max) = schema.size_bounds(measure);
        if let Err(failure) = verdict::size_bounds(measure, min, max) {
            let finding = out.failure(&at.key(max_keyword), &failure);
            if min.is_some() {
                finding.relate(&at.key(min_keyword));
            }
        }
    }
}

/// Schemas for parts that a value of this kind does not have.
fn parts(schema: &Schema, kind: Kind, at: &Pointer<'_>, out: &mut Findings) {
    let mut stray = |present: bool, keyword| {
        if present {
            let message = format!(
                "`{keyword}` does nothing here, since this is {}",
                kind.noun()
            );
            out.add(
                Problem::InapplicableConstraint,
                &at.key(keyword),
                message,
                "remove it, or correct the type",
            );
        }
    };
    stray(kind != Kind::Array && schema.items.is_some(), "items");
    if !kind.is_object() {
        stray(schema.fields().next().is_some(), "properties");
        stray(
            schema.additional_properties.is_some(),
            "additionalProperties",
        );
        stray(!schema.required().is_empty(), "required");
    }
}

/// A required field that is not declared is pruned before it is looked for.
fn required(
    schema: &Schema,
    subject: &Schema,
    resource: bool,
    at: &Pointer<'_>,
    out: &mut Findings,
) {
    for (i, name) in schema.required().iter().enumerate() {
        if subject.field(name).is_none() && !(resource && is_implicit(name)) {
            let nearest = out.nearest_field(name, subject);
            let help = verdict::no_such_field(
                Problem::UnsatisfiableConstraint,
                Arg::Words(""),
                name,
                nearest,
            )
            .help();
            let message = format!(
                "`required` names `{}`, but there is no such field, so it is never present",
                quote(name)
            );
            out.add(
                Problem::UnsatisfiableConstraint,
                &at.key("required").index(i),
                message,
                help.as_str(),
            );
        }
    }
}
