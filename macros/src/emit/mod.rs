//! From the model to tokens, a file for each output.
//!
//! Everything but the item itself goes in one anonymous `const`, where `__cr` is crdsmith's private module. Generated
//! code names nothing else, so the user's own `Option` or `String` can't be mistaken for std's.

mod asserts;
mod convert;
mod deep_clone;
mod derived;
mod lean;
mod literal;
mod plain;
mod resource;
mod serde_parts;
mod shape;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Generics, Path, WherePredicate};

pub use self::shape::is_cut;
use crate::errors::Errors;
use crate::model::Item;

/// The traits that the attribute implements.
pub const SUPPLIED: [&str; 7] = [
    "Clone",
    "Debug",
    "PartialEq",
    "Serialize",
    "Deserialize",
    "JsonSchema",
    "DeepClone",
];

/// After an error the item still gets every impl, if only a stub, so that one mistake is one error.
pub fn item(item: &Item, errors: &mut Errors) -> TokenStream {
    let is_sound = errors.is_empty();
    let mut input = item.input.clone();
    let serde = match is_sound {
        false => lean::stubs(item),
        true if lean::suits(item) => lean::emit(item),
        true => derived::emit(item, &mut input),
    };
    let derives = derives(item);
    let shape = shape::emit(item, is_sound);
    let asserts = asserts::emit(item, errors);
    let resource = resource::emit(item);
    let convert = convert::emit(item, is_sound);
    let deep_clone = (!item.skips("DeepClone")).then(|| deep_clone::emit(&input));
    let impls = scope(
        &item.krate,
        &quote!(#shape #asserts #serde #resource #convert #deep_clone),
    );
    // Doc comments are descriptions too, and `kubectl explain` shows a URL best without angle brackets.
    quote!(#[derive(#(#derives),*)] #[allow(rustdoc::bare_urls)] #input #impls)
}

pub fn derive_deep_clone(input: &DeriveInput, krate: &Path) -> TokenStream {
    scope(krate, &deep_clone::emit(input))
}

fn scope(krate: &Path, body: &TokenStream) -> TokenStream {
    quote! {
        #[allow(deprecated, unused_imports, unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use #krate::__private as __cr;
            use __cr::probes::*;
            #body
        };
    }
}

/// std's three, and whatever else the user derives.
fn derives(item: &Item) -> Vec<TokenStream> {
    let own = [
        ("Clone", quote!(::core::clone::Clone)),
        ("Debug", quote!(::core::fmt::Debug)),
        ("PartialEq", quote!(::core::cmp::PartialEq)),
    ];
    let own = own
        .into_iter()
        .filter(|(name, _)| !item.skips(name))
        .map(|(_, path)| path);
    let is_supplied = |path: &&Path| {
        let name = path
            .segments
            .last()
            .map(|last| last.ident.to_string())
            .unwrap_or_default();
        item.supplies(&name)
    };
    own.chain(
        item.derives
            .iter()
            .filter(|path| !is_supplied(path))
            .map(|path| quote!(#path)),
    )
    .collect()
}

impl Item {
    /// Whether the attribute implements this trait. serde's derives must see the attributes that it writes, so one
    /// that is skipped and then derived is supplied after all.
    fn supplies(&self, name: &str) -> bool {
        let is_derived = || {
            self.derives
                .iter()
                .any(|path| path.segments.last().is_some_and(|last| last.ident == name))
        };
        SUPPLIED.contains(&name)
            && (!self.skips(name) || (matches!(name, "Serialize" | "Deserialize") && is_derived()))
    }
}

/// `generics`, with `bound` on each type parameter and with `more` predicates.
fn bounded(generics: &Generics, bound: &TokenStream, more: Vec<TokenStream>) -> Generics {
    let mut result = generics.clone();
    let each = generics
        .type_params()
        .map(|parameter| &parameter.ident)
        .map(|name| quote!(#name: #bound));
    let predicates: Vec<WherePredicate> = each
        .chain(more)
        .filter_map(|tokens| syn::parse2(tokens).ok())
        .collect();
    if !predicates.is_empty() {
        result.make_where_clause().predicates.extend(predicates);
    }
    result
}

/// The head of an impl: `impl<..> Trait for Name<..> where ..`. `lifetime` is the trait's own, if it has one.
fn head(
    input: &DeriveInput,
    generics: &Generics,
    lifetime: Option<&str>,
    name: &TokenStream,
) -> TokenStream {
    let mut all = generics.clone();
    if let Some(lifetime) = lifetime {
        let lifetime = syn::Lifetime::new(lifetime, proc_macro2::Span::call_site());
        all.params.insert(0, syn::parse_quote!(#lifetime));
    }
    let (ident, (_, arguments, clause), (parameters, ..)) = (
        &input.ident,
        generics.split_for_impl(),
        all.split_for_impl(),
    );
    quote!(#[automatically_derived] impl #parameters #name for #ident #arguments #clause)
}
