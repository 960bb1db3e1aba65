//! The bounds of a generic item's serde impls.
//!
//! serde can't infer what our functions ask of a generic field, so they are stated for it: its own
//! trait on each parameter that is on the wire, and on each field whatever its presence needs.

use crdsmith_rules::presence::Written;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Generics;

use crate::emit::generics::bounded_except;
use crate::emit::{defaults, parameters};
use crate::model::{Field, Item};
use crate::presence::{self, Source};

/// The item's generics, bounded for each direction.
pub struct Bounds {
    pub to_encode: Generics,
    pub to_decode: Generics,
}

impl Bounds {
    /// serde's derive reads these where `__cr` is not in scope, so their paths start at the crate.
    pub fn of(item: &Item) -> Self {
        let krate = &item.krate;
        let serialize = quote!(#krate::__private::serde::Serialize);
        let deserialize = quote!(#krate::__private::serde::de::DeserializeOwned);

        let mut to_encode = Vec::new();
        let mut to_decode = Vec::new();
        for field in item.fields().filter(|field| item.is_generic_in(&field.ty)) {
            to_encode.extend(needed_to_omit(item, field, &deserialize));
            to_decode.extend(needed_to_fill_in(item, field));
        }
        if let Some(predicate) = needed_for_container_default(item) {
            to_encode.push(predicate.clone());
            to_decode.push(predicate);
        }
        to_decode.extend(defaults::needed_by_own(item));
        let generics = &item.input.generics;
        let exempt = parameters::off_the_wire(item);
        Self {
            to_encode: bounded_except(generics, &exempt, &serialize, &to_encode),
            to_decode: bounded_except(generics, &exempt, &deserialize, &to_decode),
        }
    }
}

/// What the test for leaving a field out asks of its type.
fn needed_to_omit(item: &Item, field: &Field, deserialize: &TokenStream) -> Option<TokenStream> {
    if field.is_skipped() {
        return None;
    }
    let ty = &field.ty;
    let comparable = quote!(::core::default::Default + ::core::cmp::PartialEq);
    let decodes_what_is_implied = has_its_types_default(item, field) && !field.is_opaque();
    match presence::of(item, field).written {
        Written::UnlessImplied if decodes_what_is_implied => {
            Some(quote!(#ty: #deserialize + #comparable))
        }
        Written::UnlessImplied => Some(quote!(#ty: #comparable)),
        Written::UnlessNone if field.is_opaque() => Some(quote!(#ty: #comparable)),
        _ => None,
    }
}

/// What giving an absent field a value asks of its type.
fn needed_to_fill_in(item: &Item, field: &Field) -> Option<TokenStream> {
    let ty = &field.ty;
    let needs_default =
        field.is_skipped() || field.has_bare_default() || has_its_types_default(item, field);
    needs_default.then(|| quote!(#ty: ::core::default::Default))
}

/// What a bare `#[serde(default)]` on the struct asks of it.
fn needed_for_container_default(item: &Item) -> Option<TokenStream> {
    let default = item.serde.default.as_ref()?;
    if default.function.is_some() || !item.is_generic() {
        return None;
    }
    let path = item.path();
    Some(quote!(#path: ::core::default::Default))
}

fn has_its_types_default(item: &Item, field: &Field) -> bool {
    matches!(presence::source(item, field), Some(Source::Type))
}
