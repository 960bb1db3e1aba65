//! Evaluates expressions on the samples of what they read.

use std::collections::BTreeSet;

use crdsmith_cel::ast::Id;
use crdsmith_evaluate::{self as evaluate, RuntimeError, evaluate_blind};
use crdsmith_rules::facts::Measure;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde_json::Value;

use super::expression::Expression;
use super::rule::Rule;
use super::sight::Premise;
use crate::check::cel::{HOST, typed};
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::Node;
use crate::check::warnings::samples::{Defaults, Demand, Domain, Landmarks};

/// The most cases that are tried.
const MAX_CASES: usize = 1500;
/// How many are tried of a domain that has more.
const SPOT_CHECKS: usize = 200;
/// Larger expressions are not tried.
const MAX_NODES: usize = 1000;

/// A new value, and for a transition rule an old one. Each has only the parts that are read.
pub(super) struct Case {
    pub new: Value,
    pub old: Option<Value>,
}

/// The cases for some expressions on one node.
pub(super) struct Trial {
    pub cases: Vec<Case>,
    /// Whether every class of values has a case.
    pub is_exhaustive: bool,
}

impl Trial {
    /// The trial of `expressions`. They are those of `rule`, or else none of them reads `oldSelf`.
    pub fn of(
        node: Node<'_, '_>,
        rule: &Rule<'_>,
        expressions: &[&Expression<'_>],
        premise: Premise,
        allowance: &mut Allowance,
    ) -> Option<Self> {
        let size: usize = expressions.iter().map(|each| each.ids().count()).sum();
        if size > MAX_NODES {
            return None;
        }
        allowance.spend(size)?;
        // A pattern that can be searched is also cheap to compile.
        for pattern in expressions.iter().flat_map(|each| each.patterns()) {
            allowance.shortest_match(pattern).ok()?;
        }
        let mut demand = demand(expressions);
        if premise == Premise::Created {
            demand.fields.remove("status");
        }
        let defaults = match premise {
            Premise::Defaults => Defaults::Taken,
            _ => Defaults::Overridden,
        };
        let landmarks = landmarks(expressions);
        let domain = Domain::of(
            node.schema,
            node.is_root(),
            &demand,
            &landmarks,
            defaults,
            allowance,
        )?;

        let news = domain.count();
        let has_free_old = rule.is_transition() && premise == Premise::Any;
        let olds = if has_free_old {
            // The last is for an object that has no old value.
            news.saturating_add(rule.has_optional_old_self().into())
        } else {
            1
        };
        let count = news.saturating_mul(olds);
        let is_exhaustive = count <= MAX_CASES;
        let tried = if is_exhaustive { count } else { SPOT_CHECKS };
        allowance.spend(tried.checked_mul(domain.weight())?)?;

        let mut cases = Vec::new();
        for index in 0..tried {
            let number = if is_exhaustive {
                index
            } else {
                scatter(index) % count
            };
            let new = domain.nth(number % news)?;
            let old = match premise {
                Premise::Unchanged => Some(new.clone()),
                _ if has_free_old && number / news < news => domain.nth(number / news),
                _ => None,
            };
            cases.push(Case { new, old });
        }
        (!cases.is_empty()).then_some(Self {
            cases,
            is_exhaustive,
        })
    }
}

/// Spreads indexes over all numbers, the same on each run. The first case stays the first.
fn scatter(index: usize) -> usize {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    ((index as u64).wrapping_mul(GOLDEN) >> 8) as usize
}

impl Case {
    /// What `expression`, which is a part of `rule`, gives.
    pub fn evaluate(
        &self,
        node: Node<'_, '_>,
        rule: &Rule<'_>,
        expression: &Expression<'_>,
        blind: &BTreeSet<Id>,
        allowance: &mut Allowance,
    ) -> Result<evaluate::Value, RuntimeError> {
        let size = expression.program.ast().root + 1;
        allowance.spend(size).ok_or(RuntimeError::TooMuchWork)?;
        let as_seen = |json| typed(json, node.schema, node.is_root());
        let new = as_seen(&self.new);
        let mut old = self.old.as_ref().map(as_seen);
        if rule.has_optional_old_self() {
            old = Some(old.into());
        }
        evaluate_blind(
            &expression.program,
            blind,
            &new,
            old,
            HOST,
            &mut allowance.meter,
        )
    }
}

fn demand(expressions: &[&Expression<'_>]) -> Demand {
    let mut demand = Demand::default();
    for expression in expressions {
        for (read, _) in expression.reads() {
            demand.reach(&read.steps);
        }
        let operands = expression.ids().filter_map(|id| expression.operand(id));
        for size in operands.filter(|operand| operand.is_size) {
            demand.reach(&size.read.steps).is_measured = true;
        }
    }
    demand
}

fn landmarks(expressions: &[&Expression<'_>]) -> Landmarks {
    let mut landmarks = Landmarks::default();
    let mut compared = BTreeSet::new();
    for expression in expressions {
        for constant in expression.ids().filter_map(|id| expression.json(id)) {
            landmarks.numbers.extend(constant.as_f64());
            landmarks.texts.extend(constant.as_str().map(str::to_owned));
        }
        for schema in expression.reads().filter_map(|(_, schema)| schema) {
            add_bounds(schema, &mut landmarks.numbers);
            landmarks
                .numbers
                .extend(schema.default_value().and_then(Value::as_f64));
        }
        for comparison in expression.comparisons() {
            let sides = [comparison.left, comparison.right];
            if sides.iter().all(|side| expression.operand(*side).is_some()) {
                compared.extend(sides.map(|side| expression.quote(side)));
            }
        }
    }
    landmarks.numbers.sort_by(f64::total_cmp);
    landmarks.numbers.dedup();
    landmarks.spread = compared.len().max(1);
    landmarks
}

/// If some values meet a set of comparisons, then so do values near 0, a constant or a lower bound.
/// So an upper bound counts only if it keeps a number below 0.
fn add_bounds(schema: &Schema, numbers: &mut Vec<f64>) {
    numbers.extend(schema.minimum);
    let is_real = schema.type_name() == "number";
    numbers.extend(schema.maximum.filter(|maximum| is_real || *maximum <= 0.0));
    numbers.extend(
        schema
            .members()
            .iter()
            .take(100)
            .filter_map(|member| member.0.as_f64()),
    );
    for measure in Measure::ALL {
        numbers.extend(schema.sizes(measure).min.map(|min| min as f64));
    }
}
