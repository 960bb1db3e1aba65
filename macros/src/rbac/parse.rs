//! Reads the arguments of `#[rbac(..)]`.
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

use super::model::{GivenKey, Marker, key_names, usage};
use crate::errors::Errors;
use crate::hints::alternatives;
use crate::syntax::split_at_commas;

/// Whatever can be read of the marker.
pub fn marker(arguments: TokenStream, errors: &mut Errors) -> Marker {
    let mut marker = Marker::default();
    for tokens in split_at_commas(arguments) {
        let Some(key) = key(&tokens[0], errors) else {
            marker.is_garbled = true;
            continue;
        };
        if marker.has(key.name) {
            errors.push(given_twice(key));
            continue;
        }
        marker.keys.push(key);

        let after_key = &tokens[1..];
        let parser = |input: ParseStream<'_>| read_value(key.name, input, &mut marker);
        if let Err(error) = parser.parse2(after_key.iter().cloned().collect()) {
            errors.push(malformed(key, after_key, &error));
        }
    }
    marker
}

fn key(token: &TokenTree, errors: &mut Errors) -> Option<GivenKey> {
    let written = token.to_string();
    let span = token.span();
    if let Some(name) = key_names().find(|name| *name == written) {
        return Some(GivenKey { name, span });
    }
    let help = match nearest_of(&written, key_names()) {
        Some(nearest) => usage(nearest),
        None => format!("use {}", alternatives(key_names())),
    };
    let message = format!("`rbac` has no key `{written}`");
    errors.push(Finding::new(Problem::UnknownMarker, span, message, help));
    None
}

fn given_twice(key: GivenKey) -> Finding<Span> {
    let help = match key.name {
        "verbs" => "list them all in one",
        _ => "write another `#[rbac(..)]` for the second",
    };
    let message = format!("`{}` is given twice", key.name);
    Finding::new(Problem::DuplicateMarker, key.span, message, help)
}

fn malformed(key: GivenKey, after_key: &[TokenTree], error: &syn::Error) -> Finding<Span> {
    // With no value to point at, syn would blame the whole attribute. Two keys have no `=`.
    let tokens_before_value = usize::from(!matches!(key.name, "verbs" | "allow"));
    let has_value = after_key.len() > tokens_before_value;
    let span = if has_value { error.span() } else { key.span };
    let message = format!("`{}` is malformed: {error}", key.name);
    Finding::new(Problem::MalformedMarker, span, message, usage(key.name))
}

fn read_value(key: &str, input: ParseStream<'_>, marker: &mut Marker) -> syn::Result<()> {
    match key {
        "resource" => marker.resource = Some(assigned(input)?),
        "subresource" => marker.subresource = Some(assigned(input)?),
        "group" => marker.group = Some(assigned(input)?),
        "resources" => marker.resources = assigned_list(input)?,
        "resource_names" => marker.resource_names = assigned_list(input)?,
        "urls" => marker.urls = assigned_list(input)?,
        "verbs" => marker.verbs = verbs(input)?,
        "namespace" => marker.namespace = Some(assigned(input)?),
        "role_name" => marker.role_name = Some(assigned(input)?),
        "manager" if input.is_empty() => {}
        "manager" => marker.manager = Some(assigned(input)?),
        "allow" => marker.allows_unknown_verb = allowance(input)?,
        "crate" => marker.krate = Some(assigned(input)?),
        _ => unreachable!("`{key}` is in the table of keys, and has no reader"),
    }
    Ok(())
}

fn assigned<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

fn assigned_list(input: ParseStream<'_>) -> syn::Result<Vec<LitStr>> {
    input.parse::<Token![=]>()?;
    let content;
    let brackets = syn::bracketed!(content in input);
    let texts = Punctuated::parse_terminated(&content)?;
    not_empty(texts, brackets.span.join())
}

fn verbs(input: ParseStream<'_>) -> syn::Result<Vec<LitStr>> {
    let content;
    let parentheses = syn::parenthesized!(content in input);
    let verbs = Punctuated::parse_terminated_with(&content, verb)?;
    not_empty(verbs, parentheses.span.join())
}

/// `(unknown_verb)`, which is the only lint of this marker.
fn allowance(input: ParseStream<'_>) -> syn::Result<bool> {
    let content;
    syn::parenthesized!(content in input);
    let name: Ident = content.parse()?;
    if !Problem::UnknownVerb.is_lifted_by(&name.to_string()) {
        return Err(syn::Error::new(name.span(), "there is no such lint here"));
    }
    Ok(true)
}

/// A word, a `*` or a string.
fn verb(input: ParseStream<'_>) -> syn::Result<LitStr> {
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

/// An empty `resource_names` would grant every name, and any other empty list nothing.
fn not_empty(texts: Punctuated<LitStr, Token![,]>, span: Span) -> syn::Result<Vec<LitStr>> {
    if texts.is_empty() {
        return Err(syn::Error::new(span, "it is empty"));
    }
    Ok(texts.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    #[test]
    fn every_key_reads_its_own_example() {
        for key in key_names() {
            let help = usage(key);
            let example = help.split('`').nth(1).unwrap();
            let mut errors = Errors::default();
            assert!(marker(example.parse().unwrap(), &mut errors).has(key));
            assert!(errors.is_empty(), "{:?}", errors.texts());
        }
    }

    #[test]
    fn a_verb_is_a_word_a_keyword_a_star_or_a_string() {
        let parsed = marker(quote!(verbs(get, use, *, "list")), &mut Errors::default());
        let verbs: Vec<String> = parsed.verbs.iter().map(LitStr::value).collect();
        assert_eq!(verbs, ["get", "use", "*", "list"]);
    }
}
