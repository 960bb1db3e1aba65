//! The functions by which a shape asks Rust for a value.

use crdsmith_rules::presence::Absent;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::derived::replaces_derive;
use super::values::{decoder, encoded, of_container, stated, stated_lit};
use crate::emit::generics::Scope;
use crate::emit::{plain, probe};
use crate::model::{Field, Item, Marker, Markers, SerdeDefault};
use crate::presence::{self, Source};
use crate::syntax::{spelled_as, spelled_as_option};

/// The `Option<Fill>` of a field's shape.
pub fn fill(scope: Scope<'_>, field: &Field) -> TokenStream {
    let item = scope.item;
    let none = quote_spanned!(field.span=> __NO_FILL);
    if scope.hides_any() || field.is_flattened() || item.is_metadata(field) {
        return none;
    }
    let value = match presence::of(item, field).absent {
        Absent::Defaulted(Source::Marker(marker)) => {
            return decoding_trial(scope, field, marker).unwrap_or(none);
        }
        Absent::Implied(Source::Type) if !field.is_opaque() => return of_type(item, field),
        Absent::Implied(Source::Type) if spelled_as_option(&field.ty) => {
            return quote!(__Some(|| __cr::Result::Ok(__cr::Value::Null)));
        }
        Absent::Implied(Source::Container(default))
            if item.is_generic() && derives_its_own(item, default) && !field.is_opaque() =>
        {
            return of_type(item, field);
        }
        // The bounds of a generic item's shape don't let it make a value.
        Absent::Implied(_) if item.is_generic() || !item.supplies("Deserialize") => {
            return quote!(__Some(__cr::unseen));
        }
        Absent::Implied(Source::Container(default)) => {
            let whole = of_container(item, default);
            let member = &field.member;
            quote!(#whole.#member)
        }
        Absent::Implied(Source::Function(function)) => quote!(#function()),
        Absent::Implied(_) => {
            let ty = &field.ty;
            quote!(<#ty as ::core::default::Default>::default())
        }
        _ => return none,
    };
    let json = encoded(item, field, &value);
    quote!(__Some(|| #json))
}

/// Whether the struct's default has each field's own `Default`.
fn derives_its_own(item: &Item, default: &SerdeDefault) -> bool {
    default.function.is_none() && item.derived_default().is_some()
}

/// The `Default` of a field's type, unless its shape will tell.
fn of_type(item: &Item, field: &Field) -> TokenStream {
    let ty = &field.ty;
    if field.markers.cut().is_none() {
        if plain::kind(ty).is_some() || spelled_as_option(ty) {
            return quote_spanned!(field.span=> __NO_FILL);
        }
        // Asking for these would compile a way to write all that they may hold.
        if spelled_as(ty, "Vec") {
            return quote!(__Some(|| __cr::Result::Ok(__Lit::List(&[]).to_json())));
        }
        if spelled_as(ty, "BTreeMap") || spelled_as(ty, "HashMap") {
            return quote!(__Some(|| __cr::Result::Ok(__Lit::Map(&[]).to_json())));
        }
    }
    if item.is_generic_in(ty) {
        return probe::default_by_shape(ty);
    }
    probe::default(ty)
}

/// A `Fill` that fails if the marker's value doesn't decode. The `const` checks have settled that
/// for a plain type.
fn decoding_trial(scope: Scope<'_>, field: &Field, marker: &Marker) -> Option<TokenStream> {
    let item = scope.item;
    let ty = &field.ty;
    let is_settled = plain::kind(ty).is_some() && !field.is_opaque();
    if marker.is_bare() || is_settled || item.is_generic_in(ty) || !item.supplies("Deserialize") {
        return None;
    }
    let lit = stated_lit(scope, Some(field), marker);
    let decode = decoder(item, field);
    Some(quote! {
        __Some(|| {
            __cr::absent::decodable::<#ty>(const { &#lit }.to_json(), |__json| #decode(__json))
        })
    })
}

/// The `Option<Fill>` by which `gen-crds` holds a `Default` to the schema's defaults.
pub fn rust_default(item: &Item) -> TokenStream {
    let has_defaults =
        item.own_default().is_some() || item.fields().any(|field| stated(item, field).is_some());
    let follows_them = replaces_derive(item) && item.own_default().is_none();
    if has_defaults && !follows_them && !item.is_generic() {
        return probe::default(item.ident());
    }
    quote_spanned!(item.ident().span()=> __NO_FILL)
}
