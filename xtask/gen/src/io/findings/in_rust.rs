//! Findings as diagnostics on the lines of Rust that caused them.
//!
//! A CRD that is built from types comes with a trace, which says for each JSON pointer which
//! marker, field or type gave it, and which `allow`s are in force there.

use std::collections::HashMap;
use std::fs;

use crdsmith_convert::crd::Built;
use crdsmith_rules::Problem;
use crdsmith_schema::shape::Site;
use crdsmith_schema::trace::{Fault, Origin};

use super::underline::narrow_in_rust;
use crate::check::Finding;
use crate::io::report::{Diagnostic, Label};
use crate::io::workspace;

/// The user's source files, each read when a diagnostic first quotes it.
#[derive(Default)]
pub struct Sources {
    /// By rustc's path. A file that can't be read is empty.
    texts: HashMap<&'static str, String>,
}

impl Sources {
    /// A finding in the CRD of `built`, whose second place is in that of `other`. It is `None` if
    /// it is lifted at either place.
    pub fn of_finding(
        &mut self,
        finding: Finding,
        built: &Built,
        other: &Built,
    ) -> Option<Diagnostic> {
        if is_lifted(built, &finding.place.pointer, finding.problem) {
            return None;
        }
        let mut related_origin = None;
        if let Some(related) = &finding.related {
            if is_lifted(other, &related.place.pointer, finding.problem) {
                return None;
            }
            related_origin = other.trace.origin(&related.place.pointer);
        }

        let origin = built.trace.origin(&finding.place.pointer);
        let mut label = origin.map(|origin| self.cause_label(origin));
        if let Some(label) = &mut label
            && let Some(range) = &finding.place.range
        {
            narrow_in_rust(label, range);
        }
        let mut shown = Vec::from_iter(origin);
        let see_also = self.see_also(related_origin, &mut shown);
        let mut involved = Vec::new();
        for place in &finding.involved {
            involved.push(self.see_also(built.trace.origin(&place.pointer), &mut shown));
        }
        let mut unplaced = finding.map(|_| None);
        if let Some(origin) = origin {
            unplaced.level = origin.item.weigh(unplaced.level);
        }
        let mut labelled = unplaced.at(label).against(see_also, "");
        labelled.involved = involved;
        Some(diagnostic(labelled))
    }

    /// A label for a further place, unless that is among those that are `shown` already.
    fn see_also(&mut self, origin: Option<Origin>, shown: &mut Vec<Origin>) -> Option<Label> {
        let origin = origin?;
        if shown.iter().any(|other| start_together(*other, origin)) {
            return None;
        }
        shown.push(origin);
        Some(self.label(origin, format!("see also `{}`", origin.owner())))
    }

    /// A finding that was made while the schema was built, and so knows its origin already.
    pub fn of_fault(&mut self, fault: Fault) -> Diagnostic {
        let mut finding = fault.map(|origin| Some(self.cause_label(origin?)));
        if let Some(related) = &mut finding.related
            && let Some(label) = &mut related.place
        {
            related.note.clone_into(&mut label.text);
        }
        diagnostic(finding)
    }

    /// A label that says `text` at `origin`.
    pub fn label(&mut self, origin: Origin, text: String) -> Label {
        self.label_at(origin.item.file, origin.site, text)
    }

    /// A label that says `text` at this place in the file with rustc's path `file`.
    pub fn label_at(&mut self, file: &'static str, site: Site, text: String) -> Label {
        Label {
            file: file.to_owned(),
            line: site.line(),
            column: site.column(),
            width: site.width(),
            source: self.line(file, site.line()).map(str::to_owned),
            text,
        }
    }

    fn cause_label(&mut self, origin: Origin) -> Label {
        self.label(origin, format!("on `{}`", origin.owner()))
    }

    fn line(&mut self, file: &'static str, number: usize) -> Option<&str> {
        // rustc's paths are from the workspace's root, or else absolute.
        let read = || fs::read_to_string(workspace::root().join(file)).unwrap_or_default();
        let text = self.texts.entry(file).or_insert_with(read);
        text.lines().nth(number.checked_sub(1)?)
    }
}

fn is_lifted(built: &Built, pointer: &str, problem: Problem) -> bool {
    // Whoever allows the lint on a one-of marker has accepted what its rule then does.
    let follows_from_one_of = matches!(
        problem,
        Problem::RuleAlwaysPasses | Problem::RuleNeverPasses | Problem::RuleForcesField
    );
    let allows = |problem| built.trace.allows(pointer, problem);
    allows(problem) || (follows_from_one_of && allows(Problem::OneOfAlwaysSet))
}

/// A finding that has its labels, with how to lift it.
pub fn diagnostic(finding: crdsmith_rules::Finding<Option<Label>>) -> Diagnostic {
    let problem = finding.problem;
    let diagnostic = Diagnostic::of(problem.name(), finding);
    if problem.level().can_be_lifted() {
        diagnostic.help(format!("if this is meant, add `allow({problem})`"))
    } else {
        diagnostic
    }
}

fn start_together(a: Origin, b: Origin) -> bool {
    a.item.file == b.item.file
        && a.site.line() == b.site.line()
        && a.site.column() == b.site.column()
}
