//! Slips that show in the shape of a rule: a guard that requires its field, a frozen field that can
//! be removed, a search in which each item finds itself, and a `fieldPath` to a field that is not
//! read.

use crdsmith_cel::ast::{Expr, Id, Loop};
use crdsmith_cel::escape;
use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_rules::path::{self, To};
use crdsmith_schema::build::IMMUTABLE;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::expression::{Expression, field_names};
use super::rule::Rule;
use crate::check::finding::Finding;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::{Node, forbids_change, may_be_absent};

/// Words by which a rule's message says that it means to require a field.
const REQUIRING: [&str; 8] = [
    "require",
    "be set",
    "specif",
    "provide",
    "present",
    "must have",
    "must set",
    "empty",
];

/// `has(self.max) && self.min <= self.max`, where `!has(self.max) || ..` was meant.
pub(super) fn requires_guarded_field(node: Node<'_, '_>, rule: &Rule<'_>) -> Option<Finding> {
    let test = &rule.test;
    let Expr::Logic {
        decisive: false,
        terms,
    } = test.expr(test.program.ast().root)
    else {
        return None;
    };
    let guard = *terms.first()?;
    let presence = test.presence(guard)?;
    let name = presence.name.as_str();
    let is_own_field = presence.object.read.steps.is_empty();
    // Go's types leave `spec` optional, and a rule is how they require it.
    let is_spec = node.is_root() && name == "spec";
    let said = rule
        .written
        .message
        .as_deref()
        .unwrap_or_default()
        .to_lowercase();
    let is_meant = is_spec || REQUIRING.iter().any(|words| said.contains(words));
    if !is_own_field || is_meant || !may_be_absent(node.schema, name) {
        return None;
    }

    let is_the_field = |id: Id| {
        let operand = test.operand(id);
        operand.is_some_and(|operand| field_names(operand.read).eq([name]))
    };
    let is_tested_for_emptiness = test.comparisons().any(|comparison| {
        is_the_field(comparison.left) && means_empty(test, comparison.left, comparison.right)
    });
    if !test.ids().any(is_the_field) || is_tested_for_emptiness {
        return None;
    }
    let message = format!(
        "`{}` is optional, but this refuses every object that lacks it",
        quote(name)
    );
    let help = format!(
        "write `!{} || ..` to check it only when it is set, or make it required",
        test.quote(guard)
    );
    Some(rule.warn_at(test.range(guard), Problem::RuleForcesField, message, help))
}

/// Whether a comparison of `value` with `constant` asks if there is anything in it.
fn means_empty(test: &Expression<'_>, value: Id, constant: Id) -> bool {
    let is_size = test.operand(value).is_some_and(|operand| operand.is_size);
    let constant = test.json(constant).unwrap_or_default();
    constant == "" || (is_size && (constant == 0 || constant == 1))
}

/// A hand-written `self == oldSelf` on an optional field, which runs only while the field is set.
/// The marker `immutable` is judged where it is written.
pub(super) fn can_be_removed(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    let is_of_the_marker = rule.written.message.as_deref() == Some(IMMUTABLE);
    if !forbids_change(rule.written) || is_of_the_marker {
        return None;
    }
    let parent = node.ancestors.last()?;
    let is_field = parent
        .field(node.name)
        .is_some_and(|field| std::ptr::eq(field, node.schema));
    // Go's types leave `spec` optional, and an object without it is of no use.
    let is_top_level = node.ancestors.len() == 1;
    if !is_field || is_top_level || !may_be_absent(parent, node.name) {
        return None;
    }
    let name = escape(node.name)?;
    let mut rules_above = node.ancestors.iter().flat_map(|above| above.rules());
    let may_hold_it = |above: &ValidationRule| {
        allowance.scan(&above.rule).is_none()
            || forbids_change(above)
            || (above.rule.contains(node.name) && crdsmith_cel::is_transition(&above.rule))
    };
    if rules_above.any(may_hold_it) {
        return None;
    }
    let message = "this runs only while the field is set, so two updates change it: one removes \
                   it, and one adds it anew";
    let help = format!("add the rule `!has(oldSelf.{name}) || has(self.{name})` to its parent");
    Some(rule.warn(Problem::RemovableImmutable, message, help))
}

