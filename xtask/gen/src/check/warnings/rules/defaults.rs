//! Defaults that fail a rule above them, whatever else an object has.

use crdsmith_cel::ast::Expr;
use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::value::quote;
use serde_json::Value;

use super::rule::Rule;
use super::sight::{Defaulted, Premise};
use super::tally::refuses_all;
use crate::check::finding::Finding;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::Node;

/// The most defaults that one warning shows.
const MAX_SHOWN: usize = 6;

/// The warning stands on the last default that the rule reads, and shows the others too.
pub(super) fn check(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Option<Finding> {
    // An empty default of the node's own takes these defaults, and a lint has judged that.
    let own_default = node.schema.default_value().and_then(Value::as_object);
    if rule.is_transition() || own_default.is_some_and(|fields| fields.is_empty()) {
        return None;
    }
    let mut defaults: Vec<Defaulted> = Vec::new();
    for (read, _) in rule.test.reads() {
        let found = Defaulted::on_the_way(node.schema, read);
        if defaults.len() < MAX_SHOWN {
            defaults.extend(found.filter(|found| !defaults.contains(found)));
        }
    }
    // Under `exists`, another item can make up for one that takes its defaults.
    let is_other_loop = |id| matches!(rule.test.expr(id), Expr::Loop(fold) if fold.name != "all");
    let is_in_a_list = defaults.iter().any(|default| default.is_in_a_list);
    if is_in_a_list && rule.test.ids().any(is_other_loop) {
        return None;
    }
    // Kubernetes' own types default a name to `""`, and a rule that refuses that asks for a name.
    if defaults.iter().all(|default| default.is_empty_text) {
        return None;
    }
    let (last, others) = defaults.split_last()?;
    if !refuses_all(node, &[rule], Premise::Defaults, allowance) {
        return None;
    }

    let names = defaults
        .iter()
        .map(|default| format!("`{}`", quote(&default.path)));
    let names = names.collect::<Vec<_>>().join(" and ");
    let message = if others.is_empty() {
        format!("the default of {names} fails a rule, so an object that leaves it out is refused")
    } else {
        format!("the defaults of {names} fail a rule, so an object that leaves them out is refused")
    };
    let pointer_of = |default: &Defaulted| format!("{}{}", node.pointer, default.pointer);
    let help = "change a default, or the rule";
    let mut warning = Finding::new(Problem::ConflictingDefault, pointer_of(last), message, help);
    warning.relate(rule.pointer(Key::Expr));
    warning.involved = others
        .iter()
        .map(|other| pointer_of(other).into())
        .collect();
    Some(warning)
}
