//! Refuses a hook that the server would refuse, or would never call as it is written.

use crdsmith_cel::{Type, match_condition};
use crdsmith_rules::Kubernetes;
use crdsmith_rules::names::{label_key, timeout_seconds};
use crdsmith_rules::{Finding, Problem};
use proc_macro2::Span;
use syn::{Lit, LitStr};

use super::handler::Handler;
use super::model::{Marker, Phase};
use crate::errors::Errors;
use crate::hints::alternatives;
use crate::syntax::first_span;

const MAX_CONDITIONS: usize = 64;
/// The subresources whose requests hold the object itself.
const SUBRESOURCES: [&str; 5] = [
    "status",
    "ephemeralcontainers",
    "resize",
    "approval",
    "finalize",
];

/// Checks each value, and that the operations and the methods go together.
pub fn marker(phase: &Phase, marker: &Marker, handler: &Handler, errors: &mut Errors) {
    refuse_foreign_keys(phase, marker, errors);
    check_operations(phase, marker, handler, errors);
    check_subresources(phase, marker, handler, errors);
    check_policies(marker, errors);
    refuse_optional_that_fails(marker, errors);
    check_timeout(marker, errors);
    marker.named().check(errors);
    check_conditions(marker, errors);
}

fn refuse_foreign_keys(phase: &Phase, marker: &Marker, errors: &mut Errors) {
    for key in phase.foreign_keys {
        if let Some(span) = marker.given.span_of(key) {
            let message = format!("a {} has no `{key}`", phase.grammar.name);
            errors.push(invalid(span, message, "remove it"));
        }
    }
}

fn check_operations(phase: &Phase, marker: &Marker, handler: &Handler, errors: &mut Errors) {
    let known = Vec::from_iter(phase.operations.iter().map(|(operation, _)| *operation));
    let noun = format!("an operation of a {}", phase.grammar.name);
    if errors.fails(|errors| check_words(&marker.operations, &known, &noun, errors)) {
        return;
    }
    if handler.operations(phase).is_empty() {
        let (_, method) = phase.operations[0];
        let message = format!("this {} has no method to call", phase.grammar.name);
        let help = format!("add `async fn {method}`");
        errors.push(invalid(first_span(&handler.ty), message, help));
        return;
    }
    if !marker.operations.is_empty() {
        match_operations_to_methods(phase, marker, handler, errors);
    }
}

/// Each stated operation needs its method, and each method an operation.
fn match_operations_to_methods(
    phase: &Phase,
    marker: &Marker,
    handler: &Handler,
    errors: &mut Errors,
) {
    let mut called = Vec::new();
    for (operation, method) in phase.operations {
        let Some(word) = word_in(&marker.operations, operation) else {
            continue;
        };
        called.push(method);
        if handler.method(method).is_none() {
            let message = format!("nothing answers for `{operation}`");
            let help = format!("add `async fn {method}`");
            errors.push(invalid(word.span(), message, help));
        }
    }
    let is_idle = |method| handler.method(method).is_some() && !called.contains(&&method);
    let idle = phase.operations.iter().find(|(_, method)| is_idle(*method));
    if let Some(((operation, method), key)) = idle.zip(marker.given.span_of("operations")) {
        let message = format!("`{method}` would never be called");
        let help = format!("add `{operation}`, or remove `operations`");
        errors.push(invalid(key, message, help));
    }
}

fn check_subresources(phase: &Phase, marker: &Marker, handler: &Handler, errors: &mut Errors) {
    if let Some(scale) = word_in(&marker.subresources, "scale") {
        let message = "`scale` holds a Scale, and not the object";
        let help = "remove it: a validator of updates is asked about scaling anyway";
        errors.push(invalid(scale.span(), message, help));
        return;
    }
    let noun = "a subresource that holds the object";
    check_words(&marker.subresources, &SUBRESOURCES, noun, errors);
    if let Some(first) = marker.subresources.first()
        && handler.operations(phase) == ["delete"]
    {
        let message = "a subresource is only ever updated";
        errors.push(invalid(first.span(), message, "add `async fn validate`"));
    }
}

