//! Printer columns that repeat one of `kubectl`'s own, or that can't show their value.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::path::{self, Step, To};
use crdsmith_rules::{Problem, SyntaxError, text};
use crdsmith_schema::openapi::implicit::RESOURCE;
use crdsmith_schema::openapi::version::columns;
use crdsmith_schema::openapi::{Schema, SchemaExt, Sight, follow};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{has_format, quote};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinitionVersion as Version,
};

use crate::check::finding::{Finding, Findings};

/// Checks the columns of the version at `pointer`.
pub(super) fn check(
    version: &Version,
    root: &Schema,
    is_namespaced: bool,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let list = pointer.key("additionalPrinterColumns");
    for (index, column) in columns(version).iter().enumerate() {
        let pointer = list.index(index);
        check_name(column, is_namespaced, &pointer.key("name"), findings);

        let path_pointer = pointer.key("jsonPath");
        if !is_namespaced && column.json_path == ".metadata.namespace" {
            let message = "a cluster-scoped object has no namespace, so this column is blank";
            findings.add(Problem::BlankColumn, &path_pointer, message, "remove it");
        }
        if let Some(start) = column.json_path.find("[*]") {
            let message = "a column shows only the first value that its path finds";
            let help = "end the path at the list to show it whole, or write `[0]`";
            let range = start..start + "[*]".len();
            let finding = SyntaxError::new(Problem::BlankColumn, range, message, help);
            findings.syntax(&path_pointer, finding);
        }
        let Ok(steps) = path::column(&column.json_path) else {
            continue;
        };
        for index in 0..steps.len() {
            if let Some(finding) = idle_filter(root, &column.json_path, &steps[..=index]) {
                findings.syntax(&path_pointer, finding);
            }
        }
        if let Some(target) = target(root, &steps)
            && let Some(message) = unfit_type(&column.type_, target)
        {
            let help = "write `type = \"string\"`";
            let finding = Finding::new(Problem::BlankColumn, &pointer.key("type"), message, help);
            findings.push(finding);
        }
    }
}

fn check_name(column: &Column, is_namespaced: bool, at: &Pointer<'_>, findings: &mut Findings) {
    let message = match column.name.to_ascii_uppercase().as_str() {
        "NAME" => "`kubectl get` already shows a column `NAME`, so there would be two",
        "NAMESPACE" if is_namespaced => {
            "`kubectl get -A` already shows a column `NAMESPACE`, so there would be two"
        }
        _ => return,
    };
    let help = "rename the column after what it shows, or remove it";
    findings.add(Problem::BuiltinColumn, at, message, help);
}

fn target<'s>(root: &'s Schema, steps: &[Step]) -> Option<&'s Schema> {
    follow(root, steps, Sight::Stored(&RESOURCE)).ok().flatten()
}

/// The finding for the last of `steps`, if it is a filter that compares an enum with a text that is
/// none of its members.
fn idle_filter(root: &Schema, path: &str, steps: &[Step]) -> Option<SyntaxError> {
    let To::Filter(tests) = &steps.last()?.to else {
        return None;
    };
    let [test] = tests.as_slice() else {
        return None;
    };
    let item = target(root, steps)?;
    let tested = follow(item, test, Sight::Declared).ok()??;
    let members = tested.members().iter();
    let members: Vec<&str> = members.filter_map(|member| member.0.as_str()).collect();

    let after_field = path[test.last()?.range.end..].trim_start();
    let operand = after_field.strip_prefix("==")?.trim_start();
    let unquoted = operand.strip_prefix(['\'', '"'])?;
    let (wanted, _) = unquoted.split_once(['\'', '"'])?;
    if members.is_empty() || members.contains(&wanted) {
        return None;
    }
    let start = path.len() - unquoted.len();
    let message = format!(
        "the field is never `{}`, so the filter finds nothing and the column is blank",
        quote(wanted)
    );
    let help = match text::nearest_of(wanted, members) {
        Some(meant) => text::did_you_mean(meant),
        None => "compare it with one of its members".to_owned(),
    };
    let range = start..start + wanted.len();
    Some(SyntaxError::new(Problem::BlankColumn, range, message, help))
}

/// Why a column of this type can't show `target`, where the kinds alone don't rule it out.
fn unfit_type(column_type: &str, target: &Schema) -> Option<&'static str> {
    match (column_type, target.value_kind()) {
        ("integer" | "number", Kind::IntOrString) => {
            Some("this column is blank whenever the value is a string, such as `1Gi` or `50%`")
        }
        ("integer", Kind::Number) => Some("this column cuts off the fraction, so 0.75 shows as 0"),
        ("date", Kind::String) if is_never_a_time(target) => {
            Some("this field never holds a date with a time, so the column shows `<invalid>`")
        }
        _ => None,
    }
}

fn is_never_a_time(text: &Schema) -> bool {
    let mut members = text.members().iter().filter_map(|member| member.0.as_str());
    let has_members = !text.members().is_empty();
    let lists_no_time = has_members && !members.any(|member| has_format("date-time", member));
    lists_no_time || matches!(text.format_name(), "date" | "duration")
}
