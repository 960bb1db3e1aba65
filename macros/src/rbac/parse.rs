//! Reads the arguments of `#[rbac(..)]`.

use crdsmith_rules::problem::Problem;
use crdsmith_rules::text::nearest_of;
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Ident, LitStr, Path, Token, Type};

use crate::errors::{Errors, alternatives};

/// Each key, and how it is written.
const KEYS: [(&str, &str); 11] = [
    ("resource", "resource = CronJob"),
    ("subresource", "subresource = \"status\""),
    ("group", "group = \"batch\""),
    ("resources", "resources = [\"cronjobs\"]"),
    ("resource_names", "resource_names = [\"name\"]"),
    ("urls", "urls = [\"/metrics\"]"),
    ("verbs", "verbs(get, list, watch)"),
    ("namespace", "namespace = \"name\""),
    ("role_name", "role_name = \"name\""),
    ("manager", "manager = \"my-operator\""),
    ("crate", "crate = some::path"),
];

#[derive(Default)]
pub struct Marker {
    /// The keys that were given, even with a bad value.
    pub keys: Vec<(&'static str, Span)>,
    /// Something was unreadable, and may have been meant for any key.
    pub garbled: bool,
    pub resource: Option<Type>,
    pub subresource: Option<LitStr>,
    pub group: Option<LitStr>,
    pub resources: Vec<LitStr>,
    pub resource_names: Vec<LitStr>,
    pub urls: Vec<LitStr>,
    pub verbs: Vec<LitStr>,
    pub namespace: Option<LitStr>,
    pub role_name: Option<LitStr>,
    pub manager: Option<LitStr>,
    pub krate: Option<Path>,
}

impl Marker {
    pub fn span_of(&self, key: &str) -> Option<Span> {
        self.keys
            .iter()
            .find(|(given, _)| *given == key)
            .map(|(_, span)| *span)
    }

    pub fn has(&self, key: &str) -> bool {
        self.span_of(key).is_some()
    }
}

pub fn usage(key: &str) -> String {
    KEYS.iter()
        .find(|(name, _)| *name == key)
        .map(|(_, usage)| format!("write `{usage}`"))
        .unwrap_or_default()
}

pub fn marker(arguments: TokenStream, errors: &mut Errors) -> Marker {
    let mut marker = Marker::default();
    for tokens in split(arguments) {
        let Some((key, span)) = key(&tokens[0], errors) else {
            marker.garbled = true;
            continue;
        };
        if marker.has(key) {
            let help = if key == "verbs" {
                "list them all in one"
            } else {
                "write another `#[rbac(..)]` for the second"
            };
            errors.push(
                span,
                Problem::DuplicateMarker,
                format!("`{key}` is given twice"),
                help,
            );
            continue;
        }
        marker.keys.push((key, span));
        let read = |input: ParseStream| value(key, input, &mut marker);
        if let Err(error) = read.parse2(tokens[1..].iter().cloned().collect()) {
            let span = if tokens.len() > 2 || key == "verbs" && tokens.len() > 1 {
                error.span()
            } else {
                span
            };
            errors.push(
                span,
                Problem::MalformedMarker,
                format!("`{key}` is malformed: {error}"),
                usage(key),
            );
        }
    }
    marker
}

/// Splits at commas, apart from those in a type's `<..>`. No part is empty.
fn split(arguments: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut parts, mut part, mut depth) = (Vec::new(), Vec::new(), 0_usize);
    for token in arguments {
        match &token {
            TokenTree::Punct(punct) if punct.as_char() == ',' && depth == 0 => {
                parts.push(std::mem::take(&mut part));
                continue;
            }
            TokenTree::Punct(punct) if punct.as_char() == '<' => depth += 1,
            TokenTree::Punct(punct) if punct.as_char() == '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        part.push(token);
    }
    parts.push(part);
    parts.retain(|part| !part.is_empty());
    parts
}

fn key(token: &TokenTree, errors: &mut Errors) -> Option<(&'static str, Span)> {
    let (names, written) = (|| KEYS.iter().map(|(name, _)| *name), token.to_string());
    let found = names().find(|name| *name == written);
    if found.is_none() {
        let help = nearest_of(&written, names())
            .map_or_else(|| format!("use {}", alternatives(names())), usage);
        errors.push(
            token.span(),
            Problem::UnknownMarker,
            format!("`rbac` has no key `{written}`"),
            help,
        );
    }
    found.map(|name| (name, token.span()))
}

fn value(key: &str, input: ParseStream, marker: &mut Marker) -> syn::Result<()> {
    match key {
        "resource" => marker.resource = Some(assigned(input)?),
        "subresource" => marker.subresource = Some(assigned(input)?),
        "group" => marker.group = Some(assigned(input)?),
        "resources" => marker.resources = list(input)?,
        "resource_names" => marker.resource_names = list(input)?,
        "urls" => marker.urls = list(input)?,
        "namespace" => marker.namespace = Some(assigned(input)?),
        "role_name" => marker.role_name = Some(assigned(input)?),
        "manager" if input.is_empty() => {}
        "manager" => marker.manager = Some(assigned(input)?),
        "crate" => marker.krate = Some(assigned(input)?),
        _ => {
            let verbs;
            let parentheses = syn::parenthesized!(verbs in input);
            marker.verbs = some(
                verbs.parse_terminated(verb, Token![,])?,
                parentheses.span.join(),
            )?;
        }
    }
    Ok(())
}

fn assigned<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

fn list(input: ParseStream) -> syn::Result<Vec<LitStr>> {
    input.parse::<Token![=]>()?;
    let items;
    let brackets = syn::bracketed!(items in input);
    some(
        items.parse_terminated(<LitStr as Parse>::parse, Token![,])?,
        brackets.span.join(),
    )
}

/// An empty `resource_names` would grant every name, and any other empty list nothing.
fn some(items: impl IntoIterator<Item = LitStr>, span: Span) -> syn::Result<Vec<LitStr>> {
    Some(Vec::from_iter(items))
        .filter(|items| !items.is_empty())
        .ok_or_else(|| syn::Error::new(span, "it is empty"))
}

fn verb(input: ParseStream) -> syn::Result<LitStr> {
    if input.peek(LitStr) {
        input.parse()
    } else if input.peek(Token![*]) {
        let span = input.span();
        input.parse::<Token![*]>().map(|_| LitStr::new("*", span))
    } else {
        Ident::parse_any(input).map(|word| LitStr::new(&word.unraw().to_string(), word.span()))
    }
}
