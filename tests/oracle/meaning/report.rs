//! What a run found: its figures, and its disagreements by kind, with the smallest cases first.

use std::collections::{BTreeMap, BTreeSet};

use super::generate::Case;
use super::program::Diagnostic;
use super::property::Disagreement;
use super::source::source;

#[derive(Default)]
pub struct Report {
    /// How many cases built and generated.
    pub judged: usize,
    pub refusals: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub disagreements: Vec<Disagreement>,
    pub tried: BTreeMap<&'static str, usize>,
}

/// The text to show for each case of one kind, by the case's number.
type Kinds = BTreeMap<String, BTreeMap<usize, String>>;

impl Report {
    pub fn add(&mut self, other: Self) {
        self.judged += other.judged;
        self.refusals.extend(other.refusals);
        self.warnings.extend(other.warnings);
        self.disagreements.extend(other.disagreements);
        for (what, count) in other.tried {
            *self.tried.entry(what).or_default() += count;
        }
    }

    /// The warning on its case that tells the user of this disagreement.
    fn excuse(&self, found: &Disagreement) -> Option<&Diagnostic> {
        let excuses = |warning: &&Diagnostic| {
            warning.case == found.case && found.fault.is_excused_by(&warning.name)
        };
        self.warnings.iter().find(excuses)
    }

    fn cases_where(&self, is_excused: bool) -> usize {
        let fitting = self
            .disagreements
            .iter()
            .filter(|found| self.excuse(found).is_some() == is_excused);
        BTreeSet::from_iter(fitting.map(|found| found.case)).len()
    }

    pub fn disagreeing_cases(&self) -> usize {
        self.cases_where(false)
    }

    pub fn excused_cases(&self) -> usize {
        self.cases_where(true)
    }

    pub fn figures(&self) -> String {
        let mut text = format!(
            "{} types judged, {} refused, {} excused by a warning, {} disagree\ntried: {:?}\n",
            self.judged,
            self.refusals.len(),
            self.excused_cases(),
            self.disagreeing_cases(),
            self.tried,
        );
        for (kind, cases) in self.disagreement_kinds().iter().chain(&self.other_kinds()) {
            text += &format!("{:6} {kind}\n", cases.len());
        }
        text
    }

    fn disagreement_kinds(&self) -> Kinds {
        let mut kinds = Kinds::new();
        for found in self
            .disagreements
            .iter()
            .filter(|found| self.excuse(found).is_none())
        {
            let warnings = self
                .warnings
                .iter()
                .filter(|warning| warning.case == found.case);
            let names = BTreeSet::from_iter(warnings.map(|warning| &warning.name));
            let mut text = found.evidence.clone();
            if !names.is_empty() {
                text += &format!("\nnot excused by: {names:?}");
            }
            keep_shortest(&mut kinds, format!("{:?}", found.fault), found.case, text);
        }
        kinds
    }

    /// The refusals, the warnings, and what those excused.
    fn other_kinds(&self) -> Kinds {
        let mut kinds = Kinds::new();
        for refusal in &self.refusals {
            keep_shortest(
                &mut kinds,
                format!("refused: {}", refusal.name),
                refusal.case,
                refusal.text.clone(),
            );
        }
        for warning in &self.warnings {
            keep_shortest(
                &mut kinds,
                format!("warned: {}", warning.name),
                warning.case,
                warning.text.clone(),
            );
        }
        for found in &self.disagreements {
            if let Some(warning) = self.excuse(found) {
                keep_shortest(
                    &mut kinds,
                    format!("excused: {}", warning.name),
                    found.case,
                    found.evidence.clone(),
                );
            }
        }
        kinds
    }

    /// At most so many cases of each kind of disagreement.
    pub fn smallest_disagreements(&self, seed: u64, most: usize) -> String {
        show(&self.disagreement_kinds(), seed, most)
    }

    pub fn everything(&self, seed: u64) -> String {
        let disagreements = self.smallest_disagreements(seed, usize::MAX);
        self.figures() + &disagreements + &show(&self.other_kinds(), seed, usize::MAX)
    }
}

fn keep_shortest(kinds: &mut Kinds, kind: String, case: usize, text: String) {
    let kept = kinds
        .entry(kind)
        .or_default()
        .entry(case)
        .or_insert(text.clone());
    if text.len() < kept.len() {
        *kept = text;
    }
}

fn show(kinds: &Kinds, seed: u64, most: usize) -> String {
    let mut text = String::new();
    for (kind, cases) in kinds {
        let mut shown = Vec::new();
        for (number, evidence) in cases {
            let source = source(&Case::new(seed, *number));
            shown.push(format!(
                "\n--- {kind}, case {number}\n{source}{}\n",
                evidence.trim_end()
            ));
        }
        shown.sort_by_key(String::len);
        shown.truncate(most);
        text += &shown.concat();
    }
    text
}
