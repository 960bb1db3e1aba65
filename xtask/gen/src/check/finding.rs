//! What a check finds, and the list that collects it.
//!
//! One mistake should give one finding, so a check often skips what an earlier finding makes
//! meaningless. The list keeps two counts for that. An error may hide anything. A lint can be
//! allowed, so it may hide only other slips. A warning stops nothing, so it hides nothing.

use std::fmt::Display;

use crdsmith_rules::{Failure, Kubernetes, Problem, SyntaxError, Verdict, text};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::InJson;
use crdsmith_schema::value::HINTS;

/// One mistake in a CRD or an object. An error is one that the server refuses.
pub type Finding = crdsmith_rules::Finding<InJson>;

/// The findings so far.
#[derive(Debug, Default)]
pub(super) struct Findings {
    /// The release of the server whose verdict they are.
    pub kubernetes: Kubernetes,
    list: Vec<Finding>,
    errors: usize,
    errors_and_lints: usize,
}

impl Findings {
    /// None yet, on a server of this release.
    pub fn on(kubernetes: Kubernetes) -> Self {
        Self {
            kubernetes,
            ..Self::default()
        }
    }

    /// Records a finding, and lends it back to be given a second place.
    pub fn push(&mut self, finding: Finding) -> &mut Finding {
        self.errors += usize::from(finding.is_error());
        self.errors_and_lints += usize::from(finding.level.stops());
        self.list.push_mut(finding)
    }

    /// Records the findings of a check that has a list of its own.
    pub fn extend(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            self.push(finding);
        }
    }

    /// Records a finding at its problem's own level.
    pub fn add(
        &mut self,
        problem: Problem,
        pointer: &dyn Display,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.push(Finding::new(problem, pointer, message, help))
    }

    /// Records the failure of one of the rules that `const` code shares.
    pub fn failure(&mut self, pointer: &dyn Display, failure: &Failure<'_>) -> &mut Finding {
        self.push(Finding::of(failure, pointer))
    }

    /// Records a mistake inside the string at `pointer`.
    pub fn syntax(&mut self, pointer: &dyn Display, error: SyntaxError) {
        self.push(error.map(|range| InJson {
            pointer: pointer.to_string(),
            range: Some(range),
        }));
    }

    /// Records a failed verdict. It tells whether the checks that build on this one can go on,
    /// which they can if it passed or only warned.
    pub fn judge(&mut self, pointer: &dyn Display, verdict: Verdict<'_>) -> bool {
        match verdict {
            Ok(()) => true,
            Err(failure) => !self.failure(pointer, &failure).level.stops(),
        }
    }

    /// Records a failed verdict on two places.
    pub fn judge_pair(
        &mut self,
        pointer: &dyn Display,
        related: &dyn Display,
        verdict: Verdict<'_>,
    ) {
        if let Err(failure) = verdict {
            self.failure(pointer, &failure).relate(related);
        }
    }

    /// The field of `schema` that `name` probably stands for. Only early findings get one, to keep
    /// the work linear.
    pub fn nearest_field<'s>(&self, name: &str, schema: &'s Schema) -> Option<&'s str> {
        if self.errors_and_lints >= HINTS {
            return None;
        }
        text::nearest_of(name, schema.fields().map(|(name, _)| name))
    }

    /// How many are errors. Only these may keep an error from being looked for.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// How many are errors or lints. Only these may keep a slip from being looked for.
    pub fn errors_and_lints(&self) -> usize {
        self.errors_and_lints
    }

    /// The findings, in the order that they were made.
    pub fn into_vec(self) -> Vec<Finding> {
        self.list
    }
}

#[cfg(test)]
mod tests {
    use crdsmith_rules::Level;
    use serde_json::json;

    use super::*;

    fn finding(level: Level) -> Finding {
        Finding {
            level,
            ..Finding::new(Problem::UnusableDefault, "/a", "wrong", "")
        }
    }

    #[test]
    fn a_warning_is_kept_but_counts_towards_hiding_nothing() {
        let mut findings = Findings::default();
        findings.push(finding(Level::Warning));
        assert_eq!([findings.errors(), findings.errors_and_lints()], [0, 0]);
        findings.push(finding(Level::Lint));
        assert_eq!([findings.errors(), findings.errors_and_lints()], [0, 1]);
        findings.push(finding(Level::Error));
        assert_eq!([findings.errors(), findings.errors_and_lints()], [1, 2]);
        assert_eq!(findings.into_vec().len(), 3);
    }

    #[test]
    fn errors_use_up_the_hints_and_warnings_do_not() {
        let schema = serde_json::from_value(json!({"properties": {"replicas": {}}})).unwrap();
        let mut findings = Findings::default();
        findings.extend(vec![finding(Level::Warning); HINTS]);
        assert_eq!(findings.nearest_field("replica", &schema), Some("replicas"));
        findings.extend(vec![finding(Level::Error); HINTS]);
        assert_eq!(findings.nearest_field("replica", &schema), None);
    }
}
