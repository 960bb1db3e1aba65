//! From what is wrong with a CRD to the Rust line that caused it.

use std::collections::HashMap;
use std::ops::Range;

use crdsmith_convert::crd::Built;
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
        for fault in built.trace.faults() {
            diagnostics.push(of_fault(fault.clone(), sources));
        }
        // After a failure the schema has stand-ins, which the server's rules would only misjudge.
        if !built.trace.has_failed() {
            for finding in check::crd(&built.crd) {
                diagnostics.extend(of_finding(finding, built, built, sources));
            }
        }
    }
    for clash in check::together(all.iter().map(|built| &built.crd)) {
        diagnostics.extend(of_finding(
            clash.finding,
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

fn diagnostic(finding: crdsmith_rules::Finding<Option<Label>>) -> Diagnostic {
    let problem = finding.problem;
    let diagnostic = Diagnostic::of(problem.name(), finding);
    if problem.level().can_be_lifted() {
        diagnostic.help(format!("if this is meant, add `allow({problem})`"))
    } else {
        diagnostic
    }
}

fn of_fault(fault: Fault, sources: &mut Sources) -> Diagnostic {
    let mut finding = fault.map(|origin| Some(sources.primary(origin?)));
    if let Some(related) = &mut finding.related
        && let Some(label) = &mut related.place
    {
        related.note.clone_into(&mut label.text);
    }
    diagnostic(finding)
}

/// `None` if it is lifted at either place. `other` is the CRD that the second place is in.
fn of_finding(
    finding: Finding,
    built: &Built,
    other: &Built,
    sources: &mut Sources,
) -> Option<Diagnostic> {
    let pointer = &finding.place.pointer;
    let related = finding
        .related
        .as_ref()
        .map(|related| &related.place.pointer);
    let is_lifted = built.trace.allows(pointer, finding.problem)
        || related.is_some_and(|related| other.trace.allows(related, finding.problem));
    if is_lifted {
        return None;
    }
    let origin = built.trace.origin(pointer);
    let mut label = origin.map(|origin| sources.primary(origin));
    if let (Some(label), Some(range)) = (&mut label, &finding.place.range) {
        narrow(label, range);
    }
    let see_also = related
        .and_then(|related| other.trace.origin(related))
        .filter(|related| !origin.is_some_and(|origin| starts_at_same_place(origin, *related)))
        .map(|related| sources.label(related, format!("see also `{}`", related.owner())));
    Some(diagnostic(
        finding.map(|_| None).at(label).against(see_also, ""),
    ))
}

fn starts_at_same_place(a: Origin, b: Origin) -> bool {
    a.item.file == b.item.file
        && a.site.line() == b.site.line()
        && a.site.column() == b.site.column()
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
