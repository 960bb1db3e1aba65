//! The pieces that both ways of implementing serde's traits share: signatures, and default values.

use proc_macro2::TokenStream;
use quote::quote;

use super::literal;
use crate::model::{Field, Item, Marker};

/// An expression for a field's `default` marker, as a value of the field's type.
pub fn default_value(item: &Item, field: &Field, marker: &Marker) -> TokenStream {
    let (owner, json) = (
        format!("{}::{}", item.name(), field.name()),
        literal::to_json(marker),
    );
    match &field.serde.deserialize_with {
        Some(function) => quote!(__cr::absent::decoded(#owner, #function(#json))),
        None => quote!(__cr::absent::decoded(#owner, __cr::serde::Deserialize::deserialize(#json))),
    }
}

/// The body of `Deserialize::deserialize` for a type with a default of its own, and the impl that it needs.
/// `present` decodes `__deserializer`; `head` is the head of an impl of `Defaulted`.
pub fn with_type_default(
    item: &Item,
    present: TokenStream,
    head: &TokenStream,
) -> (TokenStream, TokenStream) {
    let Some(json) = item.default().map(literal::to_json) else {
        return (present, TokenStream::new());
    };
    let signature = decoder(&quote!(present<'de, __D: __cr::serde::Deserializer<'de>>));
    let defaulted =
        quote!(#head { #signature { #present } fn default_json() -> __cr::Value { #json } });
    (
        quote!(__cr::absent::present_or_default(__deserializer)),
        defaulted,
    )
}

/// The signature of `Deserialize::deserialize`.
pub fn deserialize() -> TokenStream {
    decoder(&quote!(deserialize<__D: __cr::serde::Deserializer<'de>>))
}

fn decoder(name: &TokenStream) -> TokenStream {
    quote!(fn #name(__deserializer: __D) -> __cr::Result<Self, __D::Error>)
}

/// The signature of `Serialize::serialize`.
pub fn serialize() -> TokenStream {
    quote!(fn serialize<__S: __cr::serde::Serializer>(&self, __serializer: __S) -> __cr::Result<__S::Ok, __S::Error>)
}
