//! The verdicts on a set of documents, and their counts.

use std::collections::BTreeMap;
use std::fmt;

use super::builtin::is_built_in;
use super::kinds::kind_name;
use crate::io::findings::in_yaml;
use crate::io::input::Document;
use crate::io::report::Diagnostic;

/// The verdicts on a set of documents.
#[derive(Debug, Default)]
pub struct Report {
    /// Errors and warnings: those of CRDs first, as they are applied first.
    pub diagnostics: Vec<Diagnostic>,
    /// How many documents the server would take.
    pub valid: usize,
    /// How many it would refuse, or could not be judged for an error in their CRD.
    pub invalid: usize,
    /// How many are of kinds that no CRD here defines.
    pub skipped: usize,
    /// How many paths, files and documents could not be read.
    pub unreadable: usize,
    /// How many objects replace a stored one.
    pub updates: usize,
    /// How many were skipped of each kind that would need a CRD.
    unknown_kinds: BTreeMap<String, usize>,
    /// And of each that needs none.
    built_in_kinds: BTreeMap<String, usize>,
}

impl Report {
    /// Adds one document's diagnostics, in the order of its lines, and tells whether it is valid.
    pub(super) fn add(&mut self, document: &Document, mut diagnostics: Vec<Diagnostic>) -> bool {
        for pointer in &document.duplicates {
            diagnostics.push(in_yaml::duplicate(document, pointer));
        }
        diagnostics.sort_by_key(line_and_column);
        let is_valid = !diagnostics.iter().any(|found| found.level.stops());
        if is_valid {
            self.valid += 1;
        } else {
            self.invalid += 1;
        }
        self.diagnostics.extend(diagnostics);
        is_valid
    }

    /// Counts a document whose kind has no CRD here.
    pub(super) fn skip(&mut self, document: &Document) {
        self.skipped += 1;
        if document.kind().is_empty() {
            return;
        }
        let counts = if is_built_in(document.group(), document.kind()) {
            &mut self.built_in_kinds
        } else {
            &mut self.unknown_kinds
        };
        *counts.entry(kind_name(document)).or_default() += 1;
    }

    /// A line that names the skipped kinds that lack a CRD, and one for those that are built in.
    #[must_use]
    pub fn skipped_kinds(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.unknown_kinds.is_empty() {
            let kinds = with_counts(&self.unknown_kinds);
            lines.push(format!(
                "skipped, with no CRD here: {kinds}; `--deny-unknown-kinds` fails on these"
            ));
        }
        if !self.built_in_kinds.is_empty() {
            let kinds = with_counts(&self.built_in_kinds);
            lines.push(format!("skipped, as built in: {kinds}"));
        }
        lines
    }
}

fn with_counts(kinds: &BTreeMap<String, usize>) -> String {
    let entries = kinds
        .iter()
        .map(|(kind, count)| format!("{kind} ({count})"));
    entries.collect::<Vec<_>>().join(", ")
}

fn line_and_column(diagnostic: &Diagnostic) -> Option<(usize, usize)> {
    let label = diagnostic.labels.first()?;
    Some((label.line, label.column))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} valid, {} invalid, {} skipped",
            self.valid, self.invalid, self.skipped
        )?;
        if self.unreadable > 0 {
            write!(f, ", {} unreadable", self.unreadable)?;
        }
        Ok(())
    }
}
