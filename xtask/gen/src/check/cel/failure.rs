//! The findings for a rule that does not hold: it gives `false`, or it gives no value.

use crdsmith_evaluate::RuntimeError;
use crdsmith_rules::Problem;
use crdsmith_rules::path::{self, To};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use crate::check::finding::Finding;

/// `message` trimmed, unless it is then empty or has several lines.
pub(super) fn one_line(message: &str) -> Option<&str> {
    let message = message.trim();
    (!message.is_empty() && !message.contains('\n')).then_some(message)
}

/// A rule's source, fit for a message.
fn quoted_source(rule: &ValidationRule) -> String {
    let words: Vec<&str> = rule.rule.split_whitespace().collect();
    quote(&words.join(" "))
}

/// The finding for a rule that gives `false`. It stands at the rule's `fieldPath`.
pub(super) fn refusal(
    rule: &ValidationRule,
    computed: Option<&str>,
    pointer: &Pointer<'_>,
) -> Finding {
    let source = quoted_source(rule);
    let written = rule.message.as_deref().and_then(one_line);
    let mut finding = match computed.or(written) {
        Some(message) => {
            let message = message.replace(char::is_control, " ");
            let help = format!("the rule is `{source}`");
            Finding::new(Problem::FailedRule, pointer, message, help)
        }
        None => Finding::new(
            Problem::FailedRule,
            pointer,
            format!("failed rule: {source}"),
            "",
        ),
    };
    let field_path = rule.field_path.as_deref().unwrap_or_default();
    for step in path::field_path(field_path).unwrap_or_default() {
        if let To::Field(name) = step.to {
            finding.place.pointer += &Pointer::Root.key(&name).to_string();
        }
    }
    finding
}

/// The finding for a rule that gives no value.
pub(super) fn breakdown(
    rule: &ValidationRule,
    error: &RuntimeError,
    pointer: &Pointer<'_>,
) -> Finding {
    let problem = match error {
        RuntimeError::Failed(_) | RuntimeError::OverBudget => Problem::FailedRule,
        RuntimeError::Unsupported(_) | RuntimeError::TooMuchWork => Problem::UnevaluatedRule,
    };
    let message = match error {
        RuntimeError::Failed(reason) => &format!("a rule fails with an error: {}", quote(reason)),
        RuntimeError::OverBudget => "the rules cost more on this value than the server allows",
        RuntimeError::Unsupported(reason) => &format!("a rule can't be evaluated: {reason}"),
        RuntimeError::TooMuchWork => {
            "a rule takes too much work to evaluate, so no later rule is run"
        }
    };
    let help = format!("the rule is `{}`", quoted_source(rule));
    Finding::new(problem, pointer, message, help)
}
