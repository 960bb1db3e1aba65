//! Where the releases of Kubernetes differ on a CRD, but for its CEL, which knows that itself.

use crdsmith_rules::{Kubernetes, Level, Problem, pattern, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

use super::finding::{Finding, Findings};

const SELECTABLE_FIELDS: Kubernetes = Kubernetes::v1(31);
/// From it on, the server forgets `additionalProperties: false` in a combinator's branch.
const CLOSED_BRANCHES: Kubernetes = Kubernetes::v1(31);

/// What a message says of a cost that a later release reckons lower.
const IS_TAKEN_BY: &str = "; it is within the budget from Kubernetes";

/// Checks that the server keeps a version's selectable fields. It tells whether it does.
pub(super) fn has_selectable_fields(first: &Pointer<'_>, findings: &mut Findings) -> bool {
    let kubernetes = findings.kubernetes;
    if kubernetes >= SELECTABLE_FIELDS {
        return true;
    }
    let message = format!(
        "Kubernetes {kubernetes} drops selectable fields, which came with {SELECTABLE_FIELDS}"
    );
    let help = format!("select by a label instead; or pass `--kubernetes {SELECTABLE_FIELDS}`");
    findings.add(Problem::NeedsNewerKubernetes, first, message, help);
    false
}

pub(super) fn check_branch(branch: &Schema, pointer: &Pointer<'_>, findings: &mut Findings) {
    let kubernetes = findings.kubernetes;
    if kubernetes < CLOSED_BRANCHES && branch.forbids_other_fields() {
        let message = format!(
            "Kubernetes {kubernetes} refuses `additionalProperties: false` in a branch, which is \
             taken from {CLOSED_BRANCHES}"
        );
        let pointer = pointer.key("additionalProperties");
        let help = "remove it: unknown fields are pruned anyway";
        findings.add(Problem::NeedsNewerKubernetes, &pointer, message, help);
    }
}

pub(super) fn check_pattern(text: &str, pointer: &Pointer<'_>, findings: &mut Findings) {
    let kubernetes = findings.kubernetes;
    let since = pattern::LOOSE_CLASS_NAMES;
    if kubernetes < since
        && let Some(class) = pattern::newer_class(text)
    {
        let message =
            format!("Kubernetes {kubernetes} does not have `{class}`, which came with {since}");
        let help = pattern::EXACT_CLASS_NAMES;
        findings.add(Problem::NeedsNewerKubernetes, pointer, message, help);
    }
}

/// The server takes a format that it lacks, so that is a lint.
pub(super) fn check_format(format: &str, pointer: &Pointer<'_>, findings: &mut Findings) {
    let kubernetes = findings.kubernetes;
    let Some(since) = verdict::format_since(format).filter(|since| kubernetes < *since) else {
        return;
    };
    let message = format!(
        "Kubernetes {kubernetes} does not check objects for the format `{format}`, which came \
         with {since}"
    );
    let help = format!("use `max_length` and a `pattern`; or pass `--kubernetes {since}`");
    findings.add(Problem::UnknownFormat, pointer, message, help);
}

/// Adds to the `findings` of the release `oldest` what the `errors` of a `later` one show.
pub(super) fn compare(
    findings: &mut Vec<Finding>,
    oldest: Kubernetes,
    later: Kubernetes,
    errors: Vec<Finding>,
) {
    let is_about = |a: &Finding, b: &Finding| a.place.pointer == b.place.pointer;
    for finding in findings.iter_mut() {
        let is_mended = match finding.problem {
            Problem::RuleCost => !errors.iter().any(|error| is_about(error, finding)),
            Problem::TotalRuleCost => errors.is_empty(),
            _ => false,
        };
        if is_mended && !finding.message.contains(IS_TAKEN_BY) {
            finding.message += &format!("{IS_TAKEN_BY} {later}");
        }
    }
    if findings.iter().any(Finding::is_error) {
        return;
    }
    for error in errors {
        let is_told =
            |told: &Finding| told.problem == Problem::DiffersByKubernetes && is_about(told, &error);
        if !findings.iter().any(is_told) {
            let refusal = &error.message;
            let message = match error.problem {
                // It names the later release itself.
                Problem::NeedsNewerKubernetes => {
                    format!("Kubernetes {oldest} takes this, but {refusal}")
                }
                _ => format!("Kubernetes {oldest} takes this, but not {later}: {refusal}"),
            };
            findings.push(Finding {
                problem: Problem::DiffersByKubernetes,
                level: Level::Lint,
                message,
                ..error
            });
        }
    }
}
