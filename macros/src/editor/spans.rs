//! Takes the user's spans off generated code.

use proc_macro2::{Group, Span, TokenStream, TokenTree};

/// `tokens`, with no span of the user's.
pub fn hide(tokens: TokenStream) -> TokenStream {
    tokens.into_iter().map(hide_one).collect()
}

fn hide_one(mut token: TokenTree) -> TokenTree {
    match &token {
        TokenTree::Group(group) => {
            return Group::new(group.delimiter(), hide(group.stream())).into();
        }
        // Its span is what tells which crate it is.
        TokenTree::Ident(ident) if ident == "$crate" => {}
        _ => token.set_span(Span::call_site()),
    }
    token
}