fn check_policies(marker: &Marker, errors: &mut Errors) {
    let policies = [
        (
            &marker.failure_policy,
            ["Fail", "Ignore"],
            "a failure policy",
        ),
        (
            &marker.side_effects,
            ["None", "NoneOnDryRun"],
            "a class of side effects",
        ),
        (
            &marker.reinvocation_policy,
            ["Never", "IfNeeded"],
            "a reinvocation policy",
        ),
    ];
    for (policy, known, noun) in policies {
        check_words(policy.as_slice(), &known, noun, errors);
    }
}

fn refuse_optional_that_fails(marker: &Marker, errors: &mut Errors) {
    let fails = match &marker.failure_policy {
        Some(policy) => policy.value() == "Fail",
        None => !marker.given.is_garbled && !marker.given.has("failure_policy"),
    };
    if fails && let Some(span) = marker.given.span_of("optional") {
        let message = "an operator that starts without this hook would fail every write";
        errors.push(invalid(span, message, "add `failure_policy = \"Ignore\"`"));
    }
}

/// Any other expression than a literal is left to `const` code.
fn check_timeout(marker: &Marker, errors: &mut Errors) {
    let Some(timeout) = &marker.timeout_seconds else {
        return;
    };
    match timeout.literal() {
        Some(Lit::Int(seconds)) => {
            let seconds = seconds.base10_parse().unwrap_or(i64::MAX);
            errors.judge(timeout.span(), timeout_seconds(seconds));
        }
        Some(_) => errors.push(invalid(
            timeout.span(),
            "this is no whole number of seconds",
            "use 1 to 30",
        )),
        None => {}
    }
}

fn check_conditions(marker: &Marker, errors: &mut Errors) {
    let conditions = &marker.match_conditions;
    if let Some(extra) = conditions.get(MAX_CONDITIONS) {
        let message = format!("a hook may have {MAX_CONDITIONS} match conditions");
        errors.push(invalid(extra.name.span(), message, "join some with `&&`"));
    }
    for (index, condition) in conditions.iter().enumerate() {
        let name = condition.name.value();
        let span = condition.name.span();
        let mut earlier = conditions[..index].iter();
        if label_key(&name).is_err() {
            let message = format!("`{name}` is not a condition's name");
            let help = "write it as a label's key, as in `not-a-node`";
            errors.push(invalid(span, message, help));
        } else if earlier.any(|other| other.name.value() == name) {
            let message = format!("two conditions are named `{name}`");
            errors.push(invalid(span, message, "rename one"));
        }
        // Only the generator knows which servers are to be supported.
        let checked = match_condition(&condition.expr.value(), &Type::Dyn, Kubernetes::NEWEST);
        if let Err(mistakes) = checked {
            for mistake in mistakes {
                errors.push_in_string(&condition.expr, mistake);
            }
        }
    }
}

/// Each of `words` must be `known`, and be there once.
fn check_words(words: &[LitStr], known: &[&str], noun: &str, errors: &mut Errors) {
    for (index, word) in words.iter().enumerate() {
        let text = word.value();
        if !known.contains(&text.as_str()) {
            let help = format!("use {}", alternatives(known.iter().copied()));
            errors.push(invalid(
                word.span(),
                format!("`{text}` is not {noun}"),
                help,
            ));
        } else if word_in(&words[..index], &text).is_some() {
            let message = format!("`{text}` is listed twice");
            errors.push(invalid(word.span(), message, "remove one"));
        }
    }
}

fn word_in<'a>(words: &'a [LitStr], text: &str) -> Option<&'a LitStr> {
    words.iter().find(|word| word.value() == text)
}

fn invalid(span: Span, message: impl Into<String>, help: impl Into<String>) -> Finding<Span> {
    Finding::new(Problem::InvalidHook, span, message, help)
}
