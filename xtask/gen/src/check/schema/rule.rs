//! The parts of a validation rule that are not CEL.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Problem, SyntaxError, path, verdict};
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use crate::check::finding::Findings;
use crate::check::follow;

/// Checks one of the rules on `schema`.
pub(super) fn check(
    rule: &ValidationRule,
    schema: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let message = rule.message.as_deref().unwrap_or_default();
    let expression = rule.message_expression.as_deref().unwrap_or_default();
    let field_path = rule.field_path.as_deref().unwrap_or_default();

    let mut judge = |key: Key, verdict| findings.judge(&pointer.key(key.keyword()), verdict);
    judge(Key::Expr, verdict::rule_expr(&rule.rule, message));
    judge(Key::Message, verdict::rule_message(message));
    judge(
        Key::MessageExpression,
        verdict::rule_message_expression(expression),
    );
    if let Some(reason) = &rule.reason {
        judge(Key::Reason, verdict::rule_reason(reason));
    }
    if let Err(error) = follow_field_path(schema, field_path) {
        findings.syntax(&pointer.key(Key::FieldPath.keyword()), error);
    }
}

fn follow_field_path(schema: &Schema, field_path: &str) -> Result<(), SyntaxError> {
    let steps = path::field_path(field_path)?;
    follow::declared(schema, field_path, &steps, Problem::InvalidFieldPath)?;
    Ok(())
}
