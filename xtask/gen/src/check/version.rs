//! A CRD's versions: the list of them, and each one with its schema and what refers to that.

use std::collections::HashMap;

use crdsmith_rules::{Problem, names, verdict};
use crdsmith_schema::openapi::version::{given_schema, has_status, scale};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionSpec as Spec, CustomResourceDefinitionVersion as Version,
};

use super::finding::Findings;
use super::{paths, releases, schema, versions};

/// Checks that the versions have valid and distinct names, and that just one is stored. If so,
/// it compares them.
pub(super) fn check_list(spec: &Spec, list: &Pointer<'_>, findings: &mut Findings) {
    let errors_before = findings.errors();
    check_names_and_storage(&spec.versions, list, findings);
    if findings.errors() == errors_before {
        versions::check(spec, list, findings);
    }
}

fn check_names_and_storage(versions: &[Version], list: &Pointer<'_>, findings: &mut Findings) {
    if versions.is_empty() {
        let message = "the CRD has no versions";
        let help = "add one, with `storage: true`";
        findings.add(Problem::StorageVersion, list, message, help);
        return;
    }
    let first_stored = versions.iter().position(|version| version.storage);
    let mut first_indexes = HashMap::new();
    for (index, version) in versions.iter().enumerate() {
        let pointer = list.index(index);
        let name = pointer.key("name");
        let first = *first_indexes.entry(&version.name).or_insert(index);
        if first == index {
            findings.judge(&name, names::version(&version.name));
        } else {
            let message = format!("the version `{}` is defined twice", quote(&version.name));
            let help = "give each its own `version`";
            let finding = findings.add(Problem::DuplicateVersion, &name, message, help);
            finding.relate(&list.index(first).key("name"));
        }
        if version.storage
            && let Some(first_stored) = first_stored
            && first_stored != index
        {
            let storage = pointer.key("storage");
            let message = "there is already a storage version";
            let help = "keep `storage_version` on one of them";
            let finding = findings.add(Problem::StorageVersion, &storage, message, help);
            finding.relate(&list.index(first_stored).key("storage"));
        }
    }
    if first_stored.is_none() {
        let storage = format!("{list}/0/storage");
        let message = "no version is the storage version";
        let help = "add `storage_version` to the one that objects should be stored in";
        findings.add(Problem::StorageVersion, &storage, message, help);
    }
}

/// Checks one version, and gives a rough size of its schema in bytes.
pub(super) fn check(version: &Version, pointer: &Pointer<'_>, findings: &mut Findings) -> usize {
    check_deprecation(version, pointer, findings);

    let schema_pointer = pointer.key("schema");
    let Some(root) = given_schema(version) else {
        let message = "this version has no `schema.openAPIV3Schema`";
        let help = "for one that takes anything, write \
                    `{type: object, x-kubernetes-preserve-unknown-fields: true}`";
        findings.add(Problem::MissingSchema, &schema_pointer, message, help);
        return 0;
    };
    let root_pointer = schema_pointer.key("openAPIV3Schema");
    let rough_size = schema::check(root, has_status(version), &root_pointer, findings);

    let subresources = pointer.key("subresources");
    if has_status(version) {
        check_status(root, &root_pointer, &subresources.key("status"), findings);
    }
    if let Some(scale) = scale(version) {
        paths::check_scale(scale, root, &subresources.key("scale"), findings);
    }
    if let Some(columns) = &version.additional_printer_columns {
        let list = pointer.key("additionalPrinterColumns");
        paths::check_columns(columns, root, &list, findings);
    }
    if let Some(fields) = &version.selectable_fields {
        let list = pointer.key("selectableFields");
        if fields.is_empty() || releases::has_selectable_fields(&list.index(0), findings) {
            paths::check_selectable_fields(fields, root, &list, findings);
        }
    }
    rough_size
}

fn check_deprecation(version: &Version, pointer: &Pointer<'_>, findings: &mut Findings) {
    let Some(warning) = &version.deprecation_warning else {
        return;
    };
    let pointer = pointer.key("deprecationWarning");
    if version.deprecated == Some(true) {
        findings.judge(&pointer, names::deprecation_warning(warning));
    } else {
        let message = "there is a deprecation warning, but the version is not deprecated";
        let help = "set `deprecated: true`, or remove the warning";
        findings.add(Problem::InvalidDeprecationWarning, &pointer, message, help);
    }
}

/// The status subresource needs a `status` that the schema keeps, and does not require.
fn check_status(
    root: &Schema,
    root_pointer: &Pointer<'_>,
    subresource: &Pointer<'_>,
    findings: &mut Findings,
) {
    let holds_status = root.field("status").is_some() || root.preserves_unknown();
    findings.judge(subresource, verdict::status_subresource(holds_status));

    let is_required = holds_status && root.required().iter().any(|name| name == "status");
    let properties = root_pointer.key("properties");
    let verdict = verdict::status_presence(is_required);
    findings.judge_pair(&properties.key("status"), subresource, verdict);
}
