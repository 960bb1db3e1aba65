//! Gathers findings for people to read: one group for each kind of change in each CRD.
//!
//! One edit to a type changes each field of that type, in each version. So a group says the same
//! words once, with the versions that they are true of, and lists only its first few changes.

use std::collections::HashMap;

use super::change::{Change, Finding};
use crate::io::report::{Diagnostic, Label};

/// How many changes a group lists.
const SHOWN: usize = 6;

/// The groups, in the order of their first findings.
#[derive(Default)]
pub struct Groups<'a> {
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
    crd: &'a str,
    /// The finding whose place and cure are shown.
    first: &'a Finding,
    label: Option<&'a Label>,
    versions: Vec<&'a str>,
    /// Each once, in the order in which they were found.
    messages: Vec<&'a str>,
    versions_by_message: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Groups<'a> {
    pub fn add(&mut self, crd: &'a str, finding: &'a Finding, label: Option<&'a Label>) {
        let change = finding.problem.reported_as();
        let mut groups = self.groups.iter_mut();
        if let Some(group) = groups.rfind(|group| group.crd == crd && group.change() == change) {
            group.add(finding);
            return;
        }
        let mut group = Group {
            crd,
            first: finding,
            label,
            versions: Vec::new(),
            messages: Vec::new(),
            versions_by_message: HashMap::new(),
        };
        group.add(finding);
        self.groups.push(group);
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.groups.iter().map(Group::diagnostic)
    }
}

impl<'a> Group<'a> {
    fn change(&self) -> Change {
        self.first.problem.reported_as()
    }

    fn add(&mut self, finding: &'a Finding) {
        let version = finding.place.version.as_str();
        if !version.is_empty() && !self.versions.contains(&version) {
            self.versions.push(version);
        }
        let versions = self
            .versions_by_message
            .entry(&finding.message)
            .or_default();
        if versions.is_empty() {
            self.messages.push(&finding.message);
        }
        versions.push(version);
    }

    fn diagnostic(&self) -> Diagnostic {
        let subject = format!("{} {}", self.crd, self.versions.join(", "));
        let mut finding = self.first.clone().map(|_| self.label.cloned());
        finding.message = format!("{}: {}", subject.trim_end(), self.summary());
        Diagnostic::of(self.change().name(), finding)
    }

    fn summary(&self) -> String {
        let count = self.messages.len();
        if count == 1 {
            return self.first.message.clone();
        }
        let mut lines = vec![format!("{count} changes")];
        for message in self.messages.iter().take(SHOWN) {
            let versions = &self.versions_by_message[message];
            if versions.len() < self.versions.len() {
                lines.push(format!("{}: {message}", versions.join(", ")));
            } else {
                lines.push((*message).to_owned());
            }
        }
        if count > SHOWN {
            let rest = count - SHOWN;
            lines.push(format!("and {rest} more, which `--format json` lists"));
        }
        lines.join("\n")
    }
}
