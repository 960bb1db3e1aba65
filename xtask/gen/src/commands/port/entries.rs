//! What stands between the commas of an attribute.
//!
//! The attributes are those of five crates, whose grammars share little more than that.

use std::ops::Range;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Meta, Path};

use super::literals::{self, is_punct};

/// `key`, `key = value` or `key(content)`.
#[derive(Clone)]
pub struct Entry {
    /// A name, or the text of a string.
    pub key: String,
    pub value: Option<TokenStream>,
    pub content: Option<TokenStream>,
    /// That of the whole entry.
    pub span: Span,
}

impl Entry {
    fn of(tokens: &[TokenTree]) -> Option<Self> {
        let (first, rest) = tokens.split_first()?;
        let quoted = syn::parse2(first.clone().into())
            .ok()
            .and_then(|it| literals::text(&it));
        let mut entry = Self {
            key: quoted.unwrap_or_else(|| first.to_string()),
            value: None,
            content: None,
            span: TokenStream::from_iter(tokens.to_vec()).span(),
        };
        match rest {
            [TokenTree::Group(group)] => entry.content = Some(group.stream()),
            [sign, value @ ..] if is_punct(sign, '=') => {
                entry.value = Some(value.iter().cloned().collect());
            }
            _ => {}
        }
        Some(entry)
    }

    /// The entries in its parentheses.
    pub fn parts(&self) -> Vec<Self> {
        entries(self.content.clone().unwrap_or_default())
    }

    /// The one of those with this key.
    pub fn part(&self, key: &str) -> Option<Self> {
        find(&self.parts(), key).cloned()
    }

    /// Its value as an expression.
    pub fn expression(&self) -> Option<Expr> {
        syn::parse2(self.value.clone()?).ok()
    }

    /// Its value, if that is a string.
    pub fn text(&self) -> Option<String> {
        literals::text(&self.expression()?)
    }

    /// Its value as Rust, which some keys take in a string.
    pub fn code(&self) -> Option<String> {
        self.text()
            .or_else(|| Some(source_of(self.value.as_ref()?)))
    }

    pub fn range(&self) -> Range<usize> {
        self.span.byte_range()
    }
}

/// The entries of a list.
pub fn entries(tokens: TokenStream) -> Vec<Entry> {
    let parts = literals::items(tokens);
    parts.iter().filter_map(|part| Entry::of(part)).collect()
}

/// The entries of each of the attributes that has this name.
pub fn entries_of(attributes: &[Attribute], name: &str) -> Vec<Entry> {
    let named = attributes.iter().filter(|it| it.path().is_ident(name));
    named.flat_map(entries_in).collect()
}

/// Those of `#[schemars(..)]`, but for any that only repeats one of serde's.
pub fn schemars_entries(attributes: &[Attribute]) -> Vec<Entry> {
    let of_serde = entries_of(attributes, "serde");
    let repeats = |entry: &Entry| {
        let twin = find(&of_serde, &entry.key);
        entry.content.is_none() && twin.is_some_and(|twin| twin.code() == entry.code())
    };
    let mut entries = entries_of(attributes, "schemars");
    entries.retain(|entry| !repeats(entry));
    entries
}

/// The first with this key.
pub fn find<'e>(entries: &'e [Entry], key: &str) -> Option<&'e Entry> {
    entries.iter().find(|entry| entry.key == key)
}

pub fn entries_in(attribute: &Attribute) -> Vec<Entry> {
    match &attribute.meta {
        Meta::List(list) => entries(list.tokens.clone()),
        _ => Vec::new(),
    }
}

/// The tokens as the user wrote them.
pub fn source_of(tokens: &impl ToTokens) -> String {
    let written = tokens.span().source_text();
    written.unwrap_or_default().replace("\r\n", "\n")
}

/// Calls `visit` with the tokens, and with those in each group among them, at any depth.
pub fn each_level(tokens: TokenStream, visit: &mut impl FnMut(&[TokenTree])) {
    let level = Vec::from_iter(tokens);
    visit(&level);
    for token in level {
        if let TokenTree::Group(group) = token {
            each_level(group.stream(), visit);
        }
    }
}

pub fn ends_in(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

/// Whether one of these names is among the tokens, at any depth.
pub fn mentions(tokens: TokenStream, names: &[&str]) -> bool {
    let is_named = |token: &TokenTree| matches!(token, TokenTree::Ident(it) if names.iter().any(|name| it == name));
    let mut is_found = false;
    each_level(tokens, &mut |level| is_found |= level.iter().any(is_named));
    is_found
}

/// The comments between an attribute's tokens, a line each.
pub fn comments_in(attribute: &Attribute) -> String {
    let mut ranges = Vec::new();
    each_level(attribute.to_token_stream(), &mut |level| {
        for token in level {
            match token {
                TokenTree::Group(group) if group.delimiter() != Delimiter::None => {
                    ranges
                        .extend([group.span_open(), group.span_close()].map(|it| it.byte_range()));
                }
                leaf => ranges.push(leaf.span().byte_range()),
            }
        }
    });
    ranges.sort_by_key(|range| range.start);

    let start = attribute.span().byte_range().start;
    let text = attribute.span().source_text().unwrap_or_default();
    let gap = |pair: &[Range<usize>]| text.get(pair[0].end - start..pair[1].start - start);
    // Other text is between them only where a `cfg_attr` was unwrapped.
    let gaps = ranges.windows(2).filter_map(gap);
    let lines = gaps.filter(|gap| gap.contains('/')).flat_map(str::lines);
    let comments = lines.map(str::trim).filter(|line| !line.is_empty());
    comments.map(|line| format!("{line}\n")).collect()
}
