//! What some rules say of every value.
//!
//! That is known only after an exhaustive trial. A case whose result is unknown counts both as one
//! that may pass and as one that may not.

use crdsmith_evaluate::RuntimeError;
use serde_json::Value;

use super::expression::Expression;
use super::rule::Rule;
use super::sight::{Premise, blind_spots};
use super::trial::Trial;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::Node;

/// What some rules say of all values.
pub(super) struct Tally {
    /// The new value of each case that they may accept.
    pub acceptable: Vec<Value>,
    /// Whether they surely accept each case.
    pub accepts_all: bool,
}

impl Tally {
    /// Of several `rules`, none reads `oldSelf`.
    pub fn of(
        node: Node<'_, '_>,
        rules: &[&Rule<'_>],
        premise: Premise,
        allowance: &mut Allowance,
    ) -> Option<Self> {
        let tests: Vec<&Expression<'_>> = rules.iter().map(|rule| &rule.test).collect();
        let trial = Trial::of(node, rules.first()?, &tests, premise, allowance)?;
        if !trial.is_exhaustive {
            return None;
        }
        let blind_spots_of = |test: &&Expression<'_>| blind_spots(node, test, &tests, premise);
        let blind: Vec<_> = tests.iter().map(blind_spots_of).collect();

        let mut tally = Self {
            acceptable: Vec::new(),
            accepts_all: true,
        };
        for case in trial.cases {
            let mut is_refused = false;
            for (rule, blind) in rules.iter().zip(&blind) {
                let result = case.evaluate(node, rule, &rule.test, blind, allowance);
                match result.and_then(|value| value.bool()) {
                    Ok(true) => continue,
                    Ok(false) | Err(RuntimeError::Failed(_)) => is_refused = true,
                    Err(error) if error.is_fatal() => return None,
                    Err(_) => {}
                }
                tally.accepts_all = false;
            }
            if !is_refused {
                tally.acceptable.push(case.new);
            }
        }
        Some(tally)
    }
}

/// Whether it is certain that no value passes all of `rules`.
pub(super) fn refuses_all(
    node: Node<'_, '_>,
    rules: &[&Rule<'_>],
    premise: Premise,
    allowance: &mut Allowance,
) -> bool {
    let tally = Tally::of(node, rules, premise, allowance);
    tally.is_some_and(|tally| tally.acceptable.is_empty())
}
