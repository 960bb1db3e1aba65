//! Runs the server's checks on each document, and puts what they find on its lines.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::mem;

use crdsmith_rules::{Kubernetes, Problem};
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::builtin::is_built_in;
use super::kinds::{Kinds, Known};
use super::old::Old;
use super::report::Report;
use crate::check::{self, Finding};
use crate::error::Error;
use crate::io::findings::in_yaml;
use crate::io::input::{self, Crd, Document, Reading};
use crate::io::report::{Diagnostic, Label};

/// What documents are judged against, besides each other.
#[derive(Default)]
pub struct Setting<'a> {
    /// An object's CRD is looked for here first, then among the documents.
    pub given: &'a [Crd],
    /// And last of all here.
    pub linked: &'a [CustomResourceDefinition],
    /// The stored objects, if updates are asked about. An export that failed leaves none.
    pub old: Option<&'a [Document]>,
    /// Whether an object with no CRD is invalid, unless its kind is built in.
    pub denies_unknown_kinds: bool,
    /// The release of the server whose verdict is asked for.
    pub kubernetes: Kubernetes,
}

/// Judges the documents of `input`. Its faults come first among the diagnostics.
#[must_use]
pub fn report(setting: &Setting<'_>, mut input: Reading<Document>) -> Report {
    let mut crds = Vec::new();
    let mut objects = Vec::new();
    for document in mem::take(&mut input.found) {
        if document.is_crd() {
            crds.extend(input.attempt(document.into_crd()));
        } else {
            objects.push(document);
        }
    }

    let mut report = Report::default();
    for Error(fault) in input.faults {
        report.unreadable += 1;
        report.diagnostics.push(Diagnostic::error(fault));
    }
    report.diagnostics.extend(input.doubts);

    let mut kinds = Kinds::default();
    for definition in setting.linked {
        kinds.insert(Known {
            definition,
            document: None,
            is_sound: OnceCell::new(),
        });
    }
    for crd in &crds {
        let is_sound = report.add(&crd.document, crd_diagnostics(crd, setting.kubernetes));
        kinds.insert(from_file(crd, OnceCell::from(is_sound)));
    }
    for crd in setting.given {
        kinds.insert(from_file(crd, OnceCell::new()));
    }
    report.diagnostics.extend(clashes(&crds));

    let old = Old::new(setting.old.unwrap_or_default());
    for object in &objects {
        if let Some(known) = kinds.get(object) {
            judge_object(object, known, &old, setting.kubernetes, &mut report);
        } else if setting.denies_unknown_kinds && !is_built_in(object.group(), object.kind()) {
            report.add(object, vec![kinds.unknown(object)]);
        } else {
            report.skip(object);
            report.diagnostics.extend(kinds.near_miss(object));
        }
    }
    let is_custom = |object: &Document| kinds.get(object).is_some();
    if report.updates == 0 && setting.old.is_some() && objects.iter().any(is_custom) {
        let message = "no object was judged as an update of one under `--old`";
        let help = "an update has the group, kind, name and namespace of the stored object";
        report
            .diagnostics
            .push(Diagnostic::warning(message).help(help));
    }
    if report.valid + report.invalid == 0 && report.skipped > 0 {
        let message = "nothing was checked: no document is a CRD, or of a kind that has one here";
        let warning = Diagnostic::warning(message).help("pass the CRDs with `--crd PATH`");
        report.diagnostics.push(warning);
    }
    report
}

fn from_file(crd: &Crd, is_sound: OnceCell<bool>) -> Known<'_> {
    Known {
        definition: &crd.definition,
        document: Some(&crd.document),
        is_sound,
    }
}

fn crd_diagnostics(crd: &Crd, kubernetes: Kubernetes) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for pointer in &crd.unknown {
        let name = quote(&input::last_step(pointer));
        let message = format!("a CRD has no field `{name}` here");
        findings.push(Finding::new(Problem::UnknownField, pointer, message, ""));
    }
    findings.extend(check::crd_for(&crd.definition, kubernetes));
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

fn judge_object<'a>(
    object: &'a Document,
    known: &Known<'_>,
    old: &Old<'a>,
    kubernetes: Kubernetes,
    report: &mut Report,
) {
    let crd_is_sound = *known
        .is_sound
        .get_or_init(|| judge_known(known, kubernetes, report));
    let diagnostics = if crd_is_sound {
        let is_namespaced = known.definition.spec.scope != "Cluster";
        match old.replaced_by(object, is_namespaced) {
            Ok(stored) => {
                report.updates += usize::from(stored.is_some());
                object_diagnostics(known.definition, object, stored, kubernetes)
            }
            Err(ambiguity) => vec![ambiguity],
        }
    } else {
        let kind = quote(object.kind());
        let message = format!("this `{kind}` can't be checked, because its CRD is invalid");
        vec![Diagnostic::error(message).label(object.label("/kind"))]
    };
    report.add(object, diagnostics);
}

fn object_diagnostics(
    crd: &CustomResourceDefinition,
    object: &Document,
    stored: Option<&Document>,
    kubernetes: Kubernetes,
) -> Vec<Diagnostic> {
    if let Some(stored) = stored
        && check::needs_webhook(crd, &object.value, &stored.value)
    {
        return vec![unconverted(object, stored)];
    }
    let old = stored.map(|stored| &stored.value);
    let findings = check::written(crd, &object.value, old, kubernetes);
    let on_its_line = |finding| in_yaml::in_object(finding, object);
    findings.into_iter().map(on_its_line).collect()
}

fn unconverted(object: &Document, stored: &Document) -> Diagnostic {
    let message = "this update can't be checked: the stored object is in another version, and only \
                   the CRD's webhook can convert it";
    let stored_version = Label {
        text: "the stored object".into(),
        ..stored.label("/apiVersion")
    };
    let version = quote(object.api_version());
    Diagnostic::error(message)
        .label(object.label("/apiVersion"))
        .label(stored_version)
        .help(format!(
            "give it in `{version}`, as `kubectl get KIND.VERSION.GROUP` prints it"
        ))
}

/// Reports the errors of a CRD that is not among the documents, and tells whether it has none. Its
/// slips were not asked about, and it is not counted.
fn judge_known(known: &Known<'_>, kubernetes: Kubernetes, report: &mut Report) -> bool {
    let errors = check::errors(known.definition, kubernetes);
    let is_sound = errors.is_empty();
    for error in errors {
        report.diagnostics.push(match known.document {
            Some(document) => in_yaml::in_crd(error, document, document),
            None => Diagnostic::error(error.message).help("`gen-crds` shows where"),
        });
    }
    is_sound
}
