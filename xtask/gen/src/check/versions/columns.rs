//! `lost_column`: the preferred version lacks a printer column or a selectable field of another.
//!
//! A column is still there if one has its heading or its path. It is not missed if its field has
//! gone. And if its field may have moved, any new column may be the one that shows it now.

use std::collections::HashSet;

use crdsmith_rules::{Problem, path};
use crdsmith_schema::openapi::version::{columns, selectable_fields};
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, SelectableField,
};

use super::served::{Counterpart, Served};
use crate::check::finding::Findings;

/// What the one column shows that the server gives a version with none.
const AGE_PATH: &str = ".metadata.creationTimestamp";

/// `served` has the preferred version first.
pub(super) fn check(served: &[Served<'_>], findings: &mut Findings) {
    let Some((preferred, others)) = served.split_first() else {
        return;
    };
    check_columns(preferred, others, findings);
    check_selectable_fields(preferred, others, findings);
}

fn check_columns(preferred: &Served<'_>, others: &[Served<'_>], findings: &mut Findings) {
    let mut reported = HashSet::new();
    for other in others {
        for (index, column) in columns(other.version).iter().enumerate() {
            let heading = column.name.to_ascii_lowercase();
            if !is_column_lost(column, other, preferred) || !reported.insert(heading) {
                continue;
            }
            let message = format!(
                "`kubectl get` uses `{}`, which lacks the column `{}` of `{}`",
                preferred.name(),
                quote(&column.name),
                other.name()
            );
            let help = "repeat the `print_column` on this version";
            let pointer = preferred.name_pointer();
            let related = format!("{}/additionalPrinterColumns/{index}", other.pointer);
            let finding = findings.add(Problem::LostColumn, &pointer, message, help);
            finding.relate(related);
        }
    }
}

fn is_column_lost(column: &Column, owner: &Served<'_>, preferred: &Served<'_>) -> bool {
    let shows_age = columns(preferred.version).is_empty() && column.json_path == AGE_PATH;
    if shows_age || has_column(preferred, column) {
        return false;
    }
    let Ok(steps) = path::column(&column.json_path) else {
        return false;
    };
    let may_replace_it = |new: &Column| new.type_ == column.type_ && !has_column(owner, new);
    match preferred.counterpart(owner, &steps) {
        Counterpart::AtTheSamePath => true,
        Counterpart::PerhapsMoved => !columns(preferred.version).iter().any(may_replace_it),
        Counterpart::Missing => false,
    }
}

fn has_column(served: &Served<'_>, wanted: &Column) -> bool {
    let wanted_path = plain_path(&wanted.json_path);
    columns(served.version).iter().any(|column| {
        column.name.eq_ignore_ascii_case(&wanted.name)
            || plain_path(&column.json_path) == wanted_path
    })
}

/// A filter may be written with either quote, and with spaces.
fn plain_path(path: &str) -> String {
    path.replace('"', "'").replace(' ', "")
}

fn check_selectable_fields(preferred: &Served<'_>, others: &[Served<'_>], findings: &mut Findings) {
    let mut reported = HashSet::new();
    for other in others {
        for (index, field) in selectable_fields(other.version).iter().enumerate() {
            if !is_selectable_lost(field, other, preferred) || !reported.insert(&field.json_path) {
                continue;
            }
            let message = format!(
                "`kubectl get` uses `{}`, which can't select by `{}` as `{}` can",
                preferred.name(),
                quote(&field.json_path),
                other.name()
            );
            let help = "repeat the `selectable_field` on this version";
            let pointer = preferred.name_pointer();
            let related = format!("{}/selectableFields/{index}", other.pointer);
            let finding = findings.add(Problem::LostColumn, &pointer, message, help);
            finding.relate(related);
        }
    }
}

fn is_selectable_lost(field: &SelectableField, owner: &Served<'_>, preferred: &Served<'_>) -> bool {
    if selectable_fields(preferred.version).contains(field) {
        return false;
    }
    let Ok(steps) = path::selectable(&field.json_path) else {
        return false;
    };
    let is_new = |candidate| !selectable_fields(owner.version).contains(candidate);
    match preferred.counterpart(owner, &steps) {
        Counterpart::AtTheSamePath => true,
        Counterpart::PerhapsMoved => !selectable_fields(preferred.version).iter().any(is_new),
        Counterpart::Missing => false,
    }
}
