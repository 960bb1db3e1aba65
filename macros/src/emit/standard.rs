//! `Clone`, `Debug` and `PartialEq`.
//!
//! They are std's derives, but for an item with a phantom parameter. A derive would ask its trait
//! of that parameter too, so such an item gets impls that do the same and don't.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, Fields, Member};

use super::generics::{bounded_except, has_projection, impl_head};
use super::parameters;
use crate::model::Item;
use crate::syntax::fields;

/// One of the three traits.
struct Standard {
    name: &'static str,
    path: fn() -> TokenStream,
    /// Writes the impl's method, from the struct or from each variant.
    method: fn(&[Case<'_>]) -> TokenStream,
}

const TRAITS: [Standard; 3] = [
    Standard {
        name: "Clone",
        path: || quote!(::core::clone::Clone),
        method: clone,
    },
    Standard {
        name: "Debug",
        path: || quote!(::core::fmt::Debug),
        method: debug,
    },
    Standard {
        name: "PartialEq",
        path: || quote!(::core::cmp::PartialEq),
        method: eq,
    },
];

/// The struct, or one variant.
struct Case<'a> {
    path: TokenStream,
    name: &'a Ident,
    fields: &'a Fields,
}

/// The entries for the item's `#[derive(..)]`.
pub fn derives(item: &Item) -> Vec<TokenStream> {
    if !are_derived(item) {
        return Vec::new();
    }
    supplied(item).map(|standard| (standard.path)()).collect()
}

/// The impls, where [`derives`] has none.
pub fn impls(item: &Item) -> TokenStream {
    if are_derived(item) {
        return TokenStream::new();
    }
    let cases = cases(item);
    let phantom = parameters::phantom(&item.input);
    let mut impls = TokenStream::new();
    for standard in supplied(item) {
        let path = (standard.path)();
        let types = fields(&item.input).map(|field| &field.ty);
        let projections = types.filter(|ty| has_projection(item, ty));
        let predicates: Vec<TokenStream> = projections.map(|ty| quote!(#ty: #path)).collect();
        let generics = bounded_except(&item.input.generics, &phantom, &path, &predicates);
        let head = impl_head(item.ident(), &generics, &path);
        let method = (standard.method)(&cases);
        impls.extend(quote!(#head { #method }));
    }
    impls
}

fn are_derived(item: &Item) -> bool {
    item.refusal.is_some() || parameters::phantom(&item.input).is_empty()
}

fn supplied(item: &Item) -> impl Iterator<Item = &Standard> {
    TRAITS
        .iter()
        .filter(|standard| item.supplies(standard.name))
}

fn cases(item: &Item) -> Vec<Case<'_>> {
    match &item.input.data {
        Data::Struct(data) => vec![Case {
            path: quote!(Self),
            name: item.ident(),
            fields: &data.fields,
        }],
        Data::Enum(data) => Vec::from_iter(data.variants.iter().map(|variant| {
            let name = &variant.ident;
            Case {
                path: quote!(Self::#name),
                name,
                fields: &variant.fields,
            }
        })),
        Data::Union(_) => Vec::new(),
    }
}

impl Case<'_> {
    /// A name for each field.
    fn bindings(&self, prefix: &str) -> Vec<Ident> {
        let indexes = 0..self.fields.len();
        indexes
            .map(|index| format_ident!("__{prefix}{index}"))
            .collect()
    }

    /// A pattern or a value. Braces fit every case, since a tuple's fields have numbers for names.
    fn with(&self, parts: &[impl ToTokens]) -> TokenStream {
        let path = &self.path;
        let members = self.fields.members();
        quote!(#path { #(#members: #parts),* })
    }
}

fn clone(cases: &[Case<'_>]) -> TokenStream {
    let arms = cases.iter().map(|case| {
        let own = case.bindings("own");
        let clones = own
            .iter()
            .map(|own| quote!(::core::clone::Clone::clone(#own)));
        let pattern = case.with(&own);
        let value = case.with(&Vec::from_iter(clones));
        quote!(#pattern => #value,)
    });
    quote!(fn clone(&self) -> Self { match self { #(#arms)* } })
}

fn debug(cases: &[Case<'_>]) -> TokenStream {
    let arms = cases.iter().map(|case| {
        let own = case.bindings("own");
        let pattern = case.with(&own);
        let name = case.name.unraw().to_string();
        let begin = match case.fields {
            Fields::Named(_) => quote!(debug_struct),
            _ => quote!(debug_tuple),
        };
        let labels = case.fields.members().map(label);
        quote!(#pattern => __f.#begin(#name) #(.field(#labels &#own))* .finish(),)
    });
    quote! {
        fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            match self { #(#arms)* }
        }
    }
}

/// The first argument of `field`, for a field with a name.
fn label(member: Member) -> Option<TokenStream> {
    let Member::Named(ident) = member else {
        return None;
    };
    let name = ident.unraw().to_string();
    Some(quote!(#name,))
}

fn eq(cases: &[Case<'_>]) -> TokenStream {
    let arms = cases.iter().map(|case| {
        let own = case.bindings("own");
        let other = case.bindings("other");
        let own_pattern = case.with(&own);
        let other_pattern = case.with(&other);
        quote!((#own_pattern, #other_pattern) => true #(&& #own == #other)*,)
    });
    let other_variant = (cases.len() > 1).then(|| quote!(_ => false,));
    quote! {
        fn eq(&self, __other: &Self) -> ::core::primitive::bool {
            match (self, __other) { #(#arms)* #other_variant }
        }
    }
}
