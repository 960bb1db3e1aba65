//! The `DeepClone` impl: field by field, skipped ones too.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Field, Fields};

use super::{bounded, head};
use crate::parse::first_span;

pub fn emit(input: &DeriveInput) -> TokenStream {
    let (copy, copy_into) = match &input.data {
        Data::Struct(data) => structure(&data.fields),
        Data::Enum(data) if !data.variants.is_empty() => {
            let (copies, intos): (Vec<_>, Vec<_>) = data
                .variants
                .iter()
                .map(|v| variant(&v.ident, &v.fields))
                .unzip();
            let otherwise = (data.variants.len() > 1)
                .then(|| quote!((_, __target) => *__target = __cr::DeepClone::deep_clone(self),));
            (
                quote!(match self { #(#copies)* }),
                quote!(match (self, __target) { #(#intos)* #otherwise }),
            )
        }
        Data::Enum(_) => (quote!(match *self {}), TokenStream::new()),
        Data::Union(data) => {
            return syn::Error::new(data.union_token.span, "a union can't be deep-cloned")
                .to_compile_error();
        }
    };
    let name = quote!(__cr::DeepClone);
    // A map asks `Clone` of its keys and values.
    let head = head(
        input,
        &bounded(
            &input.generics,
            &quote!(#name + ::core::clone::Clone),
            Vec::new(),
        ),
        None,
        &name,
    );
    quote! {
        #head {
            #[inline]
            fn deep_clone(&self) -> Self { #copy }
            #[inline]
            fn deep_clone_into(&self, __target: &mut Self) { #copy_into }
        }
    }
}

/// The method is on the type's span, so that a type with no way to copy it is what the error shows.
fn copy(field: &Field, source: &TokenStream, target: Option<TokenStream>) -> TokenStream {
    let method = Ident::new(
        if target.is_some() {
            "copy_into"
        } else {
            "copy"
        },
        first_span(&field.ty),
    );
    quote!(__cr::Of(#source).#method(#target))
}

fn structure(fields: &Fields) -> (TokenStream, TokenStream) {
    let (copies, intos): (Vec<_>, Vec<_>) = fields
        .members()
        .zip(fields)
        .map(|(member, field)| {
            let source = quote!(&self.#member);
            let (new, into) = (
                copy(field, &source, None),
                copy(field, &source, Some(quote!(&mut __target.#member))),
            );
            (quote!(#member: #new), into)
        })
        .unzip();
    (quote!(Self { #(#copies),* }), quote!(#(#intos;)*))
}

fn variant(name: &Ident, fields: &Fields) -> (TokenStream, TokenStream) {
    let members: Vec<_> = fields.members().collect();
    let bindings = |prefix: &str| {
        Vec::from_iter((0..members.len()).map(|index| format_ident!("__{prefix}{index}")))
    };
    let (sources, targets) = (bindings("source"), bindings("target"));
    let copies = fields
        .iter()
        .zip(&sources)
        .map(|(field, source)| copy(field, &quote!(#source), None));
    let pairs = fields.iter().zip(sources.iter().zip(&targets));
    let intos =
        pairs.map(|(field, (source, target))| copy(field, &quote!(#source), Some(quote!(#target))));
    let (source, target) = (
        quote!(Self::#name { #(#members: #sources),* }),
        quote!(Self::#name { #(#members: #targets),* }),
    );
    (
        quote!(#source => Self::#name { #(#members: #copies),* },),
        quote!((#source, #target) => { #(#intos;)* }),
    )
}
