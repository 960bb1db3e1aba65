//! Findings, for people and for CI.

use serde_json::json;

use super::Entry;
use super::change::Severity;
use super::waiver::Waiver;
use crate::io::report::{Diagnostic, Level};

/// How many findings are breaking, warnings and waived.
fn counts(entries: &[Entry]) -> [usize; 3] {
    let [breaking, warnings] = [Severity::Breaking, Severity::Warning]
        .map(|severity| entries.iter().filter(|entry| entry.is(severity)).count());
    [breaking, warnings, entries.len() - breaking - warnings]
}

pub fn text(entries: &[Entry], compared: usize) -> String {
    let mut out = String::new();
    for entry in entries.iter().filter(|entry| !entry.waived) {
        let finding = &entry.finding;
        let subject = format!("{} {}", entry.crd, finding.version);
        let diagnostic = Diagnostic {
            labels: entry.label.iter().cloned().collect(),
            level: if entry.is(Severity::Breaking) {
                Level::Error
            } else {
                Level::Warning
            },
            name: Some(finding.change.name()),
            message: format!("{}: {}", subject.trim_end(), finding.message),
            help: vec![finding.change.help().to_owned()],
        };
        out += &format!("{diagnostic}\n\n");
    }
    let [breaking, warnings, waived] = counts(entries);
    let plural = |count| if count == 1 { "" } else { "s" };
    out += &format!(
        "{compared} CRD{} compared: {breaking} breaking, ",
        plural(compared)
    );
    out += &format!("{warnings} warning{}, {waived} waived\n", plural(warnings));
    if breaking > 0 {
        out += "To accept a change, pass `--allow NAME`, or `--allow NAME=PATH` for one field.\n";
    }
    out
}

pub fn json(entries: &[Entry]) -> String {
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let finding = |entry: &Entry| {
        let finding = &entry.finding;
        json!({
            "name": finding.change.name(),
            "severity": finding.change.severity(),
            "waived": entry.waived,
            "crd": entry.crd,
            "version": given(&finding.version),
            "path": given(&finding.path),
            "message": finding.message,
            "help": finding.change.help(),
            "file": entry.label.as_ref().map(|label| &label.file),
            "line": entry.label.as_ref().map(|label| label.line),
            "waiver": Waiver::only(&entry.crd, finding).to_string(),
        })
    };
    let [breaking, warnings, waived] = counts(entries);
    let findings: Vec<_> = entries.iter().map(finding).collect();
    let mut report =
        json!({"breaking": breaking, "warnings": warnings, "waived": waived, "findings": findings});
    report.sort_all_objects();
    format!("{report:#}\n")
}
