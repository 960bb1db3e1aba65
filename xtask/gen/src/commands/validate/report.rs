//! The verdicts on a set of documents, and their counts.

use std::fmt;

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
        )
    }
}
