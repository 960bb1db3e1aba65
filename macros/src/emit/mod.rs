//! The third stage: from the model to tokens, a file for each output.
//!
//! Everything but the item itself goes in one anonymous `const`, where `__cr` is crdsmith's private
//! module. Generated code reaches everything through it or by an absolute path, so the user's own
//! `Option` or `String` can't be mistaken for std's.
//!
//! rustc spends time on every token, so an expansion is data and calls, and the logic is in
//! libraries. A token that may be the subject of an error gets the span of what the user wrote.

mod asserts;
mod cel;
mod convert;
mod convert_markers;
mod convert_with;
mod deep_clone;
mod defaults;
mod generics;
mod literal;
mod paths;
mod plain;
mod probe;
mod resource;
mod serde;
mod shape;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Path};

use self::deep_clone::Copying;
use crate::errors::Errors;
use crate::model::Item;
use crate::syntax::{ends_in, last_name};

/// The item and all of its impls. It also reports the mistakes in paths and in CEL.
///
/// After an error the item still gets every impl, if only a stub, so that one mistake is one error.
pub fn item(item: &Item, errors: &mut Errors) -> TokenStream {
    let is_sound = errors.is_empty();
    let mut input = item.input.clone();
    let serde = serde::emit(item, &mut input, is_sound);
    let replaces_default = is_sound && defaults::replaces_derive(item);
    let derives = derives(item, replaces_default);
    let default = replaces_default.then(|| defaults::default_impl(item));
    let shape = shape::emit(item, errors.warnings(), is_sound);
    let asserts = asserts::emit(item, errors);
    let resource = resource::emit(item);
    let convert = convert::emit(item, is_sound);
    let copying = copying(item);
    let deep_clone = item
        .supplies("DeepClone")
        .then(|| deep_clone::emit(&input, copying));
    let impls = quote!(#shape #asserts #serde #default #resource #convert #deep_clone);
    let impls = in_anonymous_const(&item.krate, &impls);
    // kube-derive's roots had no source to document.
    let undocumented = (item.is_root() && item.is_in_dialect()).then(|| quote!(missing_docs));
    // Doc comments are descriptions too, and `kubectl explain` shows a URL best without angle
    // brackets.
    quote! {
        #[derive(#(#derives),*)]
        #[allow(rustdoc::bare_urls, #undocumented)]
        #input
        #impls
    }
}

/// The output of `#[derive(DeepClone)]`.
pub fn derive_deep_clone(input: &DeriveInput, krate: &Path) -> TokenStream {
    in_anonymous_const(krate, &deep_clone::emit(input, Copying::Deep))
}

/// Under kube-derive, a type that is out of the schema needed nothing but `Clone`.
fn copying(item: &Item) -> Copying {
    if item.is_in_dialect() && item.fields().any(|field| item.hides(field)) {
        Copying::DeepOrClone
    } else {
        Copying::Deep
    }
}

fn in_anonymous_const(krate: &Path, impls: &TokenStream) -> TokenStream {
    quote! {
        #[allow(
            deprecated, unused_braces, unused_imports, unused_parens, unused_qualifications,
            clippy::all, clippy::pedantic, clippy::nursery
        )]
        const _: () = {
            use #krate::__private as __cr;
            use __cr::probes::*;
            #impls
        };
    }
}

/// std's three, and whatever else the user derives.
fn derives(item: &Item, replaces_default: bool) -> Vec<TokenStream> {
    let mut derives = Vec::new();
    if item.supplies("Clone") {
        derives.push(quote!(::core::clone::Clone));
    }
    if item.supplies("Debug") {
        derives.push(quote!(::core::fmt::Debug));
    }
    if item.supplies("PartialEq") {
        derives.push(quote!(::core::cmp::PartialEq));
    }
    for path in &item.derives {
        let is_supplied = last_name(path).is_some_and(|name| item.supplies(&name.to_string()));
        let is_replaced = replaces_default && ends_in(path, "Default");
        if !is_supplied && !is_replaced {
            derives.push(path.to_token_stream());
        }
    }
    derives
}
