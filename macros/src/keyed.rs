//! Reads the arguments of an attribute that has a small grammar of its own, such as `#[rbac]`.
//!
//! They are cut at their commas and read one by one, so that a mistake in one doesn't hide the
//! next.

use crdsmith_rules::text::nearest_of;
use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Ident, LitStr, Token};

use crate::errors::Errors;
use crate::expression::Text;
use crate::hints::alternatives;
use crate::syntax::{is_punct, split_at_commas};

/// The keys of one attribute.
pub struct Grammar {
    /// The attribute's name.
    pub name: &'static str,
    /// Each key, and how it is written.
    pub keys: &'static [(&'static str, &'static str)],
    /// What to do in place of giving this key twice. `None` if that is fine.
    pub instead_of_repeating: fn(&str) -> Option<&'static str>,
}

/// The keys that were given, even with a bad value.
#[derive(Default)]
pub struct Given {
    pub keys: Vec<GivenKey>,
    /// Something was unreadable, and may have been meant for any key.
    pub is_garbled: bool,
}

/// A key, and where it was written.
#[derive(Clone, Copy)]
pub struct GivenKey {
    pub name: &'static str,
    pub span: Span,
}

impl Given {
    /// Where this key was written, if it was.
    pub fn span_of(&self, name: &str) -> Option<Span> {
        let key = self.keys.iter().find(|key| key.name == name)?;
        Some(key.span)
    }

    /// Whether this key was written.
    pub fn has(&self, name: &str) -> bool {
        self.span_of(name).is_some()
    }
}

impl Grammar {
    /// The name of every key.
    pub fn key_names(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().map(|(name, _)| *name)
    }

    /// The help line that says how to write a key.
    pub fn usage(&self, key: &str) -> String {
        match self.keys.iter().find(|(name, _)| *name == key) {
            Some((_, example)) => format!("write `{example}`"),
            None => String::new(),
        }
    }

    /// Has `read_value` read what follows each key.
    pub fn read(
        &self,
        arguments: TokenStream,
        errors: &mut Errors,
        mut read_value: impl FnMut(&str, ParseStream<'_>) -> syn::Result<()>,
    ) -> Given {
        let mut given = Given::default();
        for tokens in split_at_commas(arguments) {
            let Some(key) = self.key(&tokens[0], errors) else {
                given.is_garbled = true;
                continue;
            };
            if given.has(key.name)
                && let Some(help) = (self.instead_of_repeating)(key.name)
            {
                let message = format!("`{}` is given twice", key.name);
                let problem = Problem::DuplicateMarker;
                errors.push(Finding::new(problem, key.span, message, help));
                continue;
            }
            given.keys.push(key);

            let after_key = &tokens[1..];
            let parser = |input: ParseStream<'_>| read_value(key.name, input);
            if let Err(error) = parser.parse2(after_key.iter().cloned().collect()) {
                errors.push(self.malformed(key, after_key, &error));
            }
        }
        given
    }

    fn key(&self, token: &TokenTree, errors: &mut Errors) -> Option<GivenKey> {
        let written = token.to_string();
        let span = token.span();
        if let Some(name) = self.key_names().find(|name| *name == written) {
            return Some(GivenKey { name, span });
        }
        let help = match nearest_of(&written, self.key_names()) {
            Some(nearest) => self.usage(nearest),
            None => format!("use {}", alternatives(self.key_names())),
        };
        let message = format!("`{}` has no key `{written}`", self.name);
        errors.push(Finding::new(Problem::UnknownMarker, span, message, help));
        None
    }

    fn malformed(
        &self,
        key: GivenKey,
        after_key: &[TokenTree],
        error: &syn::Error,
    ) -> Finding<Span> {
        // With no value to point at, syn would blame the whole attribute.
        let has_value = after_key.iter().any(|token| !is_punct(token, '='));
        let span = if has_value { error.span() } else { key.span };
        let message = format!("`{}` is malformed: {error}", key.name);
        Finding::new(
            Problem::MalformedMarker,
            span,
            message,
            self.usage(key.name),
        )
    }
}

/// `= value`.
pub fn assigned<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// `= ["a", "b"]`.
pub fn assigned_list(input: ParseStream<'_>) -> syn::Result<Vec<Text>> {
    input.parse::<Token![=]>()?;
    let content;
    let brackets = syn::bracketed!(content in input);
    let texts = Punctuated::parse_terminated(&content)?;
    not_empty(texts, brackets.span.join())
}

/// `(a, "b", *)`.
pub fn words(input: ParseStream<'_>) -> syn::Result<Vec<LitStr>> {
    let content;
    let parentheses = syn::parenthesized!(content in input);
    let words = Punctuated::parse_terminated_with(&content, word)?;
    not_empty(words, parentheses.span.join())
}

/// `(name)`, where that is the name of the attribute's only lint.
pub fn allowance(input: ParseStream<'_>, lint: Problem) -> syn::Result<bool> {
    let content;
    syn::parenthesized!(content in input);
    let name: Ident = content.parse()?;
    if !lint.is_lifted_by(&name.to_string()) {
        return Err(syn::Error::new(name.span(), "there is no such lint here"));
    }
    Ok(true)
}

/// A word, a `*` or a string.
fn word(input: ParseStream<'_>) -> syn::Result<LitStr> {
    if input.peek(LitStr) {
        return input.parse();
    }
    if input.peek(Token![*]) {
        let span = input.span();
        input.parse::<Token![*]>()?;
        return Ok(LitStr::new("*", span));
    }
    let word = Ident::parse_any(input)?;
    Ok(LitStr::new(&word.unraw().to_string(), word.span()))
}

/// An empty `resource_names` would grant every name, and any other empty list means nothing.
fn not_empty<T>(texts: Punctuated<T, Token![,]>, span: Span) -> syn::Result<Vec<T>> {
    if texts.is_empty() {
        return Err(syn::Error::new(span, "it is empty"));
    }
    Ok(texts.into_iter().collect())
}

/// Asserts that `parse` takes each key as its help line writes it.
#[cfg(test)]
pub fn assert_examples_parse(grammar: &Grammar, parse: impl Fn(TokenStream, &mut Errors) -> Given) {
    for (key, example) in grammar.keys {
        let mut errors = Errors::default();
        assert!(parse(example.parse().unwrap(), &mut errors).has(key));
        assert!(errors.is_empty(), "{:?}", errors.texts());
    }
}
