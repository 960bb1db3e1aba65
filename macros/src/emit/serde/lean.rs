//! `Serialize` and `Deserialize` for plain structs, as a table and a few calls.
//!
//! serde's derives would take two thirds of an API crate's compile time. Here writing is one call
//! for each field. Reading declares a slot for each, has `read::fill` fill them by the table, and
//! builds the struct from them.

use crdsmith_rules::presence::{Absent, Presence, Written};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::parts::{self, Decoding};
use crate::emit::{defaults, needs};
use crate::model::{Field, Fields, Item};
use crate::presence::{self, Source};
use crate::syntax::first_span;

/// The impls for a struct with these plain fields.
pub fn emit(item: &Item, fields: &Fields) -> TokenStream {
    let mut impls = TokenStream::new();
    if item.supplies("Serialize") {
        impls.extend(serialize(item, fields));
    }
    if item.supplies("Deserialize") {
        impls.extend(from_map(item, fields));
        impls.extend(deserialize(item));
    }
    impls
}

fn serialize(item: &Item, fields: &Fields) -> TokenStream {
    let type_meta = item
        .is_root()
        .then(|| quote!(__writer.type_meta(<Self as __cr::IsRoot>::NAMES);));
    let writes = fields.on_wire().map(|field| write(item, field));
    let method = parts::serialize_method(&quote! {
        #[allow(unused_mut)]
        let mut __writer = __cr::write::begin(__serializer);
        #type_meta
        #(#writes)*
        __writer.end()
    });
    let ident = item.ident();
    quote! {
        #[automatically_derived]
        impl __cr::serde::Serialize for #ident { #method }
    }
}

/// A statement that hands one field to `__writer`.
fn write(item: &Item, field: &Field) -> TokenStream {
    let Field { member, wire, .. } = field;
    let value = quote!(&self.#member);
    let written = needs::through(item, field, "written", &value);
    match presence::of(item, field).written {
        Written::Always => quote!(__writer.always(#wire, #written);),
        Written::UnlessNone => quote!(__cr::Of(#written).unless_none(&mut __writer, #wire);),
        Written::UnlessImplied => {
            let optional = needs::through(item, field, "optional", &value);
            quote!(__writer.unless_implied(#wire, #optional);)
        }
        Written::UnlessSkipped => {
            let is_skipped = &field.serde.skip_serializing_if;
            quote!(if !#is_skipped(#value) { __writer.always(#wire, #written); })
        }
    }
}

fn deserialize(item: &Item) -> TokenStream {
    let ident = item.ident();
    let present = quote!(__cr::read::deserialize(__deserializer));
    let defaulted_head = quote!(impl __cr::absent::Defaulted for #ident);
    let Decoding {
        body,
        defaulted_impl,
    } = parts::decoding(item, present, &defaulted_head);
    let method = parts::deserialize_method(&body);
    quote! {
        #[automatically_derived]
        impl<'de> __cr::serde::Deserialize<'de> for #ident { #method }
        #defaulted_impl
    }
}

fn from_map(item: &Item, fields: &Fields) -> TokenStream {
    let mut slots = Vec::new();
    let mut targets = Vec::new();
    let mut values = Vec::new();
    for field in &fields.list {
        if field.is_skipped() {
            values.push(skipped_value(field));
            continue;
        }
        let slot = format_ident!("__slot{}", slots.len());
        let value = slot_value(item, field, &slot);
        values.push(match defaults::of_content(item, field) {
            Some(or_default) => quote!(#or_default(#value)),
            None => value,
        });
        targets.push(needs::through(item, field, "read", &quote!(&mut #slot)));
        slots.push(slot);
    }
    let members = fields.list.iter().map(|field| &field.member);
    let ident = item.ident();
    let table = table(item, fields);
    quote! {
        impl __cr::read::FromMap for #ident {
            const TABLE: &'static __cr::read::Table = &#table;

            fn from_map<'de, __A: __cr::serde::de::MapAccess<'de>>(__map: __A)
                -> __cr::Result<Self, __A::Error>
            {
                #(let mut #slots = __cr::Option::None;)*
                match __cr::read::fill(
                    __map,
                    <Self as __cr::read::FromMap>::TABLE,
                    &mut [#(#targets),*]
                ) {
                    __cr::Result::Ok(()) => __cr::Result::Ok(Self { #(#members: #values),* }),
                    __cr::Result::Err(__error) => __cr::Result::Err(__error),
                }
            }
        }
    }
}

fn table(item: &Item, fields: &Fields) -> TokenStream {
    let name = item.name();
    let wires = fields.on_wire().map(|field| &field.wire);
    let presences: Vec<u8> = fields
        .on_wire()
        .map(|field| presence_when_read(item, field).pack())
        .collect();
    let presences = Literal::byte_string(&presences);
    let deny_unknown_fields = item.serde.deny_unknown_fields.is_some();
    // kube-derive's roots take any `apiVersion` and `kind`.
    let root = if item.is_root() && !item.is_in_dialect() {
        quote!(Some(<Self as __cr::IsRoot>::NAMES))
    } else {
        quote!(None)
    };
    quote! {
        __cr::read::Table {
            name: #name,
            fields: &[#(#wires),*],
            presences: #presences,
            deny_unknown_fields: #deny_unknown_fields,
            root: __cr::Option::#root,
        }
    }
}

/// In kube-derive's dialect a field's own source holds, whatever its type makes of its absence.
fn presence_when_read<'a>(item: &'a Item, field: &'a Field) -> Presence<Source<'a>> {
    let mut presence = presence::of(item, field);
    if item.is_in_dialect()
        && let Absent::Implied(source) = presence.absent
    {
        presence.absent = Absent::Defaulted(source);
    }
    presence
}

fn skipped_value(field: &Field) -> TokenStream {
    match field.serde.default_function() {
        Some(function) => quote!(#function()),
        None => quote_spanned!(first_span(&field.ty)=> ::core::default::Default::default()),
    }
}

/// A field's value, from its slot after `read::fill`.
fn slot_value(item: &Item, field: &Field, slot: &Ident) -> TokenStream {
    match presence::source(item, field) {
        None => quote!(__cr::read::filled(#slot)),
        Some(Source::Type) if needs::checks_default(item, field) => {
            let ty = &field.ty;
            quote!(__cr::Option::unwrap_or_else(#slot, __cr::Probe::<#ty>::default_value))
        }
        Some(Source::Type | Source::Container(_)) => {
            // On the field's span, in case its type has no `Default`.
            let method = Ident::new("unwrap_or_default", field.span);
            quote!(__cr::Option::#method(#slot))
        }
        Some(Source::Function(function)) => {
            let value = defaults::of_function(field, function);
            quote!(match #slot { __cr::Option::Some(__read) => __read, _ => #value })
        }
        Some(Source::Marker(marker)) => {
            let value = defaults::of_marker(item, field, marker);
            quote!(__cr::Option::unwrap_or_else(#slot, || #value))
        }
    }
}
