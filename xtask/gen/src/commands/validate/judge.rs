//! Runs the server's checks on each document, and puts what they find on its lines.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crdsmith_rules::Problem;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::kinds::{Kinds, Known};
use super::report::Report;
use crate::check::{self, Finding};
use crate::error::Error;
use crate::io::findings::in_yaml;
use crate::io::input::{self, Crd, Document};
use crate::io::report::Diagnostic;

/// Judges `documents`. An object's CRD is looked for in `given`, then in `documents`, then in
/// `linked`.
///
/// # Errors
///
/// When a CRD can't be decoded.
pub fn report(
    documents: Vec<Document>,
    given: &[Crd],
    linked: &[CustomResourceDefinition],
) -> Result<Report, Error> {
    let mut crds = Vec::new();
    let mut objects = Vec::new();
    for document in documents {
        if document.is_crd() {
            crds.push(document.into_crd()?);
        } else {
            objects.push(document);
        }
    }

    let mut report = Report::default();
    let mut kinds = Kinds::default();
    for definition in linked {
        kinds.insert(Known {
            definition,
            document: None,
            is_sound: OnceCell::new(),
        });
    }
    for crd in &crds {
        let is_sound = report.add(&crd.document, crd_diagnostics(crd));
        kinds.insert(from_file(crd, OnceCell::from(is_sound)));
    }
    for crd in given {
        kinds.insert(from_file(crd, OnceCell::new()));
    }
    report.diagnostics.extend(clashes(&crds));

    for object in &objects {
        if let Some(known) = kinds.get(object) {
            judge_object(object, known, &mut report);
        } else {
            report.skipped += 1;
            report.diagnostics.extend(kinds.near_miss(object));
        }
    }
    if report.valid + report.invalid == 0 && report.skipped > 0 {
        let message = "nothing was checked: no document is a CRD, or of a kind that has one here";
        let warning = Diagnostic::warning(message).help("pass the CRDs with `--crd PATH`");
        report.diagnostics.push(warning);
    }
    Ok(report)
}

fn from_file(crd: &Crd, is_sound: OnceCell<bool>) -> Known<'_> {
    Known {
        definition: &crd.definition,
        document: Some(&crd.document),
        is_sound,
    }
}

fn crd_diagnostics(crd: &Crd) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for pointer in &crd.unknown {
        let name = quote(&input::last_step(pointer));
        let message = format!("a CRD has no field `{name}` here");
        findings.push(Finding::new(Problem::UnknownField, pointer, message, ""));
    }
    findings.extend(check::crd(&crd.definition));
    findings
        .into_iter()
        .map(|finding| in_yaml::in_crd(finding, &crd.document, &crd.document))
        .collect()
}

fn clashes(crds: &[Crd]) -> Vec<Diagnostic> {
    // A CRD of the same name replaces another, and does not clash with it.
    let by_name: BTreeMap<_, _> = crds.iter().map(|crd| (crd.name(), crd)).collect();
    let crds: Vec<_> = by_name.into_values().collect();
    let mut diagnostics = Vec::new();
    for clash in check::together(crds.iter().map(|crd| &crd.definition)) {
        let document = &crds[clash.crd].document;
        let other = &crds[clash.other].document;
        diagnostics.push(in_yaml::in_crd(clash.finding, document, other));
    }
    diagnostics
}

fn judge_object(object: &Document, known: &Known<'_>, report: &mut Report) {
    let crd_is_sound = *known.is_sound.get_or_init(|| judge_known(known, report));
    let diagnostics = if crd_is_sound {
        check::object(known.definition, &object.value)
            .into_iter()
            .map(|finding| in_yaml::in_object(finding, object))
            .collect()
    } else {
        let kind = quote(object.kind());
        let message = format!("this `{kind}` can't be checked, because its CRD is invalid");
        vec![Diagnostic::error(message).label(object.label("/kind"))]
    };
    report.add(object, diagnostics);
}

/// Reports the errors of a CRD that is not among the documents, and tells whether it has none. Its
/// slips were not asked about, and it is not counted.
fn judge_known(known: &Known<'_>, report: &mut Report) -> bool {
    let errors = check::errors(known.definition);
    let is_sound = errors.is_empty();
    for error in errors {
        report.diagnostics.push(match known.document {
            Some(document) => in_yaml::in_crd(error, document, document),
            None => Diagnostic::error(error.message).help("`gen-crds` shows where"),
        });
    }
    is_sound
}
