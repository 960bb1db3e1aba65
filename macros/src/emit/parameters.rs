//! The type parameters of which a trait needs nothing.
//!
//! A parameter that stands only in skipped fields is not on the wire, so it needs no schema and
//! none of serde's traits. One that stands only in `PhantomData` has no value at all, so it needs
//! no trait whatever.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::DeriveInput;

use crate::model::{Item, Marker, MemberSerde, Value};
use crate::syntax::{fields, mentions, spelled_as};

/// Those that stand in no field but a `PhantomData`.
pub fn phantom(input: &DeriveInput) -> Vec<&Ident> {
    if input.generics.params.is_empty() {
        return Vec::new();
    }
    let types = fields(input).map(|field| &field.ty);
    let with_values = types.filter(|ty| !spelled_as(ty, "PhantomData"));
    absent_from(input, &quote!(#(#with_values)*))
}

/// Those that neither a field on the wire nor one of the item's functions for it names.
pub fn off_the_wire(item: &Item) -> Vec<&Ident> {
    // The wire form is another type's, which may hold any of them.
    if !item.is_generic() || item.serde.opaque.is_some() {
        return Vec::new();
    }
    let mut named = types_and_functions(&item.markers);
    let default = item.serde.default.as_ref();
    named.extend(default.map(|default| default.function.to_token_stream()));
    for variant in item.variants_on_wire() {
        named.extend(types_and_functions(&variant.markers));
    }
    for field in item.fields() {
        named.extend(functions(&field.serde));
        named.extend(types_and_functions(&field.markers));
        if !field.is_skipped() {
            field.ty.to_tokens(&mut named);
        }
    }
    absent_from(&item.input, &named)
}

fn absent_from<'a>(input: &'a DeriveInput, tokens: &TokenStream) -> Vec<&'a Ident> {
    let names = input
        .generics
        .type_params()
        .map(|parameter| &parameter.ident);
    let is_named = |name: &Ident| mentions(tokens.clone(), &|word| word == name || word == "Self");
    names.filter(|name| !is_named(name)).collect()
}

fn types_and_functions(markers: &[Marker]) -> TokenStream {
    let mut named = TokenStream::new();
    for marker in markers {
        match &marker.value {
            Value::Type(ty) => ty.to_tokens(&mut named),
            Value::Path(function) => function.to_tokens(&mut named),
            _ => named.extend(types_and_functions(marker.parts())),
        }
    }
    named
}

fn functions(serde: &MemberSerde) -> TokenStream {
    let default = serde.default_function();
    let MemberSerde {
        skip_serializing_if,
        serialize_with,
        deserialize_with,
        ..
    } = serde;
    quote!(#default #skip_serializing_if #serialize_with #deserialize_with)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::errors::Errors;
    use crate::parse;

    #[test]
    fn a_parameter_counts_wherever_the_wire_may_show_it() {
        let input = syn::parse_quote! {
            struct Spec<Shown, Described, Cached, Tag> {
                shown: Vec<Shown>,
                #[cr(items(schema_as = Described))]
                described: Vec<u8>,
                #[serde(skip)]
                cached: Option<Cached>,
                #[serde(skip)]
                tags: PhantomData<(Shown, Described, Tag)>,
            }
        };
        let item = parse::item(TokenStream::new(), input, &mut Errors::default());
        assert_eq!(off_the_wire(&item), ["Cached", "Tag"]);
        assert_eq!(phantom(&item.input), ["Described", "Tag"]);
    }
}
