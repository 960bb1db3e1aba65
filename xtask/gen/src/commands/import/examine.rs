//! Checks the input as the API server would.
//!
//! What it would refuse stops the import. A slip that it would accept is only noted, for the output
//! to `allow` it: the types must give back the CRD as it is.

use std::cell::LazyCell;

use crdsmith_rules::{Kubernetes, Level, Problem};
use crdsmith_schema::build::describe::same_but_for_docs;
use crdsmith_schema::openapi::{Schema, has_webhook, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionSpec,
};
use serde::Deserialize;

use super::hidden;
use super::lints::Lints;
use crate::check::{self, Finding};
use crate::io::findings::in_yaml::in_crd;
use crate::io::input::Crd;
use crate::io::report::Diagnostic;

/// A CRD that the server would accept.
pub struct Source<'a> {
    /// The CRD.
    pub crd: &'a CustomResourceDefinition,
    /// Its slips.
    pub lints: Lints,
}

/// Each of `crds` with its slips, or else each reason why a server of the release `oldest` would
/// refuse one of them.
pub fn all(crds: &[Crd], oldest: Kubernetes) -> Result<Vec<Source<'_>>, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut sources: Vec<_> = crds
        .iter()
        .map(|crd| alone(crd, oldest, &mut errors))
        .collect();
    for clash in check::together(crds.iter().map(|crd| &crd.definition)) {
        let one = &crds[clash.crd];
        let other = &crds[clash.other];
        if one.definition.spec.names.kind == other.definition.spec.names.kind {
            // Roots with one group and kind would be taken for the versions of one CRD.
            errors.push(in_crd(clash.finding, &one.document, &other.document));
        } else {
            sources[clash.crd].lints.add("", clash.finding.problem);
            sources[clash.other].lints.add("", clash.finding.problem);
        }
    }
    if errors.is_empty() {
        Ok(sources)
    } else {
        Err(errors)
    }
}

/// Notes the slips of `crd`, and adds its errors to `errors`.
fn alone<'a>(crd: &'a Crd, oldest: Kubernetes, errors: &mut Vec<Diagnostic>) -> Source<'a> {
    let mut lints = Lints::default();
    // What a later release refuses would be a compile error in the output, which no `allow` lifts.
    let refusals = LazyCell::new(|| check::errors(&crd.definition, Kubernetes::DEFAULT));
    for mut finding in check::crd_for(&crd.definition, oldest) {
        let is_about_it = |refusal: &Finding| refusal.place.pointer == finding.place.pointer;
        if finding.problem == Problem::DiffersByKubernetes && refusals.iter().any(is_about_it) {
            finding.level = Level::Error;
        }
        if finding.is_error() {
            errors.push(in_crd(finding, &crd.document, &crd.document));
        } else {
            lints.add(&finding.place.pointer, finding.problem);
        }
    }
    add_hidden(crd, &mut lints);
    if has_unconverted_versions(&crd.definition.spec) {
        lints.add("", Problem::UnconvertedVersions);
    }
    Source {
        crd: &crd.definition,
        lints,
    }
}

/// Adds the slips that a lint on the same node hides.
fn add_hidden(crd: &Crd, lints: &mut Lints) {
    for owner in lints.linted() {
        if owner.contains("/openAPIV3Schema")
            && let Some(node) = crd.document.value.pointer(&owner)
            && let Ok(schema) = Schema::deserialize(node)
        {
            for (key, problem) in hidden::slips(&schema) {
                lints.add(&format!("{owner}/{}", key.keyword()), problem);
            }
        }
    }
}

/// Whether the versions' schemas differ, with no webhook to convert between them.
fn has_unconverted_versions(spec: &CustomResourceDefinitionSpec) -> bool {
    if has_webhook(spec) {
        return false;
    }
    let mut neighbours = spec.versions.windows(2);
    neighbours.any(|pair| !same_but_for_docs(root_schema(&pair[0]), root_schema(&pair[1])))
}
