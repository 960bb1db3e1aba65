//! The parts of a version that name fields by path: the scale subresource, printer columns and
//! selectable fields.
//!
//! Each path is parsed, followed through the version's schema, and judged by what it leads to.

use std::collections::HashMap;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::verdict::{self, ScalePath};
use crdsmith_rules::{Problem, SyntaxError, path};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceSubresourceScale, SelectableField,
};

use super::finding::Findings;
use super::follow;

pub(super) fn check_scale(
    scale: &CustomResourceSubresourceScale,
    root: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let mut check = |which, key, path: &str| {
        check_scale_path(which, path, root, &pointer.key(key), findings);
    };
    let spec_path = &scale.spec_replicas_path;
    let status_path = &scale.status_replicas_path;
    let selector_path = scale.label_selector_path.as_deref().unwrap_or_default();
    check(ScalePath::Spec, "specReplicasPath", spec_path);
    check(ScalePath::Status, "statusReplicasPath", status_path);
    if !selector_path.is_empty() {
        check(ScalePath::Selector, "labelSelectorPath", selector_path);
    }
}

fn check_scale_path(
    which: ScalePath,
    path: &str,
    root: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    if !findings.judge(pointer, verdict::scale_path(which, path)) {
        return;
    }
    match follow::stored(root, path, &path::scale(path)) {
        Ok(target) => {
            findings.judge(pointer, verdict::scale_target(which, target.kind));
        }
        Err(error) => findings.syntax(pointer, error),
    }
}

pub(super) fn check_columns(
    columns: &[CustomResourceColumnDefinition],
    root: &Schema,
    list: &Pointer<'_>,
    findings: &mut Findings,
) {
    let mut first_indexes = HashMap::new();
    for (index, column) in columns.iter().enumerate() {
        let pointer = list.index(index);
        let name = pointer.key("name");
        let heading = column.name.to_ascii_lowercase();
        let first = *first_indexes.entry(heading).or_insert(index);
        let name_is_valid = findings.judge(&name, verdict::column_name(&column.name));
        if name_is_valid && first != index {
            let verdict = verdict::distinct_columns(&column.name, &columns[first].name);
            findings.judge_pair(&name, &list.index(first).key("name"), verdict);
        }
        check_column_value(column, root, &pointer, findings);
    }
}

/// A column's type, format and path.
fn check_column_value(
    column: &CustomResourceColumnDefinition,
    root: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let type_pointer = pointer.key("type");
    let type_is_valid = findings.judge(&type_pointer, verdict::column_type(&column.type_));
    let format = column.format.as_deref().unwrap_or_default();
    findings.judge(&pointer.key("format"), verdict::column_format(format));

    let path = &column.json_path;
    match path::column(path).and_then(|steps| follow::stored(root, path, &steps)) {
        Ok(target) if type_is_valid => {
            findings.judge(&type_pointer, verdict::column_target(&column.type_, target));
        }
        Ok(_) => {}
        Err(error) => findings.syntax(&pointer.key("jsonPath"), error),
    }
}

pub(super) fn check_selectable_fields(
    fields: &[SelectableField],
    root: &Schema,
    list: &Pointer<'_>,
    findings: &mut Findings,
) {
    // Past the limit, the one that broke it has been reported.
    let paths: Vec<_> = fields
        .iter()
        .take(verdict::MAX_SELECTABLE_FIELDS + 1)
        .map(|field| field.json_path.as_str())
        .collect();
    for (index, &path) in paths.iter().enumerate() {
        let field = list.index(index);
        let pointer = field.key("jsonPath");
        let earlier = &paths[..index];
        if let Err(failure) = verdict::selectable_field(path, earlier) {
            let finding = findings.failure(&pointer, &failure);
            if let Some(first) = earlier.iter().position(|earlier| *earlier == path) {
                finding.relate(&list.index(first).key("jsonPath"));
            }
            continue;
        }
        match selected_kind(root, path) {
            Ok(kind) => {
                findings.judge(&pointer, verdict::selectable_target(kind));
            }
            Err(error) => findings.syntax(&pointer, error),
        }
    }
}

fn selected_kind(root: &Schema, path: &str) -> Result<Kind, SyntaxError> {
    let steps = path::selectable(path)?;
    let target = follow::declared(root, path, &steps, Problem::InvalidSelectableField)?;
    Ok(target.map_or(Kind::Any, Schema::kind))
}
