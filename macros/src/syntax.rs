//! Small questions about tokens and syntax trees, and small spellings, which every stage needs.

use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{
    AngleBracketedGenericArguments, Attribute, Data, DeriveInput, Field, Fields, GenericArgument,
    Path, PathArguments, Token, Type,
};

use crate::steady;

/// The span of the first token. Stable Rust can't join spans.
pub fn first_span(tokens: &impl ToTokens) -> Span {
    let first = tokens.to_token_stream().into_iter().next();
    first.map_or_else(Span::call_site, |token| token.span())
}

/// `tokens`, each on `span`.
pub fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let respan_one = |mut token: TokenTree| {
        match &token {
            TokenTree::Group(group) => {
                token = Group::new(group.delimiter(), respan(group.stream(), span)).into();
            }
            // Its span is what tells which crate it is.
            TokenTree::Ident(ident) if ident == "$crate" => return token,
            _ => {}
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan_one).collect()
}

/// A `literal` that we made for what is at `origin`.
pub fn spanned(mut literal: Literal, origin: Span) -> Literal {
    literal.set_span(steady::span(origin));
    literal
}

/// The `Site` of a span.
pub fn site(span: Span) -> TokenStream {
    let packed = packed_site(span);
    quote_spanned!(span=> __cr::Site(#packed))
}

/// A span's line, column and width, packed as the methods of `Site` expect.
pub fn packed_site(span: Span) -> Literal {
    const MAX_COLUMN: usize = u16::MAX as usize;
    let start = span.unwrap();
    let line = start.line();
    let column = start.column();
    let end = start.end();
    let width = if end.line() == line {
        end.column().saturating_sub(column)
    } else {
        1
    };

    let mut packed = (line as u64) << 32;
    packed |= (column.min(MAX_COLUMN) as u64) << 16;
    packed |= width.min(MAX_COLUMN) as u64;
    spanned(Literal::u64_unsuffixed(packed), span)
}

/// The path that `crate = ..` gives, or else crdsmith's own.
pub fn crate_or_ours(stated: Option<&Path>) -> TokenStream {
    stated.map_or_else(|| quote!(::crdsmith), ToTokens::to_token_stream)
}

/// An `Option<&str>`.
pub fn optional_text(text: Option<&impl ToTokens>) -> TokenStream {
    match text {
        Some(text) => quote!(::core::option::Option::Some(#text)),
        None => quote!(::core::option::Option::None),
    }
}

/// Whether any identifier in `tokens` is wanted, at any depth.
pub fn mentions(tokens: TokenStream, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_wanted(&ident),
        TokenTree::Group(group) => mentions(group.stream(), is_wanted),
        _ => false,
    })
}

/// Whether `name` stands alone or after `self::`, at any depth. After another path it may be a
/// namesake.
pub fn names_unqualified(tokens: TokenStream, name: &Ident) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is_qualified = |before: &[TokenTree]| match before {
        [.., TokenTree::Ident(module), _, _] if module == "self" => false,
        [.., last] => is_punct(last, ':'),
        [] => false,
    };
    tokens.iter().enumerate().any(|(index, token)| match token {
        TokenTree::Ident(ident) => ident == name && !is_qualified(&tokens[..index]),
        TokenTree::Group(group) => names_unqualified(group.stream(), name),
        _ => false,
    })
}

/// `tokens`, with `self_type` in place of each `Self`.
pub fn replace_self(tokens: TokenStream, self_type: &TokenStream) -> TokenStream {
    let mut replaced = TokenStream::new();
    for token in tokens {
        match token {
            TokenTree::Ident(ident) if ident == "Self" => self_type.to_tokens(&mut replaced),
            TokenTree::Group(group) => {
                let inner = replace_self(group.stream(), self_type);
                let mut replacement = Group::new(group.delimiter(), inner);
                replacement.set_span(group.span());
                replacement.to_tokens(&mut replaced);
            }
            token => token.to_tokens(&mut replaced),
        }
    }
    replaced
}

/// The types in the `<..>` of a type's last name.
pub fn type_arguments(ty: &Type) -> impl Iterator<Item = &Type> {
    generic_arguments(ty).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

fn generic_arguments(mut ty: &Type) -> impl Iterator<Item = &GenericArgument> {
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    let last = match ty {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    };
    let list = match last.map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(list)) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten()
}

/// Whether a type has a reference or a lifetime in it, at any depth.
pub fn has_lifetime(ty: &Type) -> bool {
    match ty {
        Type::Path(_) => generic_arguments(ty).any(|argument| match argument {
            GenericArgument::Type(ty) => has_lifetime(ty),
            other => matches!(other, GenericArgument::Lifetime(_)),
        }),
        // Printing is slow, so it is kept for the rarer forms.
        _ => ty.to_token_stream().to_string().contains(['&', '\'']),
    }
}

/// A type as rustfmt would write it, near enough for a message.
pub fn spelling(ty: &Type) -> String {
    let mut text = ty.to_token_stream().to_string();
    for tight in [" ::", ":: ", " <", "< ", " >", " ,", " ;", "& "] {
        text = text.replace(tight, tight.trim());
    }
    text
}

/// Whether `token` is this punctuation character.
pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Cuts at commas, so that a mistake in one part doesn't hide the next. No part is empty.
pub fn split_at_commas(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let parser = |input: ParseStream<'_>| input.parse_terminated(until_comma, Token![,]);
    let parts = parser.parse2(tokens).unwrap_or_default();
    parts.into_iter().filter(|part| !part.is_empty()).collect()
}

/// The tokens before the next comma. One in a type's `<..>` doesn't count.
pub fn until_comma(input: ParseStream<'_>) -> syn::Result<Vec<TokenTree>> {
    let mut tokens: Vec<TokenTree> = Vec::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        let ends_a_shift = tokens.last().is_some_and(|last| is_punct(last, '<'));
        let opens_arguments = input.peek(Token![<])
            && !ends_a_shift
            && input
                .fork()
                .parse::<AngleBracketedGenericArguments>()
                .is_ok();
        if opens_arguments {
            let arguments: AngleBracketedGenericArguments = input.parse()?;
            tokens.extend(arguments.into_token_stream());
        } else {
            tokens.push(input.parse()?);
        }
    }
    Ok(tokens)
}

