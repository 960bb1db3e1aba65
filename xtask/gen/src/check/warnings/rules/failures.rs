//! Rules and message expressions that end in an error.
//!
//! Each warning has a witness: a sample on which the error occurs, and that the schema and its
//! other rules admit once it is complete. Only errors that a guard should prevent count. A text
//! that `duration(..)` can't parse is refused, which is what its rule is for, unless the schema
//! admits that very form on purpose.

use std::collections::BTreeSet;
use std::ops::Range;

use crdsmith_cel::{Access, escape};
use crdsmith_evaluate::{self as evaluate, RuntimeError};
use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::value::{quote, show};

use super::expression::{Expression, field_names};
use super::rule::Rule;
use super::sight::Premise;
use super::trial::{Case, Trial};
use crate::check::cel::Run;
use crate::check::finding::Finding;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::Node;
use crate::check::warnings::samples::{UNPARSED, complete};

/// How many failing cases of one rule are tried as witnesses.
const MAX_ATTEMPTS: usize = 24;

/// How the evaluator's reason begins, and the guard that prevents it.
const CURES: [(&str, &str); 6] = [
    (
        "no such key",
        "read it only where it is set, as in `!has(a.b) || ..`, `!('b' in a) || ..` or `a.?b.orValue(..)`",
    ),
    (
        "index out of bounds",
        "test the list's `size()` first, or add `min_items`",
    ),
    (
        "division by zero",
        "test the divisor first, or give it a `minimum` of 1",
    ),
    (
        "modulus by zero",
        "test the divisor first, or give it a `minimum` of 1",
    ),
    (
        "optional.none()",
        "test `hasValue()` first, or use `orValue(..)`",
    ),
    (
        "no such overload",
        "test the value's type first, as in `type(a) == int ? .. : ..` or `a == null || ..`, or convert it with `string(a)`",
    ),
];

/// `other_rules` judges each witness.
pub(super) fn of_rule<'s>(
    node: Node<'s, '_>,
    rule: &Rule<'_>,
    other_rules: &mut Run<'s>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    let test = &rule.test;
    let trial = Trial::of(node, rule, &[test], Premise::Any, allowance)?;
    let mut attempts = 0..MAX_ATTEMPTS;
    let failure = |case: &Case, allowance: &mut Allowance| {
        let result = case.evaluate(node, rule, test, &BTreeSet::new(), allowance);
        reason(result).filter(|reason| cure(reason).is_some())
    };
    for case in &trial.cases {
        if failure(case, allowance).is_none() {
            continue;
        }
        attempts.next()?;
        if is_guarded_from_above(node, test, allowance) {
            return None;
        }
        let Some(whole) = completed(node, case, allowance) else {
            continue;
        };
        let Some(reason) = failure(&whole, allowance) else {
            continue;
        };
        let sizes = node.schema.rules().iter().map(|other| other.rule.len());
        allowance.spend(sizes.sum())?;
        let mut values = [&whole.new].into_iter().chain(&whole.old);
        if !values.any(|value| other_rules.may_refuse(node.schema, value, node.is_root())) {
            let message = format!(
                "this rule fails with `{}` {}",
                quote(&reason),
                describe(case, rule)
            );
            let mut warning = rule.warn(Problem::RuleCanError, message, cure(&reason)?);
            warning.place.range = missing_field(test, &reason);
            return Some(warning);
        }
    }
    None
}

/// A message expression runs when its rule gives `false`.
pub(super) fn of_message(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    let expression = rule.message.as_ref()?;
    // There the server gives the two expressions different values of `oldSelf`.
    if rule.has_optional_old_self() {
        return None;
    }
    let trial = Trial::of(
        node,
        rule,
        &[&rule.test, expression],
        Premise::Any,
        allowance,
    )?;
    let mut attempts = 0..MAX_ATTEMPTS;
    let failure = |case: &Case, allowance: &mut Allowance| {
        let mut evaluate = |part| case.evaluate(node, rule, part, &BTreeSet::new(), allowance);
        let is_refused = evaluate(&rule.test).and_then(|value| value.bool()) == Ok(false);
        is_refused.then(|| reason(evaluate(expression)))?
    };
    for case in &trial.cases {
        if failure(case, allowance).is_none() {
            continue;
        }
        attempts.next()?;
        if let Some(whole) = completed(node, case, allowance)
            && let Some(reason) = failure(&whole, allowance)
        {
            let message = format!(
                "this message is lost, as it fails with `{}` {}",
                quote(&reason),
                describe(case, rule)
            );
            let help = cure(&reason).unwrap_or("use only what is there whenever the rule refuses");
            let pointer = rule.pointer(Key::MessageExpression);
            let mut warning = Finding::new(Problem::MessageCanError, pointer, message, help);
            warning.place.range = missing_field(expression, &reason);
            return Some(warning);
        }
    }
    None
}

/// Why an evaluation fails, if it would on the server too.
fn reason(result: Result<evaluate::Value, RuntimeError>) -> Option<String> {
    match result {
        Err(RuntimeError::Failed(reason)) => Some(reason),
        _ => None,
    }
}

/// `case` with all that the schema requires, which may be just what the expression missed.
fn completed(node: Node<'_, '_>, case: &Case, allowance: &mut Allowance) -> Option<Case> {
    let new = complete(node.schema, &case.new, allowance)?;
    let old = match &case.old {
        Some(old) => Some(complete(node.schema, old, allowance)?),
        None => None,
    };
    Some(Case { new, old })
}

fn cure(reason: &str) -> Option<&'static str> {
    let is_quoted = |text: &&str| reason.starts_with(&format!("'{text}' is not a valid"));
    if UNPARSED.iter().any(is_quoted) {
        return Some(
            "handle that form first, or narrow the schema: a duration has no unit above `h`",
        );
    }
    let (_, cure) = CURES.iter().find(|(start, _)| reason.starts_with(start))?;
    Some(cure)
}

/// Whether a rule on a node above may rule the witness out, as it names something that is read.
fn is_guarded_from_above(
    node: Node<'_, '_>,
    test: &Expression<'_>,
    allowance: &mut Allowance,
) -> bool {
    let own_fields = test
        .reads()
        .filter_map(|(read, _)| field_names(read).last());
    let mut names: BTreeSet<String> = own_fields.filter_map(escape).collect();
    if names.is_empty() {
        names.extend(escape(node.name));
    }
    let mut rules_above = node.ancestors.iter().flat_map(|above| above.rules());
    rules_above.any(|above| {
        let has_allowance = allowance.scan(&above.rule).is_some();
        let mut words = above.rule.split(|c: char| c != '_' && !c.is_alphanumeric());
        !has_allowance || words.any(|word| names.contains(word))
    })
}

fn describe(case: &Case, rule: &Rule<'_>) -> String {
    let new = show(&case.new);
    match &case.old {
        Some(old) => format!("when `self` is {new} and `oldSelf` is {}", show(old)),
        None if rule.is_transition() => format!("when `self` is {new} and there is no `oldSelf`"),
        None => format!("when `self` is {new}"),
    }
}

/// Where the expression first names the key that `reason` says is missing.
fn missing_field(expression: &Expression<'_>, reason: &str) -> Option<Range<usize>> {
    let key = reason.strip_prefix("no such key: ")?;
    let mut last_steps = expression.reads().filter_map(|(read, _)| read.steps.last());
    let step =
        last_steps.find(|step| matches!(&step.access, Access::Field(name) if name == key))?;
    Some(step.range.clone())
}
