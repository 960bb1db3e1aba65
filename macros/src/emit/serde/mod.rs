//! `Serialize` and `Deserialize`.
//!
//! There are two ways to them. `lean` writes the impls of a plain struct itself, and `derived` has
//! serde's derives write those of every other form. Both follow each field's presence, so they give
//! the same JSON.

mod bounds;
mod derived;
mod lean;
mod parts;
mod wrappers;

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::model::Item;

/// The impls. For serde's derives, it puts their attributes on `input` instead.
pub fn emit(item: &Item, input: &mut DeriveInput, is_sound: bool) -> TokenStream {
    if !is_sound {
        return stubs(item);
    }
    match crate::lean::plain_fields(item) {
        Some(fields) => lean::emit(item, fields),
        None => derived::emit(item, input),
    }
}

/// For an item with an error, which is never run.
fn stubs(item: &Item) -> TokenStream {
    let generics = &item.input.generics;
    let body = quote!(::core::unreachable!());
    let mut impls = TokenStream::new();
    if item.supplies("Serialize") {
        impls.extend(parts::serialize_impl(item, generics, &body));
    }
    if item.supplies("Deserialize") {
        impls.extend(parts::deserialize_impl(item, generics, &body));
    }
    impls
}
