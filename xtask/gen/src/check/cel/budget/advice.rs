//! The cure for expressions that cost too much.
//!
//! It tries ever tighter bounds on all the sites that count, until the cost fits, and then takes
//! back each bound that is not needed. Sites that have no bound yet are tried alone first.

use std::collections::HashSet;

use crdsmith_cel::ast::Expr;
use crdsmith_rules::facts::Measure;
use crdsmith_schema::cel::sizes;
use crdsmith_schema::pointer::RULES;
use crdsmith_schema::value::quote;

use super::expression::{Assumed, Assumption, Expression, total};
use super::sites::Site;
use crate::check::finding::Finding;

/// Bounds to try together.
#[derive(Clone, Copy)]
struct Trial {
    /// For lists and maps.
    count: u64,
    /// For strings.
    length: u64,
}

/// The most generous comes first.
const TRIALS: [Trial; 10] = [
    Trial::new(1000, 4096),
    Trial::new(256, 1024),
    Trial::new(100, 253),
    Trial::new(64, 253),
    Trial::new(32, 253),
    Trial::new(32, 63),
    Trial::new(16, 63),
    Trial::new(8, 63),
    Trial::new(4, 32),
    Trial::new(2, 16),
];

impl Trial {
    const fn new(count: u64, length: u64) -> Self {
        Self { count, length }
    }

    /// These bounds, on the sites that have none as tight.
    fn assume(self, sites: &[&Site<'_>]) -> Assumed {
        let mut assumed = Assumed::new();
        for site in sites {
            let bound = match sizes::measure(site.schema) {
                Measure::Items | Measure::Properties => self.count,
                Measure::Length => self.length,
            };
            if sizes::bound(site.schema).is_none_or(|present| present > bound) {
                let size = sizes::size(site.schema, bound);
                assumed.insert(sizes::id(site.schema), Assumption { bound, size });
            }
        }
        assumed
    }
}

/// A bound to set.
struct Cure<'a> {
    site: &'a Site<'a>,
    bound: u64,
}

/// Gives `finding` its help: what would bring the total of `expressions` within `budget`. The
/// finding is on the first of them.
pub(super) fn advise(
    finding: &mut Finding,
    expressions: &[&Expression<'_>],
    budget: u64,
    sites: &[Site<'_>],
) {
    let counted = sites_that_count(expressions, sites);
    let mut unbounded = counted.clone();
    unbounded.retain(|site| sizes::bound(site.schema).is_none());
    let cures =
        search(expressions, budget, &unbounded).or_else(|| search(expressions, budget, &counted));
    match cures {
        Some(cures) => advise_bounds(finding, &cures),
        None => advise_rewriting(finding, expressions[0]),
    }
}

/// The sites whose sizes the cost of `expressions` depends on.
fn sites_that_count<'a>(
    expressions: &[&Expression<'_>],
    sites: &'a [Site<'a>],
) -> Vec<&'a Site<'a>> {
    let mut ids = HashSet::new();
    for expression in expressions {
        ids.extend(expression.collections().iter().copied().map(sizes::id));
        expression.program.estimate(&mut |seen| {
            ids.insert(seen.id);
            seen.max_size
        });
    }
    let counts = |site: &&Site<'_>| ids.contains(&sizes::id(site.schema));
    sites.iter().filter(counts).collect()
}

/// The most generous bounds on `sites` that meet the budget, without those that it does not need.
fn search<'a>(
    expressions: &[&Expression<'_>],
    budget: u64,
    sites: &[&'a Site<'a>],
) -> Option<Vec<Cure<'a>>> {
    let fits = |assumed: &Assumed| {
        let costs = expressions
            .iter()
            .map(|expression| expression.cost(assumed));
        total(costs) <= budget
    };
    let mut assumed = TRIALS.iter().map(|trial| trial.assume(sites)).find(fits)?;
    let mut cures = Vec::new();
    for site in sites.iter().rev() {
        let id = sizes::id(site.schema);
        if let Some(assumption) = assumed.remove(&id)
            && !fits(&assumed)
        {
            assumed.insert(id, assumption);
            cures.push(Cure {
                site,
                bound: assumption.bound,
            });
        }
    }
    cures.reverse();
    Some(cures)
}

fn advise_bounds(finding: &mut Finding, cures: &[Cure<'_>]) {
    let by_field = cures.chunk_by(|a, b| a.site.field == b.site.field);
    let settings: Vec<String> = by_field.map(describe_markers).collect();
    finding.help = format!("set {}; smaller bounds do too", settings.join(" and "));

    // The second place is the first field to change, other than the one that has the rule.
    let rule_pointer = &finding.place.pointer;
    let (holder, _) = rule_pointer.rsplit_once(RULES).unwrap_or_default();
    let elsewhere = cures
        .iter()
        .find(|cure| cure.site.field_pointer() != Some(holder));
    if let Some(cure) = elsewhere {
        finding.relate(&cure.site.pointer);
    }
}

/// Names the markers of one field, and the field.
fn describe_markers(cures: &[Cure<'_>]) -> String {
    let markers: Vec<String> = cures
        .iter()
        .map(|cure| cure.site.marker(cure.bound))
        .collect();
    let field = cures[0].site.field.trim_start_matches('.');
    format!("`{}` on `{}`", markers.join(", "), quote(field))
}

fn advise_rewriting(finding: &mut Finding, expression: &Expression<'_>) {
    let estimate = expression.program.estimate(&mut |seen| seen.max_size);
    let Some(id) = estimate.sizeless else {
        let help = "no bound on a field is enough, so use fewer nested loops or fewer rules";
        finding.help = help.to_owned();
        return;
    };
    let node = &expression.program.ast()[id];
    let value = &expression.source[node.range.clone()];
    finding.help = format!(
        "the server knows no size for `{}`, whatever the bounds: {}",
        quote(value),
        give_size(value, &node.expr)
    );
    finding.place.range = Some(node.range.clone());
}

/// What to write for `value`, whose size the server takes to be endless.
fn give_size(value: &str, expr: &Expr) -> String {
    if value.starts_with("string(") {
        return "build the text with `'.. %s'.format([..])`".to_owned();
    }
    let libraries = ["quantity(", "ip(", "cidr(", "url("];
    if libraries.iter().any(|call| value.starts_with(call)) {
        return "compare two such values in lists, as in `[a] == [b]`".to_owned();
    }
    let is_call_of = |name: &str| matches!(expr, Expr::Call(call) if call.name == name);
    if is_call_of("lists.range") {
        return "give it a literal count, or loop with `all(i, v, ..)`".to_owned();
    }
    if is_call_of("slice") {
        return "start it before its end, and within the list's `max_items`".to_owned();
    }
    let field = value.rsplit('.').next().unwrap_or_default();
    let as_reserved_word = format!("__{field}__");
    if crdsmith_cel::escape(field).as_ref() == Some(&as_reserved_word) {
        return format!("write `{as_reserved_word}` for `{field}`");
    }
    let help = "read the field itself, with `has(..)` in place of `.?`, \
                and a condition in place of `filter`";
    help.to_owned()
}
