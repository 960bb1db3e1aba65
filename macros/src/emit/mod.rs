//! The third stage: from the model to tokens, a file for each output.
//!
//! Everything but the item itself goes in one anonymous `const`, where `__cr` is crdsmith's private
//! module. Generated code reaches everything through it, through its `prelude` of names that begin
//! with `__`, or by an absolute path. So the user's own `Option` or `String` can't be mistaken for std's.
//!
//! rustc spends time on every token, so an expansion is data and calls, and the logic is in
//! libraries. A token that may be the subject of an error gets the span of what the user wrote.

mod asserts;
mod cel;
mod check;
mod convert;
mod convert_markers;
mod convert_with;
mod declaration;
mod deep_clone;
mod defaults;
mod generics;
mod literal;
mod needs;
mod parameters;
mod paths;
mod plain;
mod probe;
mod resource;
mod serde;
mod shape;
mod standard;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Path, Type};

use self::deep_clone::Copying;
use crate::errors::Errors;
use crate::model::{Field, Item};
use crate::syntax::{ends_in, fields};

/// What an item becomes.
pub struct Expansion {
    /// Its checks and its impls.
    pub impls: TokenStream,
    /// The item itself.
    pub declaration: TokenStream,
}

/// The item and all of its impls. It also reports the mistakes in paths and in CEL.
///
/// After an error the item still gets every impl, if only a stub, so that one mistake is one error.
pub fn item(item: &Item, errors: &mut Errors) -> Expansion {
    let is_sound = errors.is_empty() && item.refusal.is_none();
    let mut input = item.input.clone();
    let needs = needs::emit(item);
    let serde = serde::emit(item, &mut input, is_sound);
    let replaces_default = is_sound && defaults::replaces_derive(item);
    let default = replaces_default.then(|| defaults::default_impl(item));
    let standard = standard::impls(item);
    let shape = shape::emit(item, errors.warnings(), is_sound);
    let asserts = asserts::emit(item, errors);
    let resource = resource::emit(item);
    let convert = convert::emit(item, is_sound);
    let deep_clone = item
        .supplies("DeepClone")
        .then(|| deep_clone(item, is_sound));
    let backstop = item.refusal.as_ref().map(declaration::backstop);
    let impls = quote! {
        #needs #shape #asserts #serde #default #standard #resource #convert #deep_clone #backstop
    };
    Expansion {
        impls: in_anonymous_const(&item.krate, &impls),
        declaration: declaration::emit(item, &input, replaces_default),
    }
}

/// The output of `#[derive(DeepClone)]`.
pub fn derive_deep_clone(input: &DeriveInput, krate: &Path) -> TokenStream {
    let types: Vec<&Type> = fields(input).map(|field| &field.ty).collect();
    in_anonymous_const(krate, &deep_clone::emit(input, Copying::Deep, &types))
}

fn deep_clone(item: &Item, is_sound: bool) -> TokenStream {
    if !is_sound {
        return deep_clone::stub(&item.input);
    }
    // A type with a schema and `Clone` has a copy, and other errors tell if it lacks either.
    let derives_clone = item.derives.iter().any(|path| ends_in(path, "Clone"));
    let is_cloned = item.supplies("Clone") || derives_clone;
    let is_unchecked =
        |field: &&Field| !is_cloned || item.hides(field) || item.is_generic_in(&field.ty);
    let skipped = item
        .variants()
        .iter()
        .filter(|variant| variant.is_skipped());
    let of_skipped = skipped.flat_map(|variant| &variant.fields.list);
    let unchecked = item.fields().filter(is_unchecked).chain(of_skipped);
    let types: Vec<&Type> = unchecked.map(|field| &field.ty).collect();
    deep_clone::emit(&item.input, copying(item), &types)
}

/// Under kube-derive, a type that is out of the schema needed nothing but `Clone`.
fn copying(item: &Item) -> Copying {
    if item.is_in_dialect() && item.fields().any(|field| item.hides(field)) {
        Copying::DeepOrClone
    } else {
        Copying::Deep
    }
}

/// Allow no further lint here: it would be an error for each user who forbids that lint.
fn in_anonymous_const(krate: &Path, impls: &TokenStream) -> TokenStream {
    quote! {
        #[allow(
            deprecated, unused_imports, unused_qualifications,
            clippy::all, clippy::pedantic, clippy::nursery
        )]
        const _: () = {
            use #krate::__private as __cr;
            use __cr::prelude::*;
            #impls
        };
    }
}
