//! The procedural macros of crdsmith. Use them through the `crdsmith` crate, which documents them.
//!
//! `#[custom_resource]` works in three stages. `parse` turns tokens into the `model`, `check` finds
//! the mistakes that one item shows, and `emit` turns the model into tokens. No stage imports
//! another. None stops at a mistake either: each adds it to the `errors` and goes on, so that the
//! user sees them all at once. `#[rbac]` and the `admission` markers have the same stages, in
//! folders of their own, and share a `keyed` grammar.
//!
//! Paths and CEL are the exception: `emit` parses them for the `const` checks, so it also reports
//! their mistakes.

mod admission;
mod cfg;
mod check;
mod emit;
mod errors;
mod expression;
mod hints;
mod keyed;
mod model;
mod parse;
mod presence;
mod rbac;
mod syntax;

use proc_macro::TokenStream;

use crate::errors::Errors;

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn custom_resource(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut output = expand_custom_resource(arguments.into(), item.into(), &mut errors);
    output.extend(errors.into_tokens());
    output.into()
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn custom_resource_in_dialect(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let arguments = proc_macro2::TokenStream::from(arguments);
    custom_resource(quote::quote!(kube_derive, #arguments).into(), item)
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_derive(DeepClone, attributes(cr))]
pub fn deep_clone(item: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(item as syn::DeriveInput);
    let mut errors = Errors::default();
    let krate = parse::crate_path_of_derive(&input, &mut errors);
    let mut output = emit::derive_deep_clone(&input, &krate);
    output.extend(errors.into_tokens());
    output.into()
}

/// Lets `#[serde(..)]` stay on an item that serde's derives are not on, for other derives to read.
#[doc(hidden)]
#[proc_macro_derive(KeepSerdeAttributes, attributes(serde))]
pub fn keep_serde_attributes(_: TokenStream) -> TokenStream {
    TokenStream::new()
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn rbac(arguments: TokenStream, item: TokenStream) -> TokenStream {
    rbac::expand(arguments.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn validator(arguments: TokenStream, item: TokenStream) -> TokenStream {
    admission::expand(&admission::VALIDATOR, arguments.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn defaulter(arguments: TokenStream, item: TokenStream) -> TokenStream {
    admission::expand(&admission::DEFAULTER, arguments.into(), item.into()).into()
}

fn expand_custom_resource(
    arguments: proc_macro2::TokenStream,
    tokens: proc_macro2::TokenStream,
    errors: &mut Errors,
) -> proc_macro2::TokenStream {
    let Some(input) = parse::input(tokens.clone(), errors) else {
        return tokens;
    };
    if let Some(alternatives) = cfg::split(&arguments, &input) {
        return alternatives;
    }
    let mut item = parse::item(arguments, input, errors);
    check::item(&mut item, errors);
    emit::item(&item, errors)
}
