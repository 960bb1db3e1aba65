//! One version of a CRD: its schema, and what refers to that schema by path.

use std::collections::HashMap;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::verdict::{self, ScalePath};
use crdsmith_rules::{Problem, names, path};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinitionVersion, CustomResourceSubresourceScale,
};

use super::{Findings, follow};

pub(super) fn schema(version: &CustomResourceDefinitionVersion) -> Option<&Schema> {
    version.schema.as_ref()?.open_api_v3_schema.as_ref()
}

pub(super) fn has_status(version: &CustomResourceDefinitionVersion) -> bool {
    version
        .subresources
        .as_ref()
        .is_some_and(|all| all.status.is_some())
}

/// Checks a version, and gives a rough size of its schema in bytes.
pub(super) fn check(
    version: &CustomResourceDefinitionVersion,
    at: &Pointer<'_>,
    out: &mut Findings,
) -> usize {
    if let Some(warning) = &version.deprecation_warning {
        let at = at.key("deprecationWarning");
        if version.deprecated == Some(true) {
            out.judge(&at, names::deprecation_warning(warning));
        } else {
            let message = "there is a deprecation warning, but the version is not deprecated";
            out.add(
                Problem::InvalidDeprecationWarning,
                &at,
                message,
                "set `deprecated: true`, or remove the warning",
            );
        }
    }
    let Some(root) = schema(version) else {
        let help = "for one that takes anything, write `{type: object, x-kubernetes-preserve-unknown-fields: true}`";
        out.add(
            Problem::MissingSchema,
            &at.key("schema"),
            "this version has no `schema.openAPIV3Schema`",
            help,
        );
        return 0;
    };
    let weight = super::schema::check(
        root,
        has_status(version),
        &at.key("schema").key("openAPIV3Schema"),
        out,
    );
    let subresources = at.key("subresources");
    if has_status(version) {
        let holds_status = root.field("status").is_some() || root.preserves_unknown();
        out.judge(
            &subresources.key("status"),
            verdict::status_subresource(holds_status),
        );
        let required = holds_status && root.required().iter().any(|name| name == "status");
        let field = format!("{at}/schema/openAPIV3Schema/properties/status");
        out.judge_pair(
            &field,
            &subresources.key("status"),
            verdict::status_presence(required),
        );
    }
    if let Some(scale) = version
        .subresources
        .as_ref()
        .and_then(|all| all.scale.as_ref())
    {
        self::scale(scale, root, &subresources.key("scale"), out);
    }
    let columns = version
        .additional_printer_columns
        .as_deref()
        .unwrap_or_default();
    self::columns(columns, root, &at.key("additionalPrinterColumns"), out);
    let selectable: Vec<_> = version
        .selectable_fields
        .iter()
        .flatten()
        .map(|field| field.json_path.as_str())
        .collect();
    selectable_fields(&selectable, root, &at.key("selectableFields"), out);
    weight
}

fn scale(
    scale: &CustomResourceSubresourceScale,
    root: &Schema,
    at: &Pointer<'_>,
    out: &mut Findings,
) {
    for (which, key, text) in [
        (
            ScalePath::Spec,
            "specReplicasPath",
            Some(&scale.spec_replicas_path),
        ),
        (
            ScalePath::Status,
            "statusReplicasPath",
            Some(&scale.status_replicas_path),
        ),
        (
            ScalePath::Selector,
            "labelSelectorPath",
            scale
                .label_selector_path
                .as_ref()
                .filter(|path| !path.is_empty()),
        ),
    ] {
        let at = at.key(key);
        if let Some(text) = text.filter(|text| out.judge(&at, verdict::scale_path(which, text))) {
            match follow::stored(root, text, &path::scale(text)) {
                Ok(target) => _ = out.judge(&at, verdict::scale_target(which, target.kind)),
                Err(error) => out.syntax(&at, error),
            }
        }
    }
}

fn columns(
    columns: &[CustomResourceColumnDefinition],
    root: &Schema,
    list: &Pointer<'_>,
    out: &mut Findings,
) {
    let mut seen = HashMap::new();
    for (i, column) in columns.iter().enumerate() {
        let at = list.index(i);
        let first = *seen.entry(column.name.to_ascii_lowercase()).or_insert(i);
        if out.judge(&at.key("name"), verdict::column_name(&column.name)) && first != i {
            let distinct = verdict::distinct_columns(&column.name, &columns[first].name);
            out.judge_pair(&at.key("name"), &list.index(first).key("name"), distinct);
        }
        let type_is_valid = out.judge(&at.key("type"), verdict::column_type(&column.type_));
        out.judge(
            &at.key("format"),
            verdict::column_format(column.format.as_deref().unwrap_or_default()),
        );
        match path::column(&column.json_path)
            .and_then(|steps| follow::stored(root, &column.json_path, &steps))
        {
            Ok(target) if type_is_valid => {
                out.judge(
                    &at.key("type"),
                    verdict::column_target(&column.type_, target),
                );
            }
            Ok(_) => {}
            Err(error) => out.syntax(&at.key("jsonPath"), error),
        }
    }
}

fn selectable_fields(paths: &[&str], root: &Schema, list: &Pointer<'_>, out: &mut Findings) {
    // Past the limit, the one that broke it has been reported.
    for (i, &text) in paths
        .iter()
        .enumerate()
        .take(verdict::MAX_SELECTABLE_FIELDS + 1)
    {
        let at = list.index(i);
        let at = at.key("jsonPath");
        if let Err(failure) = verdict::selectable_field(text, &paths[..i]) {
            let first = paths[..i].iter().position(|earlier| *earlier == text);
            let finding = out.failure(&at, &failure);
            if let Some(first) = first {
                finding.relate(&list.index(first).key("jsonPath"));
            }
            continue;
        }
        let follow =
            |steps: Vec<_>| follow::declared(root, text, &steps, Problem::InvalidSelectableField);
        match path::selectable(text).and_then(follow) {
            Ok(target) => {
                _ = out.judge(
                    &at,
                    verdict::selectable_target(target.map_or(Kind::Any, Schema::kind)),
                )
            }
            Err(error) => out.syntax(&at, error),
        }
    }
}
