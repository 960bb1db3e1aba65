//! What an expression can cost on one object: its estimate, times how often it can run.

use std::collections::HashMap;

use crdsmith_cel::Program;
use crdsmith_schema::cel::{budget, sizes};
use crdsmith_schema::openapi::Schema;

/// A bound to take for a node, in place of its own.
#[derive(Clone, Copy)]
pub(super) struct Assumption {
    pub bound: u64,
    /// The size that the server reckons with for that bound.
    pub size: u64,
}

/// Assumptions, by the [`sizes::id`] of their nodes.
pub(super) type Assumed = HashMap<usize, Assumption>;

/// A rule or a message expression that compiles.
pub(crate) struct Expression<'s> {
    pub program: Program,
    pub source: &'s str,
    pub pointer: String,
    pub role: Role<'s>,
}

/// What an expression is for, which decides how often it is counted.
pub(crate) enum Role<'s> {
    /// It counts for each value that it can run on.
    Rule {
        /// The lists and maps around it.
        collections: Vec<&'s Schema>,
        /// The fewest bytes that its value takes.
        min_bytes: u64,
    },
    /// It counts once.
    Message,
}

impl Expression<'_> {
    /// The lists and maps whose sizes multiply its cost.
    pub(super) fn collections(&self) -> &[&Schema] {
        match &self.role {
            Role::Rule { collections, .. } => collections,
            Role::Message => &[],
        }
    }

    /// How many times it can run on one object.
    pub(super) fn runs(&self, assumed: &Assumed) -> u64 {
        let Role::Rule {
            collections,
            min_bytes,
        } = &self.role
        else {
            return 1;
        };
        let bounds = collections.iter().map(|collection| {
            let assumption = assumed.get(&sizes::id(collection));
            let assumed_bound = assumption.map(|assumption| assumption.bound);
            assumed_bound.or(sizes::bound(collection))
        });
        budget::runs(bounds, *min_bytes)
    }

    pub(super) fn cost(&self, assumed: &Assumed) -> u64 {
        let estimate = self
            .program
            .estimate(&mut |seen| match assumed.get(&seen.id) {
                Some(assumption) => assumption.size.min(seen.max_size),
                None => seen.max_size,
            });
        estimate.cost.saturating_mul(self.runs(assumed))
    }
}

pub(super) fn total(costs: impl Iterator<Item = u64>) -> u64 {
    costs.fold(0, u64::saturating_add)
}
