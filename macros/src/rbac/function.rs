//! Finds a function's body, and adds items to it.
//!
//! It works on bare tokens, so the body is never parsed, and a mistake in it is rustc's to report.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::syntax::is_punct;

/// The words that may come before `fn`.
const QUALIFIERS: [&str; 6] = ["pub", "default", "const", "async", "unsafe", "extern"];
/// `#`, `!` and `[..]`.
const TOKENS_IN_AN_INNER_ATTRIBUTE: usize = 3;

/// The body, if `item` is a function that has one.
pub fn body(item: &mut [TokenTree]) -> Option<&mut Group> {
    if !is_function(item.iter().cloned()) {
        return None;
    }
    match item.last_mut()? {
        TokenTree::Group(body) => Some(body),
        _ => None,
    }
}

/// Whether the item's keyword is `fn`, however a `macro_rules!` has wrapped it.
fn is_function(item: impl IntoIterator<Item = TokenTree>) -> bool {
    for token in item {
        match token {
            TokenTree::Ident(word) if !QUALIFIERS.iter().any(|qualifier| word == qualifier) => {
                return word == "fn";
            }
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::None && is_function(group.stream()) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Puts `items` first in a block, after its inner attributes.
pub fn prepend(items: TokenStream, block: &Group) -> Group {
    let mut tokens = Vec::from_iter(block.stream());
    if block.delimiter() != Delimiter::None {
        let start = end_of_inner_attributes(&tokens);
        tokens.splice(start..start, items);
    } else if let Some(TokenTree::Group(wrapped)) = tokens.last_mut() {
        // A `macro_rules!` passed the block on, or the whole function.
        *wrapped = prepend(items, wrapped);
    }
    let mut group = Group::new(block.delimiter(), tokens.into_iter().collect());
    group.set_span(block.span());
    group
}

fn end_of_inner_attributes(block: &[TokenTree]) -> usize {
    let count = block
        .chunks_exact(TOKENS_IN_AN_INNER_ATTRIBUTE)
        .take_while(|tokens| is_punct(&tokens[0], '#') && is_punct(&tokens[1], '!'))
        .count();
    count * TOKENS_IN_AN_INNER_ATTRIBUTE
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    #[test]
    fn only_a_function_with_a_block_has_a_body() {
        let has_body = |item: TokenStream| body(&mut Vec::from_iter(item)).is_some();
        assert!(has_body(quote! { #[inline] pub(crate) async fn f() {} }));
        assert!(!has_body(quote! { fn f(); }));
        assert!(!has_body(quote! { pub struct S { f: fn() } }));
    }

    #[test]
    fn items_go_after_the_inner_attributes() {
        let block = Group::new(Delimiter::Brace, quote! { #![allow(unused)] work() });
        let extended = prepend(quote! { struct Added; }, &block);
        let expected = quote! { #![allow(unused)] struct Added; work() };
        assert_eq!(extended.stream().to_string(), expected.to_string());
    }
}
