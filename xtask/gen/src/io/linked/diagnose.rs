//! From what is wrong with a CRD to the Rust line that caused it.

use std::collections::HashMap;
use std::ops::Range;

use crdsmith_convert::crd::Built;
use crdsmith_rules::Problem;
use crdsmith_schema::trace::{Fault, Origin};

use crate::check::{self, Finding};
use crate::io::folders::workspace_root;
use crate::io::report::{Diagnostic, Label};

/// The user's source files, read when a diagnostic first quotes them.
#[derive(Default)]
pub struct Sources(HashMap<&'static str, Option<String>>);

impl Sources {
    pub fn label(&mut self, origin: Origin, text: String) -> Label {
        let (file, site) = (origin.item.file, origin.site);
        // rustc's paths are from the workspace's root, or else absolute.
        let content = self
            .0
            .entry(file)
            .or_insert_with(|| std::fs::read_to_string(workspace_root().join(file)).ok());
        let source = content
            .as_deref()
            .and_then(|content| content.lines().nth(site.line().checked_sub(1)?));
        let (line, column, width) = (site.line(), site.column(), site.width());
        Label {
            file: file.to_owned(),
            line,
            column,
            width,
            source: source.map(str::to_owned),
            text,
        }
    }

    fn primary(&mut self, origin: Origin) -> Label {
        self.label(origin, format!("on `{}`", origin.owner()))
    }
}

/// A type that is used in many places is wrong in each, and reported once.
pub fn all(all: &[Built], sources: &mut Sources) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for built in all {
        // After a fault the schema has stand-ins, which the server's rules would only misjudge.
        if built.trace.faults().next().is_some() {
            diagnostics.extend(built.trace.faults().map(|fault| of_fault(fault, sources)));
        } else {
            diagnostics.extend(
                check::crd(&built.crd)
                    .iter()
                    .filter_map(|finding| of_finding(finding, built, built, sources)),
            );
        }
    }
    for clash in check::together(all.iter().map(|built| &built.crd)) {
        diagnostics.extend(of_finding(
            &clash.finding,
            &all[clash.crd],
            &all[clash.other],
            sources,
        ));
    }
    diagnostics.sort();
    diagnostics.dedup_by(|a, b| {
        (a.labels.first(), a.name) == (b.labels.first(), b.name) && a.message == b.message
    });
    diagnostics
}

fn diagnostic(problem: Problem, message: &str, help: &str, labels: Vec<Label>) -> Diagnostic {
    let lift = if problem.is_lint() {
        format!("if this is meant, add `allow({problem})`")
    } else {
        String::new()
    };
    Diagnostic {
        labels,
        name: Some(problem.name()),
        ..Diagnostic::error(message)
    }
    .help(help)
    .help(lift)
}

fn of_fault(fault: &Fault, sources: &mut Sources) -> Diagnostic {
    let mut labels = Vec::from_iter(fault.origin.map(|origin| sources.primary(origin)));
    labels.extend(
        fault
            .related
            .map(|(origin, text)| sources.label(origin, text.to_owned())),
    );
    diagnostic(fault.problem, &fault.message, &fault.help, labels)
}

/// `other` is the CRD that the finding's second place is in.
fn of_finding(
    finding: &Finding,
    built: &Built,
    other: &Built,
    sources: &mut Sources,
) -> Option<Diagnostic> {
    let related = finding.related.as_deref();
    let is_lifted = built.trace.allows(&finding.pointer, finding.problem)
        || related.is_some_and(|related| other.trace.allows(related, finding.problem));
    if is_lifted {
        return None;
    }
    let mut labels = Vec::from_iter(
        built
            .trace
            .origin(&finding.pointer)
            .map(|origin| sources.primary(origin)),
    );
    let related = related.and_then(|related| other.trace.origin(related));
    let related =
        related.map(|origin| sources.label(origin, format!("see also `{}`", origin.owner())));
    let is_elsewhere = |label: &Label| {
        labels
            .iter()
            .all(|own| (&own.file, own.line, own.column) != (&label.file, label.line, label.column))
    };
    labels.extend(related.filter(is_elsewhere));
    if let (Some(label), Some(range)) = (labels.first_mut(), &finding.range) {
        narrow(label, range);
    }
    Some(diagnostic(
        finding.problem,
        &finding.message,
        &finding.help,
        labels,
    ))
}

/// Moves the underline from a string literal to these bytes of its value, if the literal spells them as they are.
fn narrow(label: &mut Label, range: &Range<usize>) -> Option<()> {
    let literal: String = label
        .source
        .as_ref()?
        .chars()
        .skip(label.column.checked_sub(1)?)
        .take(label.width)
        .collect();
    let (prefix, rest) = literal.split_once('"')?;
    let (before, wrong) = (rest.get(..range.start)?, rest.get(range.clone())?);
    if prefix.starts_with('r') || !rest[..range.end].contains('\\') {
        label.column += prefix.len() + 1 + before.chars().count();
        label.width = wrong.chars().count();
    }
    Some(())
}
