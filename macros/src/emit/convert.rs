//! What `convert(hub = ..)` gives a spoke's type: `const` checks, and for a root its link to the
//! hub.
//!
//! As in `asserts`, each check is a `const` of its own, on the span of the name that it looks up in
//! the hub's shape. It finds its subject in `__SHAPE` by the index of a variant and of a field. A
//! struct counts as variant 0. Unlike in `asserts`, fields count from 0.

use crdsmith_rules::markers::Key;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Type;
use syn::ext::IdentExt;

use super::check::Library::Convert;
use super::literal;
use crate::model::{Field, Item, Marker, Markers};
use crate::syntax::first_span;

/// Nothing, for a type with no hub. After an error there are no checks, as they could only mislead.
pub fn emit(item: &Item, is_sound: bool) -> TokenStream {
    let mut tokens = TokenStream::new();
    let Some(hub) = item.hub() else {
        return tokens;
    };
    let is_linked = item.is_root() && !item.is_generic();
    if is_sound {
        tokens.extend(checks(item, hub));
    }
    if is_sound && is_linked {
        tokens.extend(check_same_kind(item.ident(), hub));
    }
    if is_linked {
        tokens.extend(link(item.ident(), hub));
    }
    tokens
}

fn checks(item: &Item, hub: &Type) -> TokenStream {
    let hub_span = first_span(hub);
    let mut checks = Convert.check(hub_span, "hub", quote!(&__SHAPE));
    if item.replaces_schema() {
        checks.extend(Convert.check(hub_span, "field_type", quote!(&__SHAPE, 0, 0)));
        return checks;
    }

    if item.object_fields().is_some() {
        checks.extend(check_hub_only_fields(&item.markers, 0));
    } else {
        checks.extend(check_hub_only_variants(&item.markers));
    }
    for (index, variant) in item.variants_on_wire().enumerate() {
        let name = variant.ident_in_hub();
        checks.extend(Convert.check(name.span(), "variant", quote!(&__SHAPE, #index)));
        checks.extend(check_hub_only_fields(&variant.markers, index));
    }
    for (variant_index, fields) in item.field_lists().into_iter().enumerate() {
        for (field_index, field) in fields.on_wire().enumerate() {
            let arguments = quote!(&__SHAPE, #variant_index, #field_index);
            checks.extend(Convert.check(span_of_pairing(field), "field_name", arguments.clone()));
            checks.extend(Convert.check(field.span, "field_type", arguments.clone()));
            checks.extend(check_stand_ins(field, &arguments));
        }
    }
    checks
}

fn check_hub_only_fields(markers: &[Marker], variant_index: usize) -> TokenStream {
    let mut checks = TokenStream::new();
    let parts = markers.convert();
    let lacking = parts.each(Key::HubOnly).chain(parts.each(Key::Elsewhere));
    for name in lacking.flat_map(Marker::paths) {
        let path = name.text();
        let arguments = quote!(&__SHAPE, #variant_index, #path);
        checks.extend(Convert.check(name.ident.span(), "hub_only_field", arguments));
    }
    checks
}

/// The values of `or` and `fallback`. `field_address` finds their field.
fn check_stand_ins(field: &Field, field_address: &TokenStream) -> TokenStream {
    let parts = field.markers.convert();
    let fallbacks = parts.each(Key::Fallback).flat_map(Marker::parts);
    let mut checks = TokenStream::new();
    for stand_in in parts.each(Key::Or).chain(fallbacks) {
        let key = literal::key(stand_in.key);
        let arguments = quote!(#field_address, #key);
        checks.extend(Convert.check(stand_in.span(), "stand_in", arguments));
    }
    checks
}

fn check_hub_only_variants(markers: &[Marker]) -> TokenStream {
    let mut checks = TokenStream::new();
    for ident in markers.convert().names(Key::HubOnly) {
        let name = ident.unraw().to_string();
        let arguments = quote!(&__SHAPE, #name);
        checks.extend(Convert.check(ident.span(), "hub_only_variant", arguments));
    }
    checks
}

/// What says which of the hub's fields this one is: a marker, or its own name.
fn span_of_pairing(field: &Field) -> Span {
    if let Some(name) = field.markers.name_in_hub() {
        return name.ident.span();
    }
    let mut parts = field.markers.convert().iter();
    let pairs = |part: &&Marker| matches!(part.key, Key::SpokeOnly | Key::HubFields | Key::Within);
    parts.find(pairs).map_or(field.span, Marker::span)
}

fn check_same_kind(spoke: &Ident, hub: &Type) -> TokenStream {
    let names = quote!(<#spoke as __cr::IsRoot>::NAMES, <#hub as __cr::IsRoot>::NAMES);
    Convert.check_types(first_span(hub), "same_kind", &names)
}

/// The root's entry in the list of links, and `TryFrom` both ways, by value and by reference.
fn link(spoke: &Ident, hub: &Type) -> TokenStream {
    let to_hub = try_from(&quote!(#spoke), &quote!(#hub), &quote!(Spoke));
    let from_hub = try_from(&quote!(#hub), &quote!(#spoke), &quote!(Hub));
    quote! {
        static __LINK: __cr::convert::Link = __cr::convert::Link::new::<#spoke, #hub>();

        __cr::register!(__cr::registry::Entry::Link(&__LINK));

        #to_hub
        #from_hub
    }
}

/// `side` is the source's variant of `Side`. Being `inline`, they are compiled only where they are used.
fn try_from(source: &TokenStream, target: &TokenStream, side: &TokenStream) -> TokenStream {
    let sources = [quote!(#source), quote!(&#source)];
    quote! {#(
        #[automatically_derived]
        impl ::core::convert::TryFrom<#sources> for #target {
            type Error = __cr::convert::ConversionError;

            #[inline]
            fn try_from(__source: #sources) -> __cr::Result<Self, __cr::convert::ConversionError> {
                __LINK.typed(__cr::convert::Side::#side, &__source)
            }
        }
    )*}
}
