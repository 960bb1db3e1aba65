//! The pieces that both ways of implementing serde's traits share: signatures, and a type's own
//! default.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Generics;

use crate::emit::defaults;
use crate::emit::generics::{deserialize_head, impl_head};
use crate::model::Item;

/// An impl of `Serialize` whose `body` writes to `__serializer`.
pub fn serialize_impl(item: &Item, generics: &Generics, body: &TokenStream) -> TokenStream {
    let head = impl_head(item.ident(), generics, &quote!(__cr::serde::Serialize));
    let method = serialize_method(body);
    quote!(#head { #method })
}

/// An impl of `Deserialize` whose `body` reads `__deserializer`.
pub fn deserialize_impl(item: &Item, generics: &Generics, body: &TokenStream) -> TokenStream {
    let head = deserialize_head(item.ident(), generics);
    let method = deserialize_method(body);
    quote!(#head { #method })
}

/// `Serialize::serialize`.
pub fn serialize_method(body: &TokenStream) -> TokenStream {
    quote! {
        fn serialize<__S: __cr::serde::Serializer>(&self, __serializer: __S)
            -> __cr::Result<__S::Ok, __S::Error>
        {
            #body
        }
    }
}

/// `Deserialize::deserialize`.
pub fn deserialize_method(body: &TokenStream) -> TokenStream {
    quote! {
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

/// `present` decodes a value that is there from `__deserializer`. `defaulted_head` is the head of
/// an impl of `Defaulted`.
pub fn decoding(item: &Item, present: TokenStream, defaulted_head: &TokenStream) -> Decoding {
    let Some(json) = defaults::own_json(item) else {
        return Decoding {
            body: present,
            defaulted_impl: None,
        };
    };
    let defaulted_impl = quote! {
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
        body: quote!(__cr::absent::present_or_default(__deserializer)),
        defaulted_impl: Some(defaulted_impl),
    }
}
