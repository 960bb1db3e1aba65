//! The parts of `convert(..)`, as markers of their own in a spoke's shape.
//!
//! The conversion plan is made from the two versions' shapes, so all that it needs goes there: the
//! hub's shape, the names, and the functions of `with`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ExprPath, Member, PathArguments, Type};

use super::generics::Scope;
use super::{literal, probe};
use crate::model::{Field, Item, Marker, Markers, Name, Value, Variant};

/// A `Marker` for each part. Each name in `hub_only` is one, with its own site.
///
/// `field` is what `markers` stand on, if that is a field.
pub fn emit(scope: Scope<'_>, markers: &[Marker], field: Option<&Field>) -> Vec<TokenStream> {
    let mut literals = Vec::new();
    for part in markers.convert() {
        if let Value::Names(names) = &part.value {
            for name in names {
                let value = name_value(name);
                literals.push(literal::marker(part.key, &value, name.ident.span()));
            }
        } else {
            let value = part_value(scope, part, field).unwrap_or_else(|| quote!(__cr::Lit::Flag));
            literals.push(literal::marker(part.key, &value, part.span()));
        }
    }
    literals
}

fn name_value(name: &Name) -> TokenStream {
    let text = name.ident.unraw().to_string();
    let Some(shown_as) = &name.shown_as else {
        return quote!(__cr::Lit::Str(#text));
    };
    let shown_as = shown_as.unraw().to_string();
    quote!(__cr::Lit::List(&[__cr::Lit::Str(#text), __cr::Lit::Str(#shown_as)]))
}

/// A `Lit`, if the part has a value that can be stated in this scope.
fn part_value(scope: Scope<'_>, part: &Marker, field: Option<&Field>) -> Option<TokenStream> {
    match &part.value {
        Value::Type(hub) if scope.hides(hub) => Some(quote!(__cr::Lit::Shape(__cr::Ref::UNKNOWN))),
        Value::Type(hub) => {
            let shape = probe::shape(hub);
            Some(quote!(__cr::Lit::Shape(#shape)))
        }
        Value::Path(module) if !scope.hides_any() => with(scope.item, field?, module, part.span()),
        _ => None,
    }
}

/// The inner closure is never called: it has rustc hold the module's functions to the types of the
/// two fields.
fn with(item: &Item, field: &Field, module: &ExprPath, span: Span) -> Option<TokenStream> {
    let hub = item.hub()?;
    let ty = &field.ty;
    let type_in_hub = type_in_hub(item, hub, field)?;
    let functions = quote_spanned!(span=> #module::to_hub, #module::from_hub);
    Some(quote! {
        __cr::Lit::With(|__side, __task, __value| {
            __cr::convert::with::call(
                |__hub: &#hub, _: &#ty| { #type_in_hub },
                #functions,
                (__side, __task, __value)
            )
        })
    })
}

/// An expression over `__hub` whose type tells that of the field's counterpart.
fn type_in_hub(item: &Item, hub: &Type, field: &Field) -> Option<TokenStream> {
    let member = match field.markers.name_in_hub() {
        Some(name) => Member::Named(name.clone()),
        None => field.member.clone(),
    };
    if let Some(variant) = variant_of(item, field)
        && let Type::Path(hub) = hub
    {
        // A pattern takes no generic arguments without a turbofish, and needs none.
        let mut path = hub.path.clone();
        path.segments.last_mut()?.arguments = PathArguments::None;
        let name = variant.markers.name_in_hub().unwrap_or(&variant.ident);
        return Some(quote! {
            #[allow(unreachable_patterns)]
            match __hub {
                #path::#name { #member: __field, .. } => __cr::convert::with::type_of(__field),
                _ => __cr::Option::None
            }
        });
    }
    Some(quote!(__cr::convert::with::type_of(&__hub.#member)))
}

fn variant_of<'a>(item: &'a Item, field: &Field) -> Option<&'a Variant> {
    let is_the_field = |candidate: &Field| std::ptr::eq(candidate, field);
    item.variants()
        .iter()
        .find(|variant| variant.fields.list.iter().any(is_the_field))
}
