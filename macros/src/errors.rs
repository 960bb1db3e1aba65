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
    lifted: Vec<Problem>,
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
            Err(failure) if !self.lifted.contains(&failure.problem) => {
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
        let before = self.lifted.len();
        let named = markers
            .names(Key::Allow)
            .filter_map(|name| Problem::from_name(&name.to_string()));
        self.lifted
            .extend(named.filter(|problem| problem.is_lint()));
        let result = check(self);
        self.lifted.truncate(before);
        result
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
