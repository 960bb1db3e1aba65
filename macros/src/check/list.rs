//! One list of markers, whatever it stands on: each marker's value, and the markers against each
//! other.

use crdsmith_rules::markers::{Form, Key};
use crdsmith_rules::text::{did_you_mean, nearest_of};
use crdsmith_rules::{Finding, Problem, pattern, verdict};
use proc_macro2::{Ident, Span};
use syn::LitStr;

use crate::errors::Errors;
use crate::hints::belongs;
use crate::model::{CUTTING, JsonValue, Marker, Markers, Value};

/// The markers that give a `schemaless` value some schema.
const DESCRIBING: [Key; 4] = [
    Key::Type,
    Key::PreserveUnknownFields,
    Key::IntOrString,
    Key::Schema,
];

/// `has_failed` says that a marker here was refused, so one that seems to be missing may be that.
pub fn check(markers: &[Marker], has_failed: bool, errors: &mut Errors) {
    for (index, marker) in markers.iter().enumerate() {
        refuse_contradiction(marker, &markers[..index], errors);
        match marker.key {
            Key::Allow => {
                for name in marker.names() {
                    check_lint_name(name, errors);
                }
            }
            Key::Pattern => check_pattern(marker, errors),
            Key::Default => refuse_null_default(marker, errors),
            Key::Schemaless if !has_failed => refuse_empty_schema(marker, markers, errors),
            Key::Rule => check_rule(marker.parts(), errors),
            key if key.spec().form == Form::Nested => {
                check_nested(marker.parts(), has_failed, errors);
            }
            _ => {}
        }
    }
}

/// A marker that the parser admitted, and that can't stand here after all.
pub fn misplaced(marker: &Marker) -> Finding<Span> {
    misplaced_with(marker, belongs(marker.key.spec()))
}

/// The same, for a caller that knows better than the table where it goes.
pub fn misplaced_with(marker: &Marker, help: impl Into<String>) -> Finding<Span> {
    let message = format!("`{}` can't stand here", marker.key.name());
    Finding::new(Problem::MisplacedMarker, marker.name_span, message, help)
}

fn check_nested(parts: &[Marker], has_failed: bool, errors: &mut Errors) {
    for convert in parts.each(Key::Convert) {
        errors.push(misplaced(convert));
    }
    if let Some(default) = parts.find(Key::Default)
        && default.is_bare()
    {
        errors.push(Finding::new(
            Problem::MalformedMarker,
            default.name_span,
            "a bare `default` goes on a field or a type, whose `Default` it takes",
            "write `default = ..` here",
        ));
    }
    errors.allowing(parts, |errors| check(parts, has_failed, errors));
}

fn refuse_contradiction(marker: &Marker, earlier: &[Marker], errors: &mut Errors) {
    let mut rivalries = [&[Key::Optional, Key::Required][..], &CUTTING].into_iter();
    let Some(rivals) = rivalries.find(|keys| keys.contains(&marker.key)) else {
        return;
    };
    if let Some(rival) = rivals.iter().find(|key| earlier.has(**key)) {
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            marker.name_span,
            format!("`{}` contradicts `{}`", marker.key.name(), rival.name()),
            "remove one of them",
        ));
    }
}

/// One name in `allow(..)`.
fn check_lint_name(ident: &Ident, errors: &mut Errors) {
    let name = ident.to_string();
    let span = ident.span();
    match Problem::from_name(&name) {
        Some(problem) if problem.level().can_be_lifted() => {}
        Some(problem) => errors.push(Finding::new(
            Problem::MalformedMarker,
            span,
            format!("`{name}` is an error, which `allow` can't lift"),
            problem.cure(),
        )),
        None => errors.push(Finding::new(
            Problem::MalformedMarker,
            span,
            format!("there is no lint `{name}`"),
            unknown_lint_help(&name),
        )),
    }
}

fn unknown_lint_help(name: &str) -> String {
    let lints = Problem::ALL
        .iter()
        .filter(|problem| problem.level().can_be_lifted())
        .map(|problem| problem.name());
    match nearest_of(name, lints) {
        Some(nearest) => did_you_mean(nearest),
        None => "docs/problems.md lists them all".to_owned(),
    }
}

fn check_pattern(marker: &Marker, errors: &mut Errors) {
    if let Some(text) = marker.text()
        && let Err(error) = pattern::check(&text.value())
    {
        errors.push_in_string(text, error);
    }
}

fn refuse_null_default(marker: &Marker, errors: &mut Errors) {
    if let Value::Json(json) = &marker.value
        && matches!(json.value, JsonValue::Null)
    {
        errors.push(Finding::new(
            Problem::InvalidDefault,
            json.span,
            "the server drops a default of null",
            "remove it",
        ));
    }
}

fn refuse_empty_schema(schemaless: &Marker, markers: &[Marker], errors: &mut Errors) {
    if !DESCRIBING.iter().any(|key| markers.has(*key)) {
        errors.push(Finding::new(
            Problem::MissingMarker,
            schemaless.name_span,
            "`schemaless` leaves the schema empty, which the server refuses",
            "add `preserve_unknown_fields`, or a `type`",
        ));
    }
}

/// What is asked of a rule's parts as plain strings. `emit` parses the CEL in them.
fn check_rule(parts: &[Marker], errors: &mut Errors) {
    // A const is taken for some message.
    let message = match parts.find(Key::Message) {
        Some(message) => message.text().map_or("..".to_owned(), LitStr::value),
        None => String::new(),
    };
    for part in parts {
        let Some(text) = part.text().map(LitStr::value) else {
            continue;
        };
        let verdict = match part.key {
            Key::Expr => verdict::rule_expr(&text, &message),
            Key::Message => verdict::rule_message(&text),
            Key::MessageExpression => verdict::rule_message_expression(&text),
            Key::Reason => verdict::rule_reason(&text),
            _ => Ok(()),
        };
        errors.judge(part.span(), verdict);
    }
}
