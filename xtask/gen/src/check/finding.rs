//! What a check finds.

use std::fmt::Display;

use crdsmith_rules::SyntaxError;
use crdsmith_rules::{Failure, Problem, Verdict, text};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::InJson;
use crdsmith_schema::value::HINTS;

/// One mistake in a CRD or an object. An error is one that the server refuses.
pub type Finding = crdsmith_rules::Finding<InJson>;

/// The findings so far.
#[derive(Debug, Default)]
pub(super) struct Findings {
    all: Vec<Finding>,
    errors: usize,
}

impl Findings {
    pub fn push(&mut self, finding: Finding) -> &mut Finding {
        self.errors += usize::from(finding.is_error());
        self.all.push_mut(finding)
    }

    pub fn add(
        &mut self,
        problem: Problem,
        at: &dyn Display,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.push(Finding::new(problem, at, message, help))
    }

    pub fn failure(&mut self, at: &dyn Display, failure: &Failure<'_>) -> &mut Finding {
        self.add(
            failure.problem,
            at,
            failure.message().as_str(),
            failure.help().as_str(),
        )
    }

    pub fn syntax(&mut self, at: &dyn Display, error: SyntaxError) {
        self.push(error.map(|range| InJson {
            pointer: at.to_string(),
            range: Some(range),
        }));
    }

    /// Records a failed verdict, and tells whether it passed.
    pub fn judge(&mut self, at: &dyn Display, verdict: Verdict<'_>) -> bool {
        verdict
            .map_err(|failure| self.failure(at, &failure))
            .is_ok()
    }

    /// Like [`judge`](Self::judge), for a verdict on two places.
    pub fn judge_pair(
        &mut self,
        at: &dyn Display,
        other: &dyn Display,
        verdict: Verdict<'_>,
    ) -> bool {
        verdict
            .map_err(|failure| self.failure(at, &failure).relate(other))
            .is_ok()
    }

    /// The field of `schema` that `name` probably stands for. Only early findings get one, to keep the work linear.
    pub fn nearest_field<'s>(&self, name: &str, schema: &'s Schema) -> Option<&'s str> {
        (self.count() < HINTS)
            .then(|| text::nearest_of(name, schema.fields().map(|(name, _)| name)))?
    }

    /// How many there are, lints included.
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// How many are errors. A lint may be allowed, so only an error may keep another error from being looked for.
    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn into_vec(self) -> Vec<Finding> {
        self.all
    }
}
