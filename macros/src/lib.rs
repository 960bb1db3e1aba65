//! The procedural macros of crdsmith. Use them through the `crdsmith` crate, which documents them.
//!
//! `#[custom_resource]` works in three stages. `parse` turns tokens into the `model`, `check` finds
//! the mistakes that one item shows, and `emit` turns the model into tokens. No stage imports
//! another. None stops at a mistake either: each adds it to the `errors` and goes on, so that the
//! user sees them all at once. `#[rbac]` and the `admission` markers have the same stages, in
//! folders of their own, and share a `keyed` grammar.
//!
//! Paths and CEL are the exception: `emit` parses them for the `const` checks, so it also reports
//! their mistakes. Under rust-analyzer, `editor` has the last word on the expansion.

mod admission;
mod cfg;
mod check;
mod driver;
mod editor;
mod emit;
mod errors;
mod expression;
mod hints;
mod keyed;
mod lean;
mod model;
mod named;
mod parse;
mod presence;
mod rbac;
mod steady;
mod syntax;

use proc_macro::TokenStream;

use crate::emit::Expansion;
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
    // rustc has reported what doesn't parse.
    let Ok(input) = syn::parse::<syn::DeriveInput>(item) else {
        return TokenStream::new();
    };
    let mut errors = Errors::default();
    let krate = parse::crate_path_of_derive(&input, &mut errors);
    let mut output = editor::hide_if_running(emit::derive_deep_clone(&input, &krate));
    output.extend(errors.into_tokens());
    output.into()
}

/// Lets `#[serde(..)]` stay on an item that serde's derives are not on, for other derives to read.
#[doc(hidden)]
#[proc_macro_derive(KeepSerdeAttributes, attributes(serde))]
pub fn keep_serde_attributes(_: TokenStream) -> TokenStream {
    TokenStream::new()
}

/// Declares the names that an editor completes markers from. For rustc it declares nothing.
#[doc(hidden)]
#[proc_macro]
pub fn marker_names(_: TokenStream) -> TokenStream {
    let names = editor::is_running().then(editor::names);
    names.unwrap_or_default().into()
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
    let Some(mut input) = parse::input(tokens.clone(), errors) else {
        return parse::without_markers(tokens);
    };
    if let Some(alternatives) = cfg::split(&arguments, &input.tree) {
        return alternatives;
    }
    let hints = editor::is_running().then(|| editor::hints(&arguments, &input.tree));
    parse::mend(&mut input, errors);
    let mut item = parse::item(arguments, input.tree, errors);
    item.refusal = input.refusal;
    check::item(&mut item, errors);
    let Expansion { impls, declaration } = emit::item(&item, errors);
    let impls = editor::hide_if_running(impls);
    // rustc reports in this order, and the checks among the impls explain the derives' errors.
    quote::quote!(#hints #impls #declaration)
}
