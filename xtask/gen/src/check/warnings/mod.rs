//! The warnings that one version of a CRD shows: what the server accepts, but does not do what it
//! says.
//!
//! They are looked for last, and only in a CRD that has no errors. `subresources` and `columns`
//! judge a version. `walk` visits each `node` of its schema, and judges its `numbers`, its `texts`
//! with their `patterns`, its `collections`, its `combinators` and its `rules`. All draw on one
//! `allowance` of work.
//!
//! A false warning is worse than a missed one, so each rests on what is certain, or on a value that
//! the schema admits and that shows the fault. `samples` makes such values.

mod allowance;
mod collections;
mod columns;
mod combinators;
mod node;
mod numbers;
mod patterns;
mod rules;
mod samples;
mod subresources;
mod texts;
mod walk;

use std::collections::HashSet;

use crdsmith_rules::{Level, Problem};
use crdsmith_schema::openapi::version::{given_schema, has_status};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use self::allowance::Allowance;
use super::finding::{Finding, Findings};

/// The warnings of `crd`, which has no errors. `earlier` is what the other checks found.
pub(super) fn check(crd: &CustomResourceDefinition, earlier: &[Finding]) -> Vec<Finding> {
    let mut findings = Findings::default();
    let mut allowance = Allowance::default();
    let spec = Pointer::Root.key("spec");
    let list = spec.key("versions");
    let any_has_status = crd.spec.versions.iter().any(has_status);
    let is_namespaced = crd.spec.scope != "Cluster";

    for (index, version) in crd.spec.versions.iter().enumerate() {
        let Some(root) = given_schema(version) else {
            continue;
        };
        let pointer = list.index(index);
        if version.served {
            // Where only some versions have the subresource, that is a disagreement among them.
            if !any_has_status {
                subresources::check_status(version, root, &pointer, &mut findings);
            }
            subresources::check_scale(version, root, &pointer, &mut findings);
            columns::check(version, root, is_namespaced, &pointer, &mut findings);
        }
        walk::check(version, root, &pointer, &mut allowance, &mut findings);
    }

    let lints = earlier.iter().filter(|found| found.level == Level::Lint);
    let linted: HashSet<&str> = lints.map(|lint| lint.place.pointer.as_str()).collect();
    let mut warnings = findings.into_vec();
    warnings.retain(|warning| !restates_a_lint(warning, &linted));
    warnings
}

/// Whether a lint on the same keyword has said it. One rule can hold several mistakes, so a warning
/// on just one of its comparisons stands.
fn restates_a_lint(warning: &Finding, linted: &HashSet<&str>) -> bool {
    let is_on_a_comparison = matches!(
        warning.problem,
        Problem::ImpossibleComparison | Problem::OrderedAsText | Problem::UnreliableEquality
    );
    !is_on_a_comparison && linted.contains(warning.place.pointer.as_str())
}
