//! `lost_subresource`: a served version lacks a subresource that another has.
//!
//! A version that lacks the fields which the subresource works on can't have it, and is not asked
//! to.

use crdsmith_rules::{Problem, path};
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::openapi::version::{has_status, scale};

use super::served::{Counterpart, Served};
use crate::check::finding::Findings;

pub(super) fn check(served: &[Served<'_>], findings: &mut Findings) {
    for lacking in served {
        check_status(lacking, served, findings);
        check_scale(lacking, served, findings);
    }
}

fn check_status(lacking: &Served<'_>, served: &[Served<'_>], findings: &mut Findings) {
    if has_status(lacking.version) || lacking.root.field("status").is_none() {
        return;
    }
    let Some(other) = served.iter().find(|other| has_status(other.version)) else {
        return;
    };
    let message = format!(
        "`{}` lacks the status subresource of `{}`, so whoever can write an object through it can \
         write its status",
        lacking.name(),
        other.name()
    );
    let help = "add `subresource(status)` to this version";
    let pointer = lacking.name_pointer();
    let finding = findings.add(Problem::LostSubresource, &pointer, message, help);
    finding.relate(format!("{}/subresources/status", other.pointer));
}

fn check_scale(lacking: &Served<'_>, served: &[Served<'_>], findings: &mut Findings) {
    if scale(lacking.version).is_some() {
        return;
    }
    let Some(other) = served.iter().find(|other| could_scale_as(lacking, other)) else {
        return;
    };
    let message = format!(
        "`{}` lacks the scale subresource of `{}`, so `kubectl scale` and autoscalers fail on it",
        lacking.name(),
        other.name()
    );
    let help = "add `subresource(scale(..))` to this version";
    let pointer = lacking.name_pointer();
    let finding = findings.add(Problem::LostSubresource, &pointer, message, help);
    finding.relate(format!("{}/subresources/scale", other.pointer));
}

/// Whether `other` has the scale subresource, on fields that `lacking` has too.
fn could_scale_as(lacking: &Served<'_>, other: &Served<'_>) -> bool {
    let Some(scale) = scale(other.version) else {
        return false;
    };
    let has_field =
        |text: &str| lacking.counterpart(other, &path::scale(text)) != Counterpart::Missing;
    has_field(&scale.spec_replicas_path) && has_field(&scale.status_replicas_path)
}
