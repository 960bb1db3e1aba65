//! Our own impls around what serde's derives wrote.
//!
//! A root needs its `apiVersion` and `kind`, and a type with a default must stand in for an absent
//! field. With `remote = "Self"` the derives write inherent functions, which leaves the traits for
//! us to wrap them in.

use proc_macro2::TokenStream;
use quote::quote;

use super::bounds::Bounds;
use super::parts;
use crate::emit::generics::impl_head;
use crate::model::Item;

/// Whether the derives' impls would not do.
pub fn are_needed(item: &Item) -> bool {
    // With `from` or `into`, the other type has the whole wire form.
    let needs_envelope = item.is_root() && item.serde.opaque.is_none();
    needs_envelope || item.own_default().is_some()
}

/// The impls, which call `Self::serialize` and `Self::deserialize`.
pub fn emit(item: &Item, bounds: &Bounds) -> TokenStream {
    let mut impls = TokenStream::new();
    if item.supplies("Serialize") {
        impls.extend(parts::serialize_impl(item, &bounds.to_encode, &write(item)));
    }
    if item.supplies("Deserialize") {
        let generics = &bounds.to_decode;
        let defaulted_head = impl_head(item.ident(), generics, &quote!(__cr::absent::Defaulted));
        let decoding = parts::decoding(item, read(item), &defaulted_head);
        impls.extend(parts::deserialize_impl(item, generics, &decoding.body));
        impls.extend(decoding.defaulted_impl);
    }
    impls
}

fn write(item: &Item) -> TokenStream {
    if !item.is_root() {
        return quote!(Self::serialize(self, __serializer));
    }
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    quote!(__cr::envelope::wrap(#names, Self::serialize(self, __cr::ToValue), __serializer))
}

fn read(item: &Item) -> TokenStream {
    if !item.is_root() {
        return quote!(Self::deserialize(__deserializer));
    }
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    quote!(__cr::envelope::unwrap(#names, __deserializer, Self::deserialize))
}
