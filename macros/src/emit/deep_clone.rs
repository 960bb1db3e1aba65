//! The `DeepClone` impl: field by field, skipped ones too.
//!
//! Each field is copied through `Of`, which has rustc pick the best copy that its type allows. This
//! works on syn's tree and not on the model, because `#[derive(DeepClone)]` has none.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Data, DataEnum, DeriveInput, Field, Fields, Type, Variant};

use super::generics::{bounded_except, impl_head};
use super::{parameters, plain};
use crate::steady;
use crate::syntax::first_span;

/// The code for each of the trait's two methods, or for one variant's arm in each.
struct Methods {
    copy: TokenStream,
    copy_into: TokenStream,
}

/// How each field is copied.
#[derive(Clone, Copy)]
pub enum Copying {
    /// A type that is neither `DeepClone` nor a foreign `JsonSchema` is an error.
    Deep,
    /// Any type without `DeepClone` is cloned.
    DeepOrClone,
}

/// The impl, or an error for a union. Of the types that can't be copied, it reports those that are
/// among the `unchecked`. The caller answers for the others.
pub fn emit(input: &DeriveInput, copying: Copying, unchecked: &[&Type]) -> TokenStream {
    let span = span_of_methods(input);
    let writer = Writer { copying, span };
    let Methods { copy, copy_into } = match &input.data {
        Data::Struct(data) => writer.of_struct(&data.fields),
        Data::Enum(data) => writer.of_enum(data),
        Data::Union(data) => {
            let error = syn::Error::new(data.union_token.span, "a union can't be deep-cloned");
            return error.to_compile_error();
        }
    };
    let may_lack_copy = |ty: &&Type| matches!(copying, Copying::Deep) && plain::kind(ty).is_none();
    let checks = unchecked.iter().copied().filter(may_lack_copy).map(check);
    implement(input, &quote!(#(#checks)* #copy), &copy_into)
}

/// For an item with an error, which is never run.
pub fn stub(input: &DeriveInput) -> TokenStream {
    implement(input, &quote!(::core::unreachable!()), &TokenStream::new())
}

/// On the user's span, rustc would warn of the arm for a variant that can have no value.
fn span_of_methods(input: &DeriveInput) -> Span {
    match input.data {
        Data::Struct(_) => steady::span(input.ident.span()),
        Data::Enum(_) | Data::Union(_) => Span::call_site(),
    }
}

/// A statement that does nothing, and gives `DeepClone`'s own error for a type that has no copy.
fn check(ty: &Type) -> TokenStream {
    quote_spanned! {first_span(ty)=>
        let _ = |__value: &#ty| __cr::DeepClone::deep_clone(__Of(__value).uncopied());
    }
}

fn implement(input: &DeriveInput, copy: &TokenStream, copy_into: &TokenStream) -> TokenStream {
    // A map asks `Clone` of its keys and values.
    let bound = quote!(__cr::DeepClone + ::core::clone::Clone);
    let generics = bounded_except(&input.generics, &parameters::phantom(input), &bound, &[]);
    let head = impl_head(&input.ident, &generics, &quote!(__cr::DeepClone));
    let span = span_of_methods(input);
    quote_spanned! {span=>
        #head {
            #[inline]
            fn deep_clone(&self) -> Self { #copy }
            #[inline]
            fn deep_clone_into(&self, __target: &mut Self) { #copy_into }
        }
    }
}

/// Writes the bodies of the two methods.
struct Writer {
    copying: Copying,
    span: Span,
}

impl Writer {
    fn of_struct(&self, fields: &Fields) -> Methods {
        let span = self.span;
        let mut values = Vec::new();
        let mut statements = Vec::new();
        for (member, field) in fields.members().zip(fields) {
            let source = quote_spanned!(span=> &self.#member);
            let target = quote_spanned!(span=> &mut __target.#member);
            let value = self.copy(field, &source);
            values.push(quote_spanned!(span=> #member: #value));
            statements.push(self.copy_into(field, &source, &target));
        }
        Methods {
            copy: quote_spanned!(span=> Self { #(#values),* }),
            copy_into: quote_spanned!(span=> #(#statements;)*),
        }
    }

    fn of_enum(&self, data: &DataEnum) -> Methods {
        let span = self.span;
        if data.variants.is_empty() {
            return Methods {
                copy: quote_spanned!(span=> match *self {}),
                copy_into: TokenStream::new(),
            };
        }
        let variants = data.variants.iter();
        let arms: Vec<Methods> = variants.map(|variant| self.of_variant(variant)).collect();
        let copy_arms = arms.iter().map(|arm| &arm.copy);
        let copy_into_arms = arms.iter().map(|arm| &arm.copy_into);
        let other_variant = (arms.len() > 1).then(|| {
            quote_spanned!(span=> (_, __target) => *__target = __cr::DeepClone::deep_clone(self),)
        });
        Methods {
            copy: quote_spanned!(span=> match self { #(#copy_arms)* }),
            copy_into: quote_spanned! {span=>
                match (self, __target) { #(#copy_into_arms)* #other_variant }
            },
        }
    }

    /// Braces fit every variant, since a tuple's fields have numbers for names.
    fn of_variant(&self, variant: &Variant) -> Methods {
        let span = self.span;
        let mut sources = Vec::new();
        let mut targets = Vec::new();
        let mut values = Vec::new();
        let mut statements = Vec::new();
        for (index, field) in variant.fields.iter().enumerate() {
            let source = format_ident!("__source{index}", span = span);
            let target = format_ident!("__target{index}", span = span);
            values.push(self.copy(field, &source));
            statements.push(self.copy_into(field, &source, &target));
            sources.push(source);
            targets.push(target);
        }
        let name = &variant.ident;
        let members: Vec<_> = variant.fields.members().collect();
        let source = quote_spanned!(span=> Self::#name { #(#members: #sources),* });
        let target = quote_spanned!(span=> Self::#name { #(#members: #targets),* });
        Methods {
            copy: quote_spanned!(span=> #source => Self::#name { #(#members: #values),* },),
            copy_into: quote_spanned!(span=> (#source, #target) => { #(#statements;)* }),
        }
    }

    fn copy(&self, field: &Field, source: &impl ToTokens) -> TokenStream {
        let method = match self.copying {
            Copying::Deep => method("copy", field),
            Copying::DeepOrClone => method("copy_or_clone", field),
        };
        quote_spanned!(self.span=> __Of(#source).#method())
    }

    fn copy_into(
        &self,
        field: &Field,
        source: &impl ToTokens,
        target: &impl ToTokens,
    ) -> TokenStream {
        if let Copying::DeepOrClone = self.copying {
            let copy = self.copy(field, source);
            return quote_spanned!(self.span=> *#target = #copy);
        }
        quote_spanned!(self.span=> __Of(#source).copy_into(#target))
    }
}

/// It is on the type's span, so that a type with no way to copy it is what the error shows.
fn method(name: &str, field: &Field) -> Ident {
    Ident::new(name, first_span(&field.ty))
}