/// The `c` of `a::b::c`.
pub fn last_name(path: &Path) -> Option<&Ident> {
    path.segments.last().map(|segment| &segment.ident)
}

/// Whether a path's last name is `name`.
pub fn ends_in(path: &Path, name: &str) -> bool {
    last_name(path).is_some_and(|last| last == name)
}

/// Whether a type's last name is `name`. Spelling proves nothing, so use it only where being wrong
/// is harmless.
pub fn spelled_as(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Path(path) => ends_in(&path.path, name),
        Type::Group(group) => spelled_as(&group.elem, name),
        _ => false,
    }
}

/// Whether a type is spelled `Option<..>`, which a user's own type hardly is.
pub fn spelled_as_option(ty: &Type) -> bool {
    spelled_as(ty, "Option") && generic_arguments(ty).next().is_some()
}

/// The attributes that have this name.
pub fn attributes_named<'a>(
    attributes: impl IntoIterator<Item = &'a Attribute>,
    name: &str,
) -> impl Iterator<Item = &'a Attribute> {
    attributes
        .into_iter()
        .filter(move |attribute| attribute.path().is_ident(name))
}

/// The fields of a struct, or those of every variant.
pub fn fields(input: &DeriveInput) -> impl Iterator<Item = &Field> {
    let lists: Vec<&Fields> = match &input.data {
        Data::Struct(data) => vec![&data.fields],
        Data::Enum(data) => data
            .variants
            .iter()
            .map(|variant| &variant.fields)
            .collect(),
        Data::Union(_) => Vec::new(),
    };
    lists.into_iter().flatten()
}

/// The attributes of every variant, and then those of every field.
pub fn member_attributes(input: &DeriveInput) -> Vec<&Attribute> {
    let mut attributes = Vec::new();
    if let Data::Enum(data) = &input.data {
        attributes.extend(data.variants.iter().flat_map(|variant| &variant.attrs));
    }
    attributes.extend(fields(input).flat_map(|field| &field.attrs));
    attributes
}

#[cfg(test)]
mod tests {
    use quote::quote;
    use syn::parse_quote;

    use super::*;

    #[test]
    fn only_outer_commas_split_and_empty_parts_are_dropped() {
        let parts = split_at_commas(quote!(a = Map<K, V>, , b(c, d), e,));
        let lengths: Vec<usize> = parts.iter().map(Vec::len).collect();
        assert_eq!(lengths, [8, 2, 1]);
    }

    #[test]
    fn a_shift_or_a_comparison_opens_no_arguments() {
        let count = |tokens| split_at_commas(tokens).len();
        assert_eq!(count(quote!(a = 1 << 2, b = 64 >> 1, c)), 3);
        assert_eq!(count(quote!(a = if A < B { A } else { B }, b)), 2);
        assert_eq!(count(quote!(a = <T as Of<A, B>>::MAX, b = f::<A, B>())), 2);
    }

    #[test]
    fn a_name_in_another_module_is_a_namesake() {
        let names_it = |tokens| names_unqualified(tokens, &parse_quote!(Tree));
        assert!(names_it(quote!(Vec<Tree<T>>)));
        assert!(names_it(quote!([self::Tree<T>; 2])));
        assert!(!names_it(quote!(Vec<v1::Tree<T>>)));
    }

    #[test]
    fn a_type_is_spelled_as_its_last_name() {
        assert!(spelled_as(&parse_quote!(std::option::Option<u8>), "Option"));
        assert!(!spelled_as(&parse_quote!(Vec<Option<u8>>), "Option"));
    }
}
