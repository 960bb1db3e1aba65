//! Rules that pass every value, or refuse every one of some sort: each that is new, or unchanged,
//! or lacks some field.

use std::collections::BTreeSet;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::pointer::property_pointer;
use crdsmith_schema::value::quote;

use super::expression::{Expression, field_names};
use super::rule::Rule;
use super::sight::Premise;
use super::tally::{Tally, refuses_all};
use crate::check::finding::Finding;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::{Node, may_be_absent};

/// A rule on the root that no object passes without its status.
pub(super) fn needs_status(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    let runs_on_creation = !rule.is_transition() || rule.has_optional_old_self();
    if !node.drops_status || !runs_on_creation {
        return None;
    }
    let mut reads = rule.test.reads().map(|(read, _)| read);
    let status = reads.find(|read| !read.old && field_names(read).eq(["status"]))?;
    if !refuses_all(node, &[rule], Premise::Created, allowance) {
        return None;
    }
    let message = "this rule needs `status`, which the status subresource drops from every new \
                   object, so none can be created";
    let help = "start it with `!has(self.status) || `";
    Some(rule.warn_at(
        status.range.clone(),
        Problem::RuleNeedsStatus,
        message,
        help,
    ))
}

/// The first thing that is wrong with what one rule says.
pub(super) fn of_rule(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    if let Some(tally) = Tally::of(node, &[rule], Premise::Any, allowance) {
        let always_set = always_set_field(node, rule);
        let reason = match &always_set {
            Some(name) => format!("`{}` is always set, so ", quote(name)),
            None => String::new(),
        };
        let warning = if tally.acceptable.is_empty() {
            let message = format!("{reason}no value that the schema admits passes this rule");
            let help = "correct the rule, or the constraints on what it reads";
            Some(rule.warn(Problem::RuleNeverPasses, message, help))
        } else if tally.accepts_all && !is_harmless(rule) {
            let message = format!("{reason}every value that the schema admits passes this rule");
            let help = "correct the rule, or remove it if the schema says it all";
            Some(rule.warn(Problem::RuleAlwaysPasses, message, help))
        } else if always_set.is_some() && !rule.is_transition() {
            forced_field(node, rule, &tally, &reason)
        } else {
            None
        };
        if let Some(mut warning) = warning {
            if let Some(name) = always_set {
                let field = format!("{}{}", node.pointer, property_pointer(&name));
                warning.relate(format!("{field}/default"));
            }
            return Some(warning);
        }
    }
    if !rule.is_transition() {
        return None;
    }
    refuses_unchanged(node, rule, allowance).or_else(|| on_list_key(node, rule, allowance))
}

/// The server finds an item's old value by its key, so no rule sees a key change.
fn on_list_key(node: Node<'_, '_>, rule: &Rule<'_>, allowance: &mut Allowance) -> Option<Finding> {
    let [.., list, _item] = node.ancestors else {
        return None;
    };
    let is_key = list.list_map_keys().iter().any(|key| key == node.name);
    if !is_key || rule.has_optional_old_self() {
        return None;
    }
    let tally = Tally::of(node, &[rule], Premise::Unchanged, allowance)?;
    let message = "this is a key of its list, so an item with another value is a new item, and the \
                   rule never sees a change";
    let help = "remove it, or put a rule on the list, as in \
                `oldSelf.all(old, self.exists(new, new.name == old.name))`";
    tally
        .accepts_all
        .then(|| rule.warn(Problem::RuleAlwaysPasses, message, help))
}

/// Whether a transition rule only forbids a change that the schema rules out too. `immutable`
/// writes such rules, for a field that has a default or just one value.
fn is_harmless(rule: &Rule<'_>) -> bool {
    let test = &rule.test;
    let mut schemas = test.reads().filter_map(|(_, schema)| schema);
    let has_one_value = schemas.any(|schema| {
        schema.members().len() == 1
            || (schema.minimum.is_some() && schema.minimum == schema.maximum)
    });
    let compares_values = test
        .comparisons()
        .any(|comparison| test.operand(comparison.left).is_some());
    rule.is_transition() && (has_one_value || !compares_values)
}

/// A field of `self` that the rule tests with `has`, though no object lacks it.
fn always_set_field(node: Node<'_, '_>, rule: &Rule<'_>) -> Option<String> {
    let mut tests = rule.test.ids().filter_map(|id| rule.test.presence(id));
    let found = tests.find(|presence| {
        let is_own = presence.object.read.steps.is_empty();
        let field = node.schema.field(&presence.name);
        let is_never_null = field.is_some_and(|field| !field.is_nullable());
        is_own && is_never_null && !may_be_absent(node.schema, &presence.name)
    })?;
    Some(found.name)
}

/// An optional field that each acceptable object has, or that none has.
fn forced_field(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    tally: &Tally,
    reason: &str,
) -> Option<Finding> {
    let tests = rule.test.ids().filter_map(|id| rule.test.presence(id));
    for presence in tests.filter(|presence| presence.object.read.steps.is_empty()) {
        let name = presence.name.as_str();
        if node.schema.field(name).is_none() || !may_be_absent(node.schema, name) {
            continue;
        }
        let mut objects = tally.acceptable.iter();
        let consequence = if objects.clone().all(|object| object.get(name).is_none()) {
            "has"
        } else if objects.all(|object| object.get(name).is_some()) {
            "lacks"
        } else {
            continue;
        };
        let message = format!(
            "{reason}this refuses every object that {consequence} `{}`",
            quote(name)
        );
        let help = "test the field's value, or make it optional with no default";
        return Some(rule.warn(Problem::RuleForcesField, message, help));
    }
    None
}

/// A transition rule runs on each update of the object, whether or not its own value changes.
fn refuses_unchanged(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    if !refuses_all(node, &[rule], Premise::Unchanged, allowance) {
        return None;
    }
    let message = "this rule refuses a value that has not changed, so it blocks each update of \
                   another field, a label or a finalizer";
    let help = "let an unchanged value pass, as `>=` does and `>` does not";
    Some(rule.warn(Problem::RuleRefusesUnchanged, message, help))
}

/// Two rules of one node that no value passes together.
pub(super) fn of_all(
    node: Node<'_, '_>,
    rules: &[&Rule<'_>],
    allowance: &mut Allowance,
) -> Option<Finding> {
    let plain: Vec<&Rule<'_>> = rules
        .iter()
        .copied()
        .filter(|rule| !rule.is_transition())
        .collect();
    for (index, later) in plain.iter().enumerate() {
        for earlier in &plain[..index] {
            allowance.spend(earlier.test.ids().count() + later.test.ids().count())?;
            if read_alike(&earlier.test, &later.test)
                && refuses_all(node, &[earlier, later], Premise::Any, allowance)
            {
                let message = "no value passes both this rule and another";
                let mut warning =
                    later.warn(Problem::RuleNeverPasses, message, "correct one of them");
                warning.relate(earlier.pointer(Key::Expr));
                return Some(warning);
            }
        }
    }
    None
}

/// Whether one of them reads no field of `self` that the other does not.
fn read_alike(a: &Expression<'_>, b: &Expression<'_>) -> bool {
    let [a, b] = [a, b].map(|test| {
        let names = test
            .reads()
            .filter_map(|(read, _)| field_names(read).next());
        names.collect::<BTreeSet<&str>>()
    });
    a.is_subset(&b) || b.is_subset(&a)
}
