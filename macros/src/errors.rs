//! Collects every error of an item, so that they are all reported at once.

use std::ops::Range;

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Arg, Failure, Problem, Verdict};
use proc_macro2::{Span, TokenStream};
use syn::LitStr;

use crate::model::{Marker, Markers};

#[derive(Default)]
pub struct Errors {
    list: Vec<syn::Error>,
    /// The names in each `allow(..)` that is in scope.
    allowed: Vec<String>,
}

impl Errors {
    /// `help` may be empty.
    pub fn push(
        &mut self,
        span: Span,
        problem: Problem,
        message: impl AsRef<str>,
        help: impl AsRef<str>,
    ) {
        let args = [Arg::Words(message.as_ref()), Arg::Words(help.as_ref())];
        let help = if help.as_ref().is_empty() { "" } else { "{1}" };
        self.judge(span, Err(Failure::new(problem, "{0}", help, &args)));
    }

    /// Reports a verdict if it failed, and tells whether it passed.
    pub fn judge(&mut self, span: Span, verdict: Verdict<'_>) -> bool {
        match verdict {
            Err(failure) if self.is_stopped_by(failure.problem) => {
                self.list
                    .push(syn::Error::new(span, failure.render().as_str()));
                false
            }
            _ => true,
        }
    }

    /// Stable Rust can't point into a string, so the message quotes the wrong part with some of what is before it.
    pub fn in_string(
        &mut self,
        text: &LitStr,
        range: Range<usize>,
        problem: Problem,
        message: &str,
        help: &str,
    ) {
        let value = text.value();
        let one_line = |range: Range<usize>| {
            value
                .get(range)
                .unwrap_or_default()
                .chars()
                .map(|c| if c.is_control() { ' ' } else { c })
        };
        let before: Vec<char> = one_line(0..range.start).collect();
        let before = &before[before.len().saturating_sub(30)..];
        let wrong: Vec<char> = one_line(range.clone()).take(40).collect();
        let quoted: String = before
            .iter()
            .chain(&wrong)
            .copied()
            .chain(one_line(range.end..value.len()).take(20))
            .collect();
        let carets = format!(
            "{}{}",
            " ".repeat(before.len()),
            "^".repeat(wrong.len().max(1))
        );
        self.push(
            text.span(),
            problem,
            format!("{message}\n  {quoted}\n  {carets}"),
            help,
        );
    }

    /// Runs `check` with the lints lifted that `markers` allow.
    pub fn allowing<T>(&mut self, markers: &[Marker], check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.allowed.len();
        self.allowed
            .extend(markers.names(Key::Allow).map(ToString::to_string));
        let result = check(self);
        self.allowed.truncate(outer);
        result
    }

    fn is_stopped_by(&self, problem: Problem) -> bool {
        let is_lifted = self.allowed.iter().any(|name| problem.is_lifted_by(name));
        problem.level().stops() && !is_lifted
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.list.iter().map(syn::Error::to_compile_error).collect()
    }
}

/// Formats names as "`a`, `b` or `c`".
pub fn alternatives<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() {
        last
    } else {
        format!("{} or {last}", quoted.join(", "))
    }
}
