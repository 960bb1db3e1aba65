//! Resolves `#[cfg]` and `#[cfg_attr]` on fields and variants, which reach an attribute macro
//! unevaluated.
//!
//! The item is emitted twice, once for each value of its first predicate, under the macro again.
//! rustc keeps one, so the cost is one more expansion for each distinct predicate, and the three
//! stages never meet one.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Fields, Meta};

use crate::errors::Errors;
use crate::parse;
use crate::syntax::{is_punct, member_attributes};

/// The two alternatives, if any predicate is left.
pub fn split(arguments: &TokenStream, input: &DeriveInput) -> Option<TokenStream> {
    let attributes = member_attributes(input);
    let predicate = attributes.into_iter().find_map(Condition::of)?.predicate;

    // The last expansion reports the mistakes in these markers.
    let mut ignored = Errors::default();
    let markers = parse::type_markers(arguments.clone(), &input.attrs, &mut ignored);
    let krate = parse::crate_path(&markers);

    let if_it_holds = Assumption::new(&predicate, true).resolve(input);
    let otherwise = Assumption::new(&predicate, false).resolve(input);
    Some(quote! {
        #[cfg(#predicate)]
        #[#krate::custom_resource(#arguments)]
        #if_it_holds
        #[cfg(not(#predicate))]
        #[#krate::custom_resource(#arguments)]
        #otherwise
    })
}

/// A `cfg` or a `cfg_attr`.
struct Condition {
    predicate: TokenStream,
    guarded: Guarded,
}

/// What is there only if the predicate holds.
enum Guarded {
    /// The field or the variant itself.
    Member,
    /// These attributes of it, each without its `#[..]`.
    Attributes(Vec<TokenStream>),
}

impl Condition {
    fn of(attribute: &Attribute) -> Option<Self> {
        let Meta::List(list) = &attribute.meta else {
            return None;
        };
        let is_cfg = list.path.is_ident("cfg");
        if !is_cfg && !list.path.is_ident("cfg_attr") {
            return None;
        }
        let tokens: Vec<TokenTree> = list.tokens.clone().into_iter().collect();
        let mut parts = tokens
            .split(|token| is_punct(token, ','))
            .filter(|part| !part.is_empty())
            .map(|part| part.iter().cloned().collect());
        let predicate = parts.next()?;
        let guarded = if is_cfg {
            Guarded::Member
        } else {
            Guarded::Attributes(parts.collect())
        };
        Some(Self { predicate, guarded })
    }
}

/// One value of one predicate.
struct Assumption {
    predicate: String,
    holds: bool,
}

impl Assumption {
    fn new(predicate: &TokenStream, holds: bool) -> Self {
        let predicate = predicate.to_string();
        Self { predicate, holds }
    }

    /// The item as it is under this assumption. Other predicates stay.
    fn resolve(&self, input: &DeriveInput) -> TokenStream {
        let mut input = input.clone();
        match &mut input.data {
            Data::Struct(data) => self.resolve_fields(&mut data.fields),
            Data::Enum(data) => retain(&mut data.variants, |variant| {
                self.resolve_fields(&mut variant.fields);
                self.resolve_member(&mut variant.attrs)
            }),
            Data::Union(_) => {}
        }
        input.into_token_stream()
    }

    fn resolve_fields(&self, fields: &mut Fields) {
        let list = match fields {
            Fields::Named(fields) => &mut fields.named,
            Fields::Unnamed(fields) => &mut fields.unnamed,
            Fields::Unit => return,
        };
        retain(list, |field| self.resolve_member(&mut field.attrs));
    }

    /// Resolves the attributes of a field or a variant, and tells whether it stays.
    fn resolve_member(&self, attributes: &mut Vec<Attribute>) -> bool {
        let mut stays = true;
        for attribute in std::mem::take(attributes) {
            match self.guarded_by(&attribute) {
                None => attributes.push(attribute),
                Some(Guarded::Member) => stays &= self.holds,
                Some(Guarded::Attributes(guarded)) if self.holds => {
                    let metas = guarded.into_iter().flat_map(syn::parse2);
                    attributes.extend(metas.map(|meta| Attribute {
                        meta,
                        ..attribute.clone()
                    }));
                }
                Some(Guarded::Attributes(_)) => {}
            }
        }
        stays
    }

    /// What `attribute` guards, if it is a condition on this predicate.
    fn guarded_by(&self, attribute: &Attribute) -> Option<Guarded> {
        let condition = Condition::of(attribute)?;
        let is_assumed = condition.predicate.to_string() == self.predicate;
        is_assumed.then_some(condition.guarded)
    }
}

fn retain<T, P: Default>(list: &mut Punctuated<T, P>, stays: impl Fn(&mut T) -> bool) {
    for mut element in std::mem::take(list) {
        if stays(&mut element) {
            list.push(element);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_predicate_is_resolved_and_the_others_stay() {
        let input = syn::parse_quote! {
            struct A { #[cfg(x)] a: u8, #[cfg_attr(x, cr(optional))] #[cfg(y)] b: u8 }
        };
        let resolved = |holds| Assumption::new(&quote!(x), holds).resolve(&input);
        let with = quote! { struct A { a: u8, #[cr(optional)] #[cfg(y)] b: u8 } };
        let without = quote! { struct A { #[cfg(y)] b: u8 } };
        assert_eq!(resolved(true).to_string(), with.to_string());
        assert_eq!(resolved(false).to_string(), without.to_string());
    }
}
