//! The work that one CRD's warnings may take.
//!
//! A small schema can stand for a huge number of values, and a short pattern for a huge automaton.
//! So both are rationed. Once a ration is spent the answer is "unknown", which draws no warning.

use std::collections::HashMap;

use crdsmith_evaluate::Meter;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value;
use serde_json::Value;

use crate::check::inclusion::{Inclusion, includes_within};

/// A unit of work is about one JSON value that is made, or one node of a rule that is evaluated.
const WORK: usize = 5_000_000;
const BYTES_PER_UNIT: usize = 64;
/// The steps of all searches through patterns.
const SEARCH_STEPS: usize = 2_000_000;
/// A pattern that no text matches.
const NOTHING: &str = "a^";

/// What is left of it, and the answers that it has paid for.
pub(super) struct Allowance {
    /// Shared by every evaluation of a rule.
    pub meter: Meter,
    work: usize,
    search_steps: usize,
    answers: HashMap<Question, Inclusion>,
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    narrow: String,
    wide: String,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            meter: Meter::default(),
            work: WORK,
            search_steps: SEARCH_STEPS,
            answers: HashMap::new(),
        }
    }
}

impl Allowance {
    /// Takes this much work, if it is left.
    pub fn spend(&mut self, units: usize) -> Option<()> {
        self.work = self.work.checked_sub(units)?;
        Some(())
    }

    /// Takes the work of looking through `text` for a word, if it is left.
    pub fn scan(&mut self, text: &str) -> Option<()> {
        self.spend(1 + text.len() / BYTES_PER_UNIT)
    }

    /// Whether it is certain that `wide` matches every text that `narrow` does.
    pub fn includes(&mut self, narrow: &str, wide: &str) -> bool {
        self.search(narrow, wide) == Inclusion::Included
    }

    /// The shortest text that `pattern` matches. It is `Ok(None)` if there is none.
    pub fn shortest_match(&mut self, pattern: &str) -> Result<Option<String>, Unknown> {
        match self.search(pattern, NOTHING) {
            Inclusion::Refused(text) => Ok(Some(text)),
            Inclusion::Included => Ok(None),
            Inclusion::Unknown => Err(Unknown),
        }
    }

    /// Why `schema` does not admit the scalar `value`, if it doesn't.
    pub fn objection(&mut self, schema: &Schema, value: &Value) -> Result<Option<String>, Unknown> {
        self.spend(1 + schema.members().len()).ok_or(Unknown)?;
        // A pattern that can be searched is also cheap to compile.
        if let Some(pattern) = &schema.pattern {
            self.shortest_match(pattern)?;
        }
        let mut findings = value::check(schema, value).findings.into_iter();
        Ok(findings.next().map(|finding| finding.message))
    }

    /// Whether it is certain that `schema` admits the scalar `value`.
    pub fn admits(&mut self, schema: &Schema, value: &Value) -> bool {
        self.objection(schema, value) == Ok(None)
    }

    fn search(&mut self, narrow: &str, wide: &str) -> Inclusion {
        let question = Question {
            narrow: narrow.to_owned(),
            wide: wide.to_owned(),
        };
        if let Some(answer) = self.answers.get(&question) {
            return answer.clone();
        }
        let answer = includes_within(narrow, 0, wide, &mut self.search_steps);
        self.answers.insert(question, answer.clone());
        answer
    }
}

/// The question is too hard, or the allowance is spent.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Unknown;
