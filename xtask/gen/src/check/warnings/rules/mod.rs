//! Rules that can't fail, can't pass, or end in an error.
//!
//! An `expression` is a compiled rule that knows which schema node each of its operands is. Some
//! slips show in its `comparisons`, in the `order` that it gives to texts, or in its `shape`. For
//! the rest there is a `trial`, which evaluates it on samples. A `tally` says what holds for all
//! values, as far as the `sight` of the samples reaches, and `verdicts` and `defaults` judge that.
//! `failures` looks for one value on which the rule ends in an error.

mod comparisons;
mod defaults;
mod expression;
mod failures;
mod order;
mod rule;
mod shape;
mod sight;
mod tally;
mod trial;
mod verdicts;

use self::rule::Rule;
use super::allowance::Allowance;
use super::node::Node;
use crate::check::cel::Run;
use crate::check::finding::Findings;

/// Checks the rules on `node`, each alone and then all together.
pub(super) fn check<'s>(
    node: Node<'s, '_>,
    run: &mut Run<'s>,
    allowance: &mut Allowance,
    findings: &mut Findings,
) {
    let rules = Rule::all_on(node);
    let mut sound = Vec::new();
    for rule in &rules {
        let mut slips = comparisons::check(rule, allowance);
        slips.extend(order::check(node, rule, allowance));
        // A wrong comparison often makes the whole rule constant, which needs no second warning.
        if slips.is_empty() {
            let slip = verdicts::needs_status(node, rule, allowance)
                .or_else(|| failures::of_rule(node, rule, run, allowance))
                .or_else(|| verdicts::of_rule(node, rule, allowance))
                .or_else(|| defaults::check(node, rule, allowance))
                .or_else(|| shape::can_be_removed(node, rule, allowance))
                .or_else(|| shape::finds_itself(rule))
                .or_else(|| shape::requires_guarded_field(node, rule));
            slips.extend(slip);
        }
        if slips.is_empty() {
            sound.push(rule);
        }
        findings.extend(slips);
        findings.extend(Vec::from_iter(failures::of_message(node, rule, allowance)));
        findings.extend(Vec::from_iter(shape::misleading_field_path(rule)));
    }
    findings.extend(Vec::from_iter(verdicts::of_all(node, &sound, allowance)));
}
