//! Where the served versions of a CRD disagree. All of these are warnings.
//!
//! The server judges a request only by the version that it names. So what one version lacks, any
//! client can pass by: its `subresources`, or a constraint, which makes it `looser`. And `kubectl`
//! shows the `columns` of the preferred version alone.
//!
//! A webhook may move any field, so a CRD alone tells which fields go together only if it has none.
//! For types with `convert` markers, `linked` gets that from the markers. `looser` reads each
//! version as an `outline`, and has `keywords` and `clauses` judge its constraints and its rules.

mod clauses;
mod columns;
mod keywords;
mod linked;
mod looser;
mod outline;
mod served;
mod subresources;
mod unconverted;

use crdsmith_schema::openapi::has_webhook;
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinitionSpec;

pub use self::linked::converted;
use super::finding::Findings;

/// `list` is the pointer of the versions.
pub(super) fn check(
    spec: &CustomResourceDefinitionSpec,
    list: &Pointer<'_>,
    findings: &mut Findings,
) {
    let served = served::by_priority(spec, list);
    subresources::check(&served, findings);
    columns::check(&served, findings);
    if !has_webhook(spec) {
        unconverted::check(&served, findings);
    }
}
