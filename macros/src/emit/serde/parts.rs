//! The pieces that both ways of implementing serde's traits share: signatures, and a type's own
//! default.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Generics;

use crate::emit::defaults;
use crate::emit::generics::{deserialize_head, impl_head};
use crate::model::Item;

/// An impl of `Serialize` whose `body` writes to `__serializer`.
pub fn serialize_impl(item: &Item, generics: &Generics, body: &TokenStream) -> TokenStream {
    let head = impl_head(item.ident(), generics, &quote!(__cr::serde::Serialize));
    let method = serialize_method(body, Span::call_site());
    quote!(#head { #method })
}

/// An impl of `Deserialize` whose `body` reads `__deserializer`.
pub fn deserialize_impl(item: &Item, generics: &Generics, body: &TokenStream) -> TokenStream {
    let head = deserialize_head(item.ident(), generics);
    let method = deserialize_method(body, Span::call_site());
    quote!(#head { #method })
}

/// `Serialize::serialize`. `span` is that of the `__serializer` in its `body`.
pub fn serialize_method(body: &TokenStream, span: Span) -> TokenStream {
    quote_spanned! {span=>
        fn serialize<__S: __cr::serde::Serializer>(&self, __serializer: __S)
            -> __cr::Result<__S::Ok, __S::Error>
        {
            #body
        }
    }
}

/// `Deserialize::deserialize`. `span` is that of the `__deserializer` in its `body`.
pub fn deserialize_method(body: &TokenStream, span: Span) -> TokenStream {
    quote_spanned! {span=>
        fn deserialize<__D: __cr::serde::Deserializer<'de>>(__deserializer: __D)
            -> __cr::Result<Self, __D::Error>
        {
            #body
        }
    }
}

/// How a type is decoded, once its own default is allowed for.
pub struct Decoding {
    /// The body of `Deserialize::deserialize`.
    pub body: TokenStream,
    /// The impl of `Defaulted` that the body calls, if the type has a default.
    pub defaulted_impl: Option<TokenStream>,
}

/// `present` decodes a value that is there from a `__deserializer` on `span`. `defaulted_head` is
/// the head of an impl of `Defaulted`.
pub fn decoding(
    item: &Item,
    present: TokenStream,
    defaulted_head: &TokenStream,
    span: Span,
) -> Decoding {
    let Some(json) = defaults::own_json(item) else {
        return Decoding {
            body: present,
            defaulted_impl: None,
        };
    };
    let defaulted_impl = quote_spanned! {span=>
        #defaulted_head {
            fn present<'de, __D: __cr::serde::Deserializer<'de>>(__deserializer: __D)
                -> __cr::Result<Self, __D::Error>
            {
                #present
            }

            fn default_json() -> __cr::Value { #json }
        }
    };
    Decoding {
        body: quote_spanned!(span=> __cr::absent::present_or_default(__deserializer)),
        defaulted_impl: Some(defaulted_impl),
    }
}