/// A test for duplicates that forgets that each item is in its own list, as in
/// `self.all(a, self.exists(b, a.name == b.name))`.
pub(super) fn finds_itself(rule: &Rule<'_>) -> Option<Finding> {
    let test = &rule.test;
    test.ids().find_map(|id| {
        let outer = Quantifier::at(test, id)?;
        let inner = Quantifier::at(test, outer.body)?;
        let comparison = test.comparison(inner.body)?;
        let left = test.operand(comparison.left)?;
        let right = test.operand(comparison.right)?;
        let source = |id| &test.source[test.range(id)];
        let variable = |id| source(id).split('.').next();
        let mut compared = [comparison.left, comparison.right].map(variable);
        let mut declared = [outer.fold, inner.fold].map(|fold| Some(fold.first.as_str()));
        compared.sort_unstable();
        declared.sort_unstable();
        let is_one_list = source(outer.fold.over) == source(inner.fold.over);
        if !is_one_list || compared != declared || !std::ptr::eq(left.read, right.read) {
            return None;
        }
        let is_equal = test.call(inner.body, "==").is_some();
        let is_unequal = test.call(inner.body, "!=").is_some();
        let outcome = match inner.fold.name.as_str() {
            "exists" if is_equal => "true",
            "all" if is_unequal => "false",
            _ => return None,
        };
        let message = format!("each item is compared with itself too, so this is always {outcome}");
        let help = "to keep items unique, use `exists_one` with `==`, or a `list_map_key`";
        let range = test.range(outer.body);
        Some(rule.warn_at(range, Problem::ImpossibleComparison, message, help))
    })
}

/// `all` or `exists`, with one variable.
struct Quantifier<'e> {
    fold: &'e Loop,
    /// What is tested of each item.
    body: Id,
}

impl<'e> Quantifier<'e> {
    fn at(test: &'e Expression<'_>, id: Id) -> Option<Self> {
        let Expr::Loop(fold) = test.expr(id) else {
            return None;
        };
        let Expr::Logic { terms, .. } = test.expr(fold.step) else {
            return None;
        };
        let body = *terms.last()?;
        fold.second.is_none().then_some(Self { fold, body })
    }
}

/// A `fieldPath` that sends the user to a field which has no part in the rule.
pub(super) fn misleading_field_path(rule: &Rule<'_>) -> Option<Finding> {
    let steps = path::field_path(rule.written.field_path.as_deref()?).ok()?;
    let To::Field(blamed) = &steps.first()?.to else {
        return None;
    };
    let test = &rule.test;
    let is_whole = |id: Id| {
        test.operand(id)
            .is_some_and(|whole| whole.read.steps.is_empty())
    };
    let takes_the_whole = test.ids().any(|id| {
        let expr = test.expr(id);
        !matches!(expr, Expr::Select { .. }) && expr.children().into_iter().any(is_whole)
    });
    let first_names = test
        .reads()
        .filter_map(|(read, _)| field_names(read).next());
    let first_names: Vec<&str> = first_names.collect();
    if takes_the_whole || first_names.contains(&blamed.as_str()) {
        return None;
    }
    let message = format!(
        "a refusal would blame `{}`, which the rule does not read",
        quote(blamed)
    );
    let help = format!(
        "name a field that it reads, such as `.{}`",
        quote(first_names.last()?)
    );
    let pointer = rule.pointer(Key::FieldPath);
    Some(Finding::new(
        Problem::MisleadingFieldPath,
        pointer,
        message,
        help,
    ))
}
