//! The `Default` that stands in for `#[derive(Default)]`, which would ignore the struct's defaults.
//!
//! It has the bounds that std's has, so whatever compiled against that still does.

use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::values::when_absent;
use crate::emit::generics::{bounded, has_projection, impl_head};
use crate::model::{Field, Item, Markers};

/// Whether the derive gives way to [`default_impl`].
pub fn replaces_derive(item: &Item) -> bool {
    let states_any =
        || states_the_whole(item) || item.fields().any(|field| stated(item, field).is_some());
    !item.is_enum()
        && !item.is_in_dialect()
        && item.derived_default().is_some()
        && item.supplies("Deserialize")
        && states_any()
}

/// Whether the type has a `default` marker, and decoding that can't call `Default` in turn.
fn states_the_whole(item: &Item) -> bool {
    let has_value = item
        .markers
        .find(Key::Default)
        .is_some_and(|marker| !marker.is_bare());
    let may_call_default = item.serde.default.is_some() || item.serde.opaque.is_some();
    has_value && !may_call_default && !item.is_generic()
}

/// The field's value, where that may not be its type's `Default`.
fn stated(item: &Item, field: &Field) -> Option<TokenStream> {
    if let Some(function) = field.serde.default_function() {
        let owner = format!("::{}::{}", item.name(), field.name());
        let owner = quote!(::core::concat!(::core::module_path!(), #owner));
        return Some(quote!(__cr::absent::unless_reentered(#owner, #function)));
    }
    // No bound says that a generic field decodes.
    when_absent(item, field).filter(|_| !item.is_generic_in(&field.ty))
}

/// The `Default` that gives what an absent value, or an absent field, decodes as.
pub fn default_impl(item: &Item) -> TokenStream {
    let default = quote!(::core::default::Default);
    let mut predicates = Vec::new();
    let mut values = Vec::new();
    for field in item.fields() {
        let Field {
            ty, member, span, ..
        } = field;
        if item.is_generic_in(ty) && has_projection(item, ty) {
            predicates.push(quote!(#ty: #default));
        }
        let of_type = || quote_spanned!(*span=> ::core::default::Default::default());
        let value = stated(item, field).unwrap_or_else(of_type);
        values.push(quote!(#member: #value));
    }
    let value = if states_the_whole(item) {
        let owner = item.name();
        let decode = quote!(<Self as __cr::serde::Deserialize>::deserialize);
        quote!(__cr::absent::decoded(#owner, #decode(__cr::Value::Null)))
    } else {
        quote!(Self { #(#values),* })
    };
    let generics = bounded(&item.input.generics, &default, &predicates);
    let head = impl_head(item.ident(), &generics, &default);
    quote!(#head { fn default() -> Self { #value } })
}
