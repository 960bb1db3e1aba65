//! Resolves `#[cfg]` and `#[cfg_attr]` on fields and variants, which reach an attribute macro unevaluated.
//!
//! The item is emitted twice, once for each value of its first predicate, under the macro again. rustc keeps one, so
//! the cost is one more expansion for each distinct predicate, and the rest of the macro never meets one.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Fields, Meta};

use crate::errors::Errors;
use crate::parse;

/// The two alternatives, if any predicate is left.
pub fn split(arguments: &TokenStream, input: &DeriveInput) -> Option<TokenStream> {
    let predicate =
        parse::inner_attributes(input).find_map(|attribute| Some(condition(attribute)?.0))?;
    let krate = parse::crate_path(&parse::type_markers(
        arguments.clone(),
        &input.attrs,
        &mut Errors::default(),
    ));
    let text = predicate.to_string();
    let (on, off) = (resolve(input, &text, true), resolve(input, &text, false));
    Some(quote! {
        #[cfg(#predicate)]
        #[#krate::custom_resource(#arguments)]
        #on
        #[cfg(not(#predicate))]
        #[#krate::custom_resource(#arguments)]
        #off
    })
}

/// The predicate, and for `cfg_attr` the attributes that it guards.
fn condition(attribute: &Attribute) -> Option<(TokenStream, Option<Vec<TokenStream>>)> {
    let Meta::List(list) = &attribute.meta else {
        return None;
    };
    let is_cfg = list.path.is_ident("cfg");
    if !is_cfg && !list.path.is_ident("cfg_attr") {
        return None;
    }
    let tokens: Vec<TokenTree> = list.tokens.clone().into_iter().collect();
    let mut parts = tokens
        .split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','))
        .filter(|part| !part.is_empty())
        .map(|part| part.iter().cloned().collect::<TokenStream>());
    Some((parts.next()?, (!is_cfg).then(|| parts.collect())))
}

fn resolve(input: &DeriveInput, predicate: &str, holds: bool) -> TokenStream {
    let keep = |attributes: &mut Vec<Attribute>| resolve_attributes(attributes, predicate, holds);
    let keep_fields = |fields: &mut Fields| match fields {
        Fields::Named(fields) => retain(&mut fields.named, |field| keep(&mut field.attrs)),
        Fields::Unnamed(fields) => retain(&mut fields.unnamed, |field| keep(&mut field.attrs)),
        Fields::Unit => {}
    };
    let mut input = input.clone();
    match &mut input.data {
        Data::Struct(data) => keep_fields(&mut data.fields),
        Data::Enum(data) => retain(&mut data.variants, |variant| {
            keep_fields(&mut variant.fields);
            keep(&mut variant.attrs)
        }),
        Data::Union(_) => {}
    }
    input.into_token_stream()
}

/// Returns whether the field or variant stays.
fn resolve_attributes(attributes: &mut Vec<Attribute>, predicate: &str, holds: bool) -> bool {
    let mut stays = true;
    for attribute in std::mem::take(attributes) {
        match condition(&attribute).filter(|(own, _)| own.to_string() == predicate) {
            None => attributes.push(attribute),
            Some((_, None)) => stays &= holds,
            Some((_, Some(guarded))) => {
                let metas = guarded
                    .into_iter()
                    .filter(|_| holds)
                    .filter_map(|tokens| syn::parse2(tokens).ok());
                attributes.extend(metas.map(|meta| Attribute {
                    meta,
                    ..attribute.clone()
                }));
            }
        }
    }
    stays
}

fn retain<T, P: Default>(list: &mut Punctuated<T, P>, keep: impl Fn(&mut T) -> bool) {
    *list = std::mem::take(list)
        .into_iter()
        .filter_map(|mut item| keep(&mut item).then_some(item))
        .collect();
}
