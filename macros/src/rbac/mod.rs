//! `#[rbac]`: registers a rule for `gen-rbac`, and leaves the function as it is.
//!
//! It has the stages of `#[custom_resource]`, with a small grammar of its own. What it emits is a
//! `static` that the linker collects. A method can have no item beside it, so that goes inside the
//! function's body, and so do the errors.

mod check;
mod emit;
mod function;
mod model;
mod parse;
mod verbs;

use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Span, TokenStream};

use crate::errors::Errors;

/// Expands one `#[rbac(..)]`.
pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let marker = parse::marker(arguments, &mut errors);
    check::marker(&marker, &mut errors);

    let mut tokens = Vec::from_iter(item);
    let Some(body) = function::body(&mut tokens) else {
        errors.push(Finding::new(
            Problem::MisplacedMarker,
            Span::call_site(),
            "`rbac` goes on a function with a body",
            "put it on the function that needs the rights, such as `reconcile`",
        ));
        return tokens.into_iter().chain(errors.into_tokens()).collect();
    };
    let addition = if errors.is_empty() {
        emit::registration(&marker)
    } else {
        errors.into_tokens()
    };
    *body = function::prepend(addition, body);
    tokens.into_iter().collect()
}
