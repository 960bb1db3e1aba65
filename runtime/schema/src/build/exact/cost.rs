//! Whether the server would take one of our rules, beside all the others in the schema.

use crdsmith_cel::{Expect, compile};
use crdsmith_rules::Kubernetes;
use crdsmith_rules::facts::Kind;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use crate::build::server;
use crate::cel::budget::{EXPRESSION_BUDGET, SCHEMA_BUDGET, runs};
use crate::cel::{sizes, types};
use crate::openapi::{Schema, SchemaExt};

/// Where a rule stands.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// The bound of each list and map around it.
    bounds: Vec<Option<u64>>,
    is_nested: bool,
}

impl Surroundings {
    /// The worst that they may be: a list with no bound.
    pub fn unknown() -> Self {
        Self {
            bounds: vec![None],
            is_nested: true,
        }
    }

    /// Those of a field, an item or a value of `parent`, which has these.
    pub fn inside(&self, parent: &Schema) -> Self {
        let mut bounds = self.bounds.clone();
        if matches!(parent.kind(), Kind::Array | Kind::Map) {
            bounds.push(sizes::bound(parent));
        }
        Self {
            bounds,
            is_nested: true,
        }
    }

    /// The highest estimate for one object among the supported servers, or `None` if one of them
    /// doesn't compile the rule on `node`.
    pub fn cost(&self, node: &Schema, rule: &ValidationRule) -> Option<u64> {
        let oldest = server::oldest();
        let mut highest = self.cost_on(oldest, node, rule)?;
        for later in oldest.later_ones() {
            highest = highest.max(self.cost_on(later, node, rule)?);
        }
        Some(highest)
    }

    /// Whether the rule is over budget, but only on an older server.
    pub fn is_too_dear_of_old(&self, node: &Schema, rule: &ValidationRule) -> bool {
        let is_too_dear = |cost: Option<u64>| cost.is_some_and(|cost| cost > EXPRESSION_BUDGET);
        server::oldest() < Kubernetes::DEFAULT
            && is_too_dear(self.cost(node, rule))
            && !is_too_dear(self.cost_on(Kubernetes::DEFAULT, node, rule))
    }

    fn cost_on(&self, kubernetes: Kubernetes, node: &Schema, rule: &ValidationRule) -> Option<u64> {
        let optional_old_self = rule.optional_old_self == Some(true);
        let seen = types::convert(node, !self.is_nested, kubernetes)?;
        let compiled = compile(
            &rule.rule,
            &seen,
            Expect::Bool,
            optional_old_self,
            kubernetes,
        );
        let once = compiled.ok()?.estimate(&mut |seen| seen.max_size).cost;
        Some(once.saturating_mul(runs(self.bounds.iter().copied(), seen.min_bytes)))
    }

    /// That of all the rules at and below `node`.
    fn total(&self, node: &Schema) -> u64 {
        let own = node.rules().iter().filter_map(|rule| self.cost(node, rule));
        let inside = self.inside(node);
        let fields = node.fields().map(|(_, field)| field);
        let children = fields.chain(node.items()).chain(node.values());
        let below = children.map(|child| inside.total(child));
        own.chain(below).fold(0, u64::saturating_add)
    }
}

/// What is left of a version's budget.
pub struct Budget<'a> {
    root: &'a Schema,
    /// It is reckoned when a rule first asks for more, which in most schemas none does.
    left: Option<u64>,
}

impl<'a> Budget<'a> {
    /// The budget of the rules in `root`.
    pub fn of(root: &'a Schema) -> Self {
        Self { root, left: None }
    }

    /// Takes what a rule that costs `cost` needs beyond the `freed` of the one that it replaces, and
    /// tells whether there was enough.
    pub fn spend(&mut self, cost: u64, freed: u64) -> bool {
        // Message expressions count too, and one expression's worth is left for them.
        let for_rules = SCHEMA_BUDGET - EXPRESSION_BUDGET;
        let spent = || Surroundings::default().total(self.root);
        let left = self
            .left
            .unwrap_or_else(|| for_rules.saturating_sub(spent()));
        let after = left.saturating_add(freed).checked_sub(cost);
        let after = after.filter(|_| cost <= EXPRESSION_BUDGET);
        self.left = after.or(Some(left));
        after.is_some()
    }
}
