//! A node's constraints, against its type and each other.

use std::collections::HashSet;

use crdsmith_rules::facts::{Constraint, Kind, Measure};
use crdsmith_rules::{Arg, Problem, pattern, verdict};
use crdsmith_schema::value::{Pointer, Schema, SchemaExt, quote};

use super::Findings;
use super::metadata::is_implicit;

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
    let mut fits = |present: bool, constraint, keyword| {
        if present {
            out.judge(&at.key(keyword), verdict::constraint_fits(constraint, kind));
        }
    };
    fits(bounds.minimum.is_some(), Constraint::Minimum, "minimum");
    fits(bounds.maximum.is_some(), Constraint::Maximum, "maximum");
    fits(
        bounds.exclusive_minimum && bounds.minimum.is_none(),
        Constraint::ExclusiveMinimum,
        "exclusiveMinimum",
    );
    fits(
        bounds.exclusive_maximum && bounds.maximum.is_none(),
        Constraint::ExclusiveMaximum,
        "exclusiveMaximum",
    );
    fits(
        bounds.multiple_of.is_some(),
        Constraint::MultipleOf,
        "multipleOf",
    );
    fits(
        schema.min_length.is_some(),
        Constraint::MinLength,
        "minLength",
    );
    fits(
        schema.max_length.is_some(),
        Constraint::MaxLength,
        "maxLength",
    );
    fits(
        pattern.is_some() && pattern_error.is_none(),
        Constraint::Pattern,
        "pattern",
    );
    fits(schema.min_items.is_some(), Constraint::MinItems, "minItems");
    fits(schema.max_items.is_some(), Constraint::MaxItems, "maxItems");
    fits(
        schema.min_properties.is_some(),
        Constraint::MinProperties,
        "minProperties",
    );
    fits(
        schema.max_properties.is_some(),
        Constraint::MaxProperties,
        "maxProperties",
    );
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
        let verdict =
            verdict::exclusive_flag(Constraint::ExclusiveMinimum, bounds.minimum.is_some());
        out.judge(&at.key("exclusiveMinimum"), verdict);
    }
    if bounds.exclusive_maximum {
        let verdict =
            verdict::exclusive_flag(Constraint::ExclusiveMaximum, bounds.maximum.is_some());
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
    for (measure, min_keyword, max_keyword) in [
        (Measure::Length, "minLength", "maxLength"),
        (Measure::Items, "minItems", "maxItems"),
        (Measure::Properties, "minProperties", "maxProperties"),
    ] {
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
