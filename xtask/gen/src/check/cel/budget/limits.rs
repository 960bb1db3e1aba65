//! Holds each expression, and all of a version's together, to the server's budgets.

use std::cmp::Reverse;

use crdsmith_rules::Problem;
use crdsmith_schema::cel::budget::{EXPRESSION_BUDGET, SCHEMA_BUDGET};
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::pointer::Pointer;

use super::advice::advise;
use super::expression::{Assumed, Expression, Role, total};
use super::sites::{self, Site};
use crate::check::finding::{Finding, Findings};

/// The most expressions that advice on the total looks at.
const MAX_ADVISED: usize = 100;

/// An expression and its cost, with the bounds as they are.
struct Costed<'a> {
    expression: &'a Expression<'a>,
    cost: u64,
}

/// Reports the expressions of the schema `root` that cost too much, or else that their total does.
pub(crate) fn check(
    expressions: &[Expression<'_>],
    root: &Schema,
    pointer: &Pointer<'_>,
    out: &mut Findings,
) {
    let mut costed = Vec::new();
    for expression in expressions {
        let cost = expression.cost(&Assumed::new());
        costed.push(Costed { expression, cost });
    }
    let sum = total(costed.iter().map(|costed| costed.cost));
    let is_too_dear = |costed: &&Costed<'_>| costed.cost > EXPRESSION_BUDGET;
    let too_dear: Vec<_> = costed.iter().filter(is_too_dear).collect();
    if too_dear.is_empty() && sum <= SCHEMA_BUDGET {
        return;
    }
    let sites = sites::collect(root, pointer);
    if too_dear.is_empty() {
        out.push(total_finding(costed, sum, &sites));
        return;
    }
    for costed in too_dear {
        out.push(expression_finding(costed, &sites));
    }
}

fn expression_finding(costed: &Costed<'_>, sites: &[Site<'_>]) -> Finding {
    let expression = costed.expression;
    let what = match expression.role {
        Role::Rule { .. } => "rule",
        Role::Message => "message expression",
    };
    let estimate = excess(costed.cost, EXPRESSION_BUDGET);
    let mut message = format!("this {what} costs too much: the server's estimate is {estimate}");
    let runs = expression.runs(&Assumed::new());
    if runs > 1 {
        message += &format!(", as it can run {runs} times on one object");
    }
    let mut finding = Finding::new(Problem::RuleCost, &expression.pointer, message, "");
    advise(&mut finding, &[expression], EXPRESSION_BUDGET, sites);
    finding
}

fn total_finding(mut costed: Vec<Costed<'_>>, sum: u64, sites: &[Site<'_>]) -> Finding {
    // The dearest expressions, enough of them that bounds on those alone can make up the excess.
    costed.sort_by_key(|costed| Reverse(costed.cost));
    let mut dearest = Vec::new();
    let mut cost_of_others = sum;
    for Costed { expression, cost } in costed.into_iter().take(MAX_ADVISED) {
        if cost_of_others <= SCHEMA_BUDGET - EXPRESSION_BUDGET {
            break;
        }
        dearest.push(expression);
        cost_of_others -= cost;
    }
    let estimate = excess(sum, SCHEMA_BUDGET);
    let message =
        format!("together, this version's rules cost {estimate}, and this one costs the most");
    let mut finding = Finding::new(Problem::TotalRuleCost, &dearest[0].pointer, message, "");
    let budget = SCHEMA_BUDGET.saturating_sub(cost_of_others);
    advise(&mut finding, &dearest, budget, sites);
    finding
}

fn excess(cost: u64, budget: u64) -> String {
    if cost / budget >= 100 {
        format!("more than 100 times the budget of {budget}")
    } else {
        format!("{cost} against a budget of {budget}")
    }
}
