//! Our own impls around what serde's derives wrote.
//!
//! A root needs its `apiVersion` and `kind`, and a type with a default must stand in for an absent
//! field. So the derives go on a private copy of the item, whose `remote` they write inherent
//! functions for. On the item itself, such functions would hide the traits' methods.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Fields, Visibility};

use super::bounds::Bounds;
use super::parts;
use crate::emit::generics::impl_head;
use crate::model::Item;
use crate::syntax::replace_self;

/// Whether the derives' impls would not do.
pub fn are_needed(item: &Item) -> bool {
    // With `from` or `into`, the other type has the whole wire form.
    let needs_envelope = item.is_root() && item.serde.opaque.is_none();
    needs_envelope || item.own_default().is_some()
}

/// A copy of the `annotated` item, `__Wire`, with none of its attributes but serde's.
pub fn stand_in(item: &Item, annotated: &DeriveInput) -> DeriveInput {
    let mut copy = annotated.clone();
    copy.ident = format_ident!("__Wire");
    copy.vis = Visibility::Inherited;
    copy.attrs.retain(is_serdes);
    for parameter in copy.generics.type_params_mut() {
        exempt_from_lints(&mut parameter.ident);
    }
    for parameter in copy.generics.const_params_mut() {
        exempt_from_lints(&mut parameter.ident);
    }
    match &mut copy.data {
        Data::Struct(data) => strip(&mut data.fields, item),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                variant.attrs.retain(is_serdes);
                variant.discriminant = None;
                exempt_from_lints(&mut variant.ident);
                strip(&mut variant.fields, item);
            }
        }
        Data::Union(_) => {}
    }
    copy
}

fn is_serdes(attribute: &Attribute) -> bool {
    attribute.path().is_ident("serde")
}

fn strip(fields: &mut Fields, item: &Item) {
    for field in fields {
        field.attrs.retain(is_serdes);
        field.vis = Visibility::Inherited;
        field.ident.iter_mut().for_each(exempt_from_lints);
        let ty = &field.ty;
        let spelled_out = replace_self(quote!(#ty), &item.path());
        field.ty = syn::parse_quote!(#spelled_out);
    }
}

/// The copy lacks the user's `allow`s, and one of ours would clash with a `forbid`. rustc lints no
/// name that is a macro's.
fn exempt_from_lints(name: &mut Ident) {
    name.set_span(name.span().resolved_at(Span::call_site()));
}

/// The impls, which call the functions of `__Wire`.
pub fn emit(item: &Item, bounds: &Bounds) -> TokenStream {
    let mut impls = TokenStream::new();
    if item.supplies("Serialize") {
        impls.extend(parts::serialize_impl(item, &bounds.to_encode, &write(item)));
    }
    if item.supplies("Deserialize") {
        let generics = &bounds.to_decode;
        let defaulted_head = impl_head(item.ident(), generics, &quote!(__cr::absent::Defaulted));
        let decoding = parts::decoding(item, read(item), &defaulted_head, Span::call_site());
        impls.extend(parts::deserialize_impl(item, generics, &decoding.body));
        impls.extend(decoding.defaulted_impl);
    }
    impls
}

fn write(item: &Item) -> TokenStream {
    if !item.is_root() {
        return quote!(__Wire::serialize(self, __serializer));
    }
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    if item.is_in_dialect() {
        return write_in_order(item, &names);
    }
    let body = quote!(__cr::encode_with(|__text| __Wire::serialize(self, __text)));
    quote!(__cr::envelope::wrap(#names, #body, __serializer))
}

/// As kube-derive does: the keys come in the order of the fields.
fn write_in_order(item: &Item, names: &TokenStream) -> TokenStream {
    let ident = item.ident();
    quote! {
        struct __Body<'a>(&'a #ident);
        impl __cr::serde::Serialize for __Body<'_> {
            fn serialize<__S: __cr::serde::Serializer>(&self, __serializer: __S)
                -> __cr::Result<__S::Ok, __S::Error>
            {
                __Wire::serialize(self.0, __serializer)
            }
        }
        __cr::envelope::prepend(#names, __Body(self), __serializer)
    }
}

/// kube-derive's roots take any `apiVersion` and `kind`.
fn read(item: &Item) -> TokenStream {
    if !item.is_root() || item.is_in_dialect() {
        return quote!(__Wire::deserialize(__deserializer));
    }
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    quote!(__cr::envelope::unwrap(#names, __deserializer, __Wire::deserialize))
}
