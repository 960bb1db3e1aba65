//! Subresources that are missing, or that fail on objects which the schema admits.

use crdsmith_rules::Problem;
use crdsmith_rules::path::{self, To};
use crdsmith_schema::openapi::version::scale;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::{Pointer, property_pointer, rule_pointer};
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinitionVersion as Version;

use super::node::{forbids_change, may_be_absent};
use crate::check::finding::Findings;

/// Checks the version at `pointer`, which has no status subresource.
pub(super) fn check_status(
    version: &Version,
    root: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    if root.field("status").is_none() {
        return;
    }
    let problem = Problem::StatusWithoutSubresource;
    let field = format!("{pointer}/schema/openAPIV3Schema/properties/status");
    let message = "there is a `status` field but no status subresource, so each write to \
                   `/status` is a 404";
    let help = "add `subresource(status)` to the root";
    let finding = findings.add(problem, &field, message, help);
    finding.relate(&pointer.key("name"));
    if scale(version).is_some() {
        finding
            .involved
            .push(format!("{pointer}/subresources/scale").into());
    }
}

/// Follows the path of the desired replicas, and judges each field on the way.
pub(super) fn check_scale(
    version: &Version,
    root: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let Some(scale) = scale(version) else { return };
    let path = &scale.spec_replicas_path;
    let path_pointer = format!("{pointer}/subresources/scale/specReplicasPath");
    let mut field_pointer = format!("{pointer}/schema/openAPIV3Schema");
    let mut object = root;
    let mut gap = None;
    for step in path::scale(path) {
        let To::Field(name) = &step.to else { return };
        let Some(field) = object.field(name) else {
            return;
        };
        field_pointer += &property_pointer(name);
        let so_far = quote(&path[..step.range.end]);
        if may_be_absent(object, name) || field.is_nullable() {
            gap = Some(Gap {
                path: so_far.clone(),
                pointer: field_pointer.clone(),
            });
        }
        if let Some(index) = field.rules().iter().position(forbids_change) {
            let rule = format!("{field_pointer}{}/rule", rule_pointer(index));
            let message = format!("`{so_far}` is immutable, so every attempt to scale is refused");
            let help = "let the replicas change, or remove the scale subresource";
            let finding = findings.add(Problem::BrokenScale, &rule, message, help);
            finding.relate(&path_pointer);
        }
        object = field;
    }
    if let Some(Gap { path, pointer }) = gap {
        let message =
            format!("`{path}` may be unset, and reading the scale of such an object is a 500");
        let help = "give the field a `default`, or make it required";
        let finding = findings.add(Problem::BrokenScale, &pointer, message, help);
        finding.relate(&path_pointer);
        finding.involved.push(format!("{pointer}/default").into());
    }
}

/// The deepest field on a path that may be unset.
struct Gap {
    path: String,
    pointer: String,
}
