//! When a field is left out, and what it is when absent. Both ways of implementing serde's traits follow this.

use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ExprPath;

use super::literal;
use crate::model::{Absence, Field, Item, Marker, Markers, SerdeDefault, spelled_as};

/// When `Serialize` leaves a field out.
pub enum Omission<'a> {
    Never,
    /// It is `None`, if its type is an `Option` at all.
    IfNone,
    /// It is the value that its absence decodes as.
    IfImplied,
    /// As `IfImplied`, for a type that serde reaches only through `with`.
    IfDefault,
    /// It has the value that it has in the struct's own default.
    IfContainers(&'a SerdeDefault),
    /// The user's `skip_serializing_if`.
    If(&'a ExprPath),
}

pub fn omission<'a>(item: &'a Item, field: &'a Field) -> Omission<'a> {
    let is_opaque = field.serde.opaque.is_some();
    match (&field.serde.skip_serializing_if, item.absence(field)) {
        _ if field.serde.flatten.is_some() || item.is_metadata(field) || field.writes_null() => {
            Omission::Never
        }
        (Some(function), _) => Omission::If(function),
        _ if is_opaque && spelled_as(&field.ty, "Option") => Omission::IfDefault,
        (_, Absence::Default) if !field.markers.has(Key::Required) => match is_opaque {
            true => Omission::IfDefault,
            false => Omission::IfImplied,
        },
        (_, Absence::Container(default)) if !field.markers.has(Key::Required) => {
            Omission::IfContainers(default)
        }
        _ if is_opaque => Omission::Never,
        _ => Omission::IfNone,
    }
}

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
