//! An item's generic parameters: in the head of an impl, and where they can't be named.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, Type};

use crate::model::Item;
use crate::syntax::spelling;

/// Where some tokens for an item will stand.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub item: &'a Item,
    hides_parameters: bool,
}

impl<'a> Scope<'a> {
    /// In an impl for the item, where its parameters can be named.
    pub fn inside_impl(item: &'a Item) -> Self {
        Self {
            item,
            hides_parameters: false,
        }
    }

    /// In a `static` beside the item, where they can't.
    pub fn outside_impl(item: &'a Item) -> Self {
        Self {
            item,
            hides_parameters: true,
        }
    }

    /// Whether the item has a parameter that can't be named here.
    pub fn hides_any(self) -> bool {
        self.hides_parameters && self.item.is_generic()
    }

    /// A function of no arguments, as a value.
    ///
    /// rustc checks a closure along with its shape, which an earlier item may ask for. A mistake in
    /// it would then be reported before the checks of `needs`, which tell its cause. But only a
    /// closure can name the item's parameters.
    pub fn function(self, output: &TokenStream, body: &TokenStream) -> TokenStream {
        if self.item.is_generic() {
            return quote!(|| #body);
        }
        quote!({ fn __function() -> #output { #body } __function })
    }

    /// Whether `tokens` name a parameter that can't be named here.
    pub fn hides(self, tokens: &impl ToTokens) -> bool {
        self.hides_parameters && self.item.is_generic_in(tokens)
    }
}

/// `generics`, with `bound` on each type parameter and with `more` predicates.
pub fn bounded(generics: &Generics, bound: &TokenStream, more: &[TokenStream]) -> Generics {
    bounded_except(generics, &[], bound, more)
}

/// The same, with no bound on the parameters that are `exempt`.
pub fn bounded_except(
    generics: &Generics,
    exempt: &[&Ident],
    bound: &TokenStream,
    more: &[TokenStream],
) -> Generics {
    let names = generics.type_params().map(|parameter| &parameter.ident);
    let bound_names = names.filter(|name| !exempt.contains(name));
    let on_parameters = bound_names.map(|name| quote!(#name: #bound));
    let mut bounded = generics.clone();
    for tokens in on_parameters.chain(more.iter().cloned()) {
        if let Ok(predicate) = syn::parse2(tokens) {
            bounded.make_where_clause().predicates.push(predicate);
        }
    }
    bounded
}

/// Whether a type has a part such as `T::Config`, which std's derives bound too.
pub fn has_projection(item: &Item, ty: &Type) -> bool {
    let spelling = spelling(ty);
    let mut parameters = item.input.generics.type_params();
    parameters.any(|parameter| spelling.contains(&format!("{}::", parameter.ident)))
}

/// `impl<..> Trait for Name<..> where ..`.
pub fn impl_head(ident: &Ident, generics: &Generics, trait_path: &TokenStream) -> TokenStream {
    head(ident, generics, generics, trait_path)
}

/// The same for `Deserialize`, which has a lifetime of its own.
pub fn deserialize_head(ident: &Ident, generics: &Generics) -> TokenStream {
    let mut with_lifetime = generics.clone();
    with_lifetime.params.insert(0, syn::parse_quote!('de));
    let trait_path = quote!(__cr::serde::Deserialize<'de>);
    head(ident, generics, &with_lifetime, &trait_path)
}

fn head(
    ident: &Ident,
    of_type: &Generics,
    of_impl: &Generics,
    trait_path: &TokenStream,
) -> TokenStream {
    let (parameters, _, _) = of_impl.split_for_impl();
    let (_, arguments, clause) = of_type.split_for_impl();
    quote!(#[automatically_derived] impl #parameters #trait_path for #ident #arguments #clause)
}
