//! The procedural macros of crdsmith. Use them through the `crdsmith` crate, which documents them.

mod cfg;
mod check;
mod emit;
mod errors;
mod model;
mod parse;
mod presence;
mod rbac;

use proc_macro::TokenStream;

use crate::errors::Errors;

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn custom_resource(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_derive(DeepClone, attributes(cr))]
pub fn deep_clone(item: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(item as syn::DeriveInput);
    let mut errors = Errors::default();
    let krate = parse::derive_crate(&input, &mut errors);
    let mut output = emit::derive_deep_clone(&input, &krate);
    output.extend(errors.into_tokens());
    output.into()
}

#[allow(missing_docs, reason = "documented where `crdsmith` re-exports it")]
#[proc_macro_attribute]
pub fn rbac(arguments: TokenStream, item: TokenStream) -> TokenStream {
    rbac::expand(arguments.into(), item.into()).into()
}

fn expand(
    arguments: proc_macro2::TokenStream,
    tokens: proc_macro2::TokenStream,
) -> proc_macro2::TokenStream {
    let mut errors = Errors::default();
    let mut output = match parse::input(tokens.clone(), &mut errors) {
        None => tokens,
        Some(input) => {
            if let Some(resolved) = cfg::split(&arguments, &input) {
                return resolved;
            }
            let mut item = parse::item(arguments, input, &mut errors);
            check::item(&mut item, &mut errors);
            emit::item(&item, &mut errors)
        }
    };
    output.extend(errors.into_tokens());
    output
}
