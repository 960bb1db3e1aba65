//! The findings of a whole comparison, for people and for CI.
//!
//! CRDs are paired by name, and one that is new breaks nothing. A waived finding is counted, and
//! the JSON report lists it, but the text leaves it out.

use serde_json::{Value, json};

use super::change::{Change, Finding, Place};
use super::crd;
use super::groups::Groups;
use super::revisions::{Revision, Revisions};
use super::waiver::Waiver;
use crate::io::report::Label;
use crate::spelling::counted;

/// What changed from one side to the other.
pub struct Report {
    /// How many CRDs the old side has.
    compared: usize,
    entries: Vec<Entry>,
}

/// A finding, ready to show.
struct Entry {
    crd: String,
    finding: Finding,
    label: Option<Label>,
    is_waived: bool,
}

/// How many findings there are of each sort.
#[derive(Default)]
struct Counts {
    breaking: usize,
    warnings: usize,
    waived: usize,
}

impl Report {
    /// Compares each CRD of `old` with its namesake in `new`.
    pub fn of(old: &Revisions, new: &Revisions) -> Self {
        let mut entries = Vec::new();
        for (name, before) in old {
            let after = new.get(name);
            let findings = match after {
                Some(after) => crd::compare(&before.crd, &after.crd),
                None => vec![removal(before, old, new)],
            };
            let document = after.unwrap_or(before).document.as_ref();
            for finding in findings {
                entries.push(Entry {
                    crd: name.clone(),
                    label: document.map(|document| document.label(&finding.place.pointer)),
                    finding,
                    is_waived: false,
                });
            }
        }
        Self {
            compared: old.len(),
            entries,
        }
    }

    /// Waives the findings that `waiver` covers, and tells how many those are.
    pub fn waive(&mut self, waiver: &Waiver) -> usize {
        let mut covered = 0;
        for entry in &mut self.entries {
            if waiver.covers(&entry.crd, &entry.finding) {
                entry.is_waived = true;
                covered += 1;
            }
        }
        covered
    }

    /// Whether a breaking change is left that nothing waives.
    pub fn is_breaking(&self) -> bool {
        self.counts().breaking > 0
    }

    /// The report for people.
    pub fn text(&self) -> String {
        let mut out = String::new();
        let mut groups = Groups::default();
        for entry in self.entries.iter().filter(|entry| !entry.is_waived) {
            groups.add(&entry.crd, &entry.finding, entry.label.as_ref());
        }
        for diagnostic in groups.diagnostics() {
            out += &format!("{diagnostic}\n\n");
        }
        let counts = self.counts();
        out += &format!(
            "{} compared: {} breaking, {}, {} waived\n",
            counted(self.compared, "CRD"),
            counts.breaking,
            counted(counts.warnings, "warning"),
            counts.waived,
        );
        if counts.breaking > 0 {
            out +=
                "To accept a change, pass `--allow NAME`, or `--allow NAME=PATH` for one field.\n";
        }
        out
    }

    /// The report for CI.
    pub fn json(&self) -> String {
        let counts = self.counts();
        let findings: Vec<_> = self.entries.iter().map(Entry::json).collect();
        let mut report = json!({
            "breaking": counts.breaking,
            "warnings": counts.warnings,
            "waived": counts.waived,
            "findings": findings,
        });
        report.sort_all_objects();
        format!("{report:#}\n")
    }

    fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for entry in &self.entries {
            if entry.is_waived {
                counts.waived += 1;
            } else if entry.finding.is_error() {
                counts.breaking += 1;
            } else {
                counts.warnings += 1;
            }
        }
        counts
    }
}

impl Entry {
    fn json(&self) -> Value {
        let finding = &self.finding;
        let label = self.label.as_ref();
        json!({
            "name": finding.problem.reported_as().name(),
            "severity": if finding.is_error() { "breaking" } else { "warning" },
            "waived": self.is_waived,
            "crd": self.crd,
            "version": unless_empty(&finding.place.version),
            "path": unless_empty(&finding.place.path),
            "message": finding.message,
            "help": finding.help,
            "file": label.map(|label| &label.file),
            "line": label.map(|label| label.line),
            "waiver": Waiver::only(&self.crd, finding).to_string(),
        })
    }
}

/// The finding for a CRD that `new` lacks. It names a new CRD of the same kind, if there is one.
fn removal(removed: &Revision, old: &Revisions, new: &Revisions) -> Finding {
    let kind = &removed.crd.spec.names.kind;
    let successor = new
        .iter()
        .find(|(name, other)| !old.contains_key(*name) && other.crd.spec.names.kind == *kind);
    let mut message = "the CRD is removed".to_owned();
    if let Some((name, _)) = successor {
        message += &format!("; {name} is another CRD, which won't have its objects");
    }
    let place = Place::outside_schema("", "/metadata/name".to_owned());
    Change::CrdRemoved.at(place, message)
}

fn unless_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}
