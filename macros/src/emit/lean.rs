//! `Serialize` and `Deserialize` for plain structs, as a table and a few calls. serde's derives would take two thirds
//! of an API crate's compile time.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::head;
use super::serde_parts;
use crate::model::{Field, Fields, Item};
use crate::presence::{self, Source};
use crdsmith_rules::presence::Written;

pub fn suits(item: &Item) -> bool {
    let is_plain = |field: &Field| {
        field.serde.forwarded.is_empty() && !presence::of(item, field).null_is_absent
    };
    !item.is_generic()
        && item.serde.forwarded.is_empty()
        && item
            .object_fields()
            .is_some_and(|f| f.list.iter().all(is_plain))
}

pub fn emit(item: &Item) -> TokenStream {
    let Some(fields) = item.object_fields() else {
        return TokenStream::new();
    };
    let serialize = item.supplies("Serialize").then(|| serialize(item, fields));
    let deserialize = item
        .supplies("Deserialize")
        .then(|| deserialize(item, fields));
    quote!(#serialize #deserialize)
}

/// For an item with an error, which is never run.
pub fn stubs(item: &Item) -> TokenStream {
    let (input, (serialize, deserialize)) = (
        &item.input,
        (serde_parts::serialize(), serde_parts::deserialize()),
    );
    let stubs = [
        (
            "Serialize",
            head(
                input,
                &input.generics,
                None,
                &quote!(__cr::serde::Serialize),
            ),
            serialize,
        ),
        (
            "Deserialize",
            head(
                input,
                &input.generics,
                Some("'de"),
                &quote!(__cr::serde::Deserialize<'de>),
            ),
            deserialize,
        ),
    ];
    let stubs = stubs.into_iter().filter(|(name, ..)| item.supplies(name));
    stubs
        .map(|(_, head, signature)| quote!(#head { #signature { ::core::unreachable!() } }))
        .collect()
}

fn serialize(item: &Item, fields: &Fields) -> TokenStream {
    let type_meta = item
        .is_root()
        .then(|| quote!(__writer.type_meta(<Self as __cr::IsRoot>::NAMES);));
    let writes = fields.on_wire().map(|field| {
        let (member, wire) = (&field.member, &field.wire);
        let value = quote!(&self.#member);
        let skips = &field.serde.skip_serializing_if;
        match presence::of(item, field).written {
            Written::Always => quote!(__writer.always(#wire, #value);),
            Written::UnlessNone => quote!(__cr::Of(#value).unless_none(&mut __writer, #wire);),
            Written::UnlessImplied => quote!(__writer.unless_implied(#wire, #value);),
            Written::UnlessSkipped => {
                quote!(if !#skips(#value) { __writer.always(#wire, #value); })
            }
        }
    });
    let (ident, signature) = (item.ident(), serde_parts::serialize());
    quote! {
        #[automatically_derived]
        impl __cr::serde::Serialize for #ident {
            #signature {
                #[allow(unused_mut)]
                let mut __writer = __cr::write::begin(__serializer);
                #type_meta
                #(#writes)*
                __writer.end()
            }
        }
    }
}

fn deserialize(item: &Item, fields: &Fields) -> TokenStream {
    let mut slots = Vec::new();
    let mut presences = Vec::new();
    let values = fields.list.iter().map(|field| {
        let member = &field.member;
        if field.serde.skip.is_some() {
            let default = field
                .serde
                .default
                .as_ref()
                .and_then(|default| default.function.as_ref());
            return default.map_or_else(
                || quote!(#member: ::core::default::Default::default()),
                |f| quote!(#member: #f()),
            );
        }
        let slot = format_ident!("__slot{}", slots.len());
        let value = match presence::source(item, field) {
            None => quote!(__cr::read::filled(#slot)),
            Some(Source::Type | Source::Container(_)) => {
                let method = proc_macro2::Ident::new("unwrap_or_default", field.span);
                quote!(__cr::Option::#method(#slot))
            }
            Some(Source::Function(function)) => {
                quote!(__cr::Option::unwrap_or_else(#slot, #function))
            }
            Some(Source::Marker(marker)) => {
                let value = serde_parts::default_value(item, field, marker);
                quote!(__cr::Option::unwrap_or_else(#slot, || #value))
            }
        };
        slots.push(slot);
        presences.push(presence::of(item, field).pack());
        quote!(#member: #value)
    });
    let values: Vec<TokenStream> = values.collect();
    let ident = item.ident();
    let name = item.name();
    let presences = Literal::byte_string(&presences);
    let (wires, deny) = (
        fields.on_wire().map(|field| &field.wire),
        item.serde.deny_unknown_fields.is_some(),
    );
    let root = if item.is_root() {
        quote!(Some(<Self as __cr::IsRoot>::NAMES))
    } else {
        quote!(None)
    };
    let defaulted = quote!(impl __cr::absent::Defaulted for #ident);
    let (body, defaulted) = serde_parts::with_type_default(
        item,
        quote!(__cr::read::deserialize(__deserializer)),
        &defaulted,
    );
    let signature = serde_parts::deserialize();
    quote! {
        impl __cr::read::FromMap for #ident {
            const TABLE: &'static __cr::read::Table = &__cr::read::Table {
                name: #name, fields: &[#(#wires),*], presences: #presences, deny_unknown_fields: #deny,
                root: __cr::Option::#root,
            };

            fn from_map<'de, __A: __cr::serde::de::MapAccess<'de>>(__map: __A) -> __cr::Result<Self, __A::Error> {
                #(let mut #slots = __cr::Option::None;)*
                match __cr::read::fill(__map, <Self as __cr::read::FromMap>::TABLE, &mut [#(&mut #slots),*]) {
                    __cr::Result::Ok(()) => __cr::Result::Ok(Self { #(#values),* }),
                    __cr::Result::Err(__error) => __cr::Result::Err(__error),
                }
            }
        }

        #[automatically_derived]
        impl<'de> __cr::serde::Deserialize<'de> for #ident { #signature { #body } }
        #defaulted
    }
}
