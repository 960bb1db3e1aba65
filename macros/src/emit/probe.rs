//! Questions to rustc about a type, which the macro sees only as tokens.
//!
//! Each is a constant of `Probe`, on the type's span, so that a type with no answer is what the
//! error shows.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::{needs, plain};
use crate::model::Item;
use crate::syntax::first_span;

/// The type's shape, or else its `JsonSchema`. A check of `needs` tells if it has neither.
pub fn shape(item: &Item, ty: &Type) -> TokenStream {
    if plain::kind(ty).is_some() {
        return constant(ty, "SHAPE");
    }
    let foreign = constant(ty, "FOREIGN_SHAPE");
    let own = constant(ty, "OWN_SHAPE");
    let shape = quote_spanned!(first_span(ty)=> #foreign.unless(#own));
    if !item.is_generic() {
        return shape;
    }
    // A generic item's shape is a temporary, which holds a call's result only if that is a `const`.
    // That is also the one place where a check can name the parameters.
    let check = item
        .is_generic_in(ty)
        .then(|| needs::has_schema(ty))
        .into_iter();
    quote!(const { #(#check;)* #shape })
}

/// The type's shape, if it happens to have one.
pub fn shape_if_any(ty: &impl ToTokens) -> TokenStream {
    constant(ty, "SHAPE_IF_ANY")
}

/// The bit `IS_OPTION` if the type is std's `Option`, under any name, and else 0.
pub fn option_bit(ty: &impl ToTokens) -> TokenStream {
    constant(ty, "OPTION_BIT")
}

/// The type's `Default` as an `Option<Fill>`.
pub fn default(ty: &impl ToTokens) -> TokenStream {
    constant(ty, "DEFAULT")
}

/// The same for a type of which only its shape is known.
pub fn default_by_shape(ty: &impl ToTokens) -> TokenStream {
    constant(ty, "DEFAULT_BY_SHAPE")
}

fn constant(ty: &impl ToTokens, name: &str) -> TokenStream {
    let span = first_span(ty);
    let name = Ident::new(name, span);
    quote_spanned!(span=> __Probe::<#ty>::#name)
}
