//! Collects every error of an item, so that they are all reported at once.
//!
//! A mistake arrives as a [`Finding`] on a span, as a failed [`Verdict`], or as a [`SyntaxError`]
//! inside a string. It is dropped if an `allow(..)` in scope lifts it. Otherwise it is rendered as
//! `const` code renders a failure, so that a compile error reads the same from either stage. A
//! warning is kept apart, for the item's shape to carry to `gen-crds`.

use std::ops::Range;

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Arg, Failure, Finding, Level, Problem, SyntaxError, Verdict};
use proc_macro2::{Span, TokenStream};
use syn::LitStr;

use crate::model::{Marker, Markers};

/// How many characters a quotation shows before the wrong part, of it, and after it.
const QUOTED_BEFORE: usize = 30;
const QUOTED_WRONG: usize = 40;
const QUOTED_AFTER: usize = 20;

/// The errors of one expansion, in the order in which they were found.
#[derive(Default)]
pub struct Errors {
    list: Vec<syn::Error>,
    warnings: Vec<Finding<Span>>,
    /// The names in each `allow(..)` that is in scope.
    allowed: Vec<String>,
    /// The item is in kube-derive's dialect, where a lint is a warning.
    is_in_dialect: bool,
}

impl Errors {
    /// Reports a finding.
    pub fn push(&mut self, finding: Finding<Span>) {
        if !self.weigh(finding.level).stops() {
            if !self.is_lifted(finding.problem) {
                self.warnings.push(finding);
            }
            return;
        }
        let args = [Arg::Words(&finding.message), Arg::Words(&finding.help)];
        let help = if finding.help.is_empty() { "" } else { "{1}" };
        let failure = Failure::new(finding.problem, "{0}", help, &args);
        self.judge(finding.place, Err(failure));
    }

    /// Reports a mistake inside a string. Stable Rust can't point into one, so the message quotes
    /// the wrong part.
    pub fn push_in_string(&mut self, text: &LitStr, mut error: SyntaxError) {
        let quotation = quotation(&text.value(), &error.place);
        error.message = format!("{}\n{quotation}", error.message);
        self.push(error.map(|_| text.span()));
    }

    /// Reports a verdict if it failed, and tells whether it passed.
    pub fn judge(&mut self, span: Span, verdict: Verdict<'_>) -> bool {
        match verdict {
            Err(failure) if self.is_stopped_by(failure.problem) => {
                let text = failure.render();
                self.list.push(syn::Error::new(span, text.as_str()));
                false
            }
            Err(failure) if self.is_in_dialect && !self.is_lifted(failure.problem) => {
                self.warnings.push(Finding::of(&failure, span));
                true
            }
            _ => true,
        }
    }

    /// Runs `check` with the lints lifted that `markers` allow.
    pub fn allowing<T>(&mut self, markers: &[Marker], check: impl FnOnce(&mut Self) -> T) -> T {
        let outer_count = self.allowed.len();
        let names = markers.names(Key::Allow).map(ToString::to_string);
        self.allowed.extend(names);
        self.is_in_dialect |= markers.has(Key::KubeDerive);
        let result = check(self);
        self.allowed.truncate(outer_count);
        result
    }

    /// Runs `check`, and tells whether it reported anything.
    pub fn fails(&mut self, check: impl FnOnce(&mut Self)) -> bool {
        let count_before = self.count();
        check(self);
        self.count() > count_before
    }

    /// How many errors there are so far.
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// Whether there is none so far.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The warnings so far, which count as no errors.
    pub fn warnings(&self) -> &[Finding<Span>] {
        &self.warnings
    }

    /// A `compile_error!` for each error.
    pub fn into_tokens(self) -> TokenStream {
        self.list.iter().map(syn::Error::to_compile_error).collect()
    }

    fn is_stopped_by(&self, problem: Problem) -> bool {
        self.weigh(problem.level()).stops() && !self.is_lifted(problem)
    }

    fn weigh(&self, level: Level) -> Level {
        if self.is_in_dialect {
            level.in_dialect()
        } else {
            level
        }
    }

    fn is_lifted(&self, problem: Problem) -> bool {
        self.allowed.iter().any(|name| problem.is_lifted_by(name))
    }

    /// The text of each error, for tests.
    #[cfg(test)]
    pub fn texts(&self) -> Vec<String> {
        self.list.iter().map(ToString::to_string).collect()
    }
}

/// An error of syn's parser, as a finding with no help.
pub fn from_syn(problem: Problem, error: &syn::Error) -> Finding<Span> {
    Finding::new(problem, error.span(), error.to_string(), "")
}

/// Two indented lines: the `wrong` bytes of `text` with some of what is around them, and carets.
fn quotation(text: &str, wrong: &Range<usize>) -> String {
    let before = on_one_line(text, 0..wrong.start);
    let before = &before[before.len().saturating_sub(QUOTED_BEFORE)..];
    let mut marked = on_one_line(text, wrong.clone());
    marked.truncate(QUOTED_WRONG);
    let mut after = on_one_line(text, wrong.end..text.len());
    after.truncate(QUOTED_AFTER);

    let line: String = before.iter().chain(&marked).chain(&after).collect();
    let indent = " ".repeat(before.len());
    let carets = "^".repeat(marked.len().max(1));
    format!("  {line}\n  {indent}{carets}")
}

/// The characters in these bytes of `text`, with a space for each line break or other control.
fn on_one_line(text: &str, bytes: Range<usize>) -> Vec<char> {
    let part = text.get(bytes).unwrap_or_default();
    part.chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carets_count_characters_and_a_line_break_is_a_space() {
        assert_eq!(quotation("é\nab.", &(3..5)), "  é ab.\n    ^^");
    }

    #[test]
    fn an_empty_range_gets_one_caret() {
        assert_eq!(quotation("ab", &(2..2)), "  ab\n    ^");
    }

    #[test]
    fn a_long_string_is_cut_around_the_wrong_part() {
        let text = format!("{}X{}", "a".repeat(50), "b".repeat(50));
        let line = format!("{}X{}", "a".repeat(30), "b".repeat(20));
        let indent = " ".repeat(30);
        assert_eq!(
            quotation(&text, &(50..51)),
            format!("  {line}\n  {indent}^")
        );
    }
}
