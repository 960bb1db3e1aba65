//! The defaults that serde's keys give a field's schema, as markers of its shape.
//!
//! `#[serde(default = "function")]` amounts to a `default`. In kube-derive's dialect, so does each
//! of serde's defaults. One that `skip_serializing_if` may leave out amounts to a `schema_default`,
//! which conversion and the `const` checks don't count on.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use proc_macro2::TokenStream;
use quote::quote;

use super::values::{checked_default, of_container, of_function, typed};
use crate::emit::generics::Scope;
use crate::emit::{literal, needs};
use crate::model::{Field, Item, Marker, Value};
use crate::presence::{self, Source};
use crate::syntax::{first_span, replace_self};

/// The `Marker`, if the field has such a default.
pub fn serdes_marker(scope: Scope<'_>, field: &Field) -> Option<TokenStream> {
    let (key, source) = stated_by_serde(scope.item, field)?;
    let ty = &field.ty;
    let member = &field.member;
    let (value, span) = match source {
        Source::Function(function) => (of_function(field, function), first_span(function)),
        Source::Container(default) => {
            let whole = of_container(scope.item, default);
            (typed(ty, &quote!(#whole.#member)), field.span)
        }
        _ => {
            let span = field.serde.default.as_ref()?.span;
            let unchecked = || quote!(<#ty as ::core::default::Default>::default());
            (
                checked_default(scope.item, field).unwrap_or_else(unchecked),
                span,
            )
        }
    };
    Some(literal::marker(key, &lit(scope, field, &value), span))
}

/// The `Lit` of a `schema_default = function`.
pub fn for_the_schema_alone(scope: Scope<'_>, field: &Field, marker: &Marker) -> TokenStream {
    let Value::Path(function) = &marker.value else {
        return quote!(__Lit::Null);
    };
    let value = replace_self(quote!(#function()), &scope.item.path());
    lit(scope, field, &value)
}

/// What computing that marker asks of a field with a generic type, or of its struct.
pub fn needed_by_serdes(item: &Item, field: &Field) -> Vec<TokenStream> {
    let ty = &field.ty;
    let encodable = quote!(#ty: __cr::serde::Serialize);
    match stated_by_serde(item, field) {
        None => Vec::new(),
        Some((_, Source::Type)) => vec![encodable, quote!(#ty: ::core::default::Default)],
        Some((_, Source::Container(default))) if default.function.is_none() => {
            vec![encodable, quote!(Self: ::core::default::Default)]
        }
        Some(_) => vec![encodable],
    }
}

fn stated_by_serde<'a>(item: &'a Item, field: &'a Field) -> Option<(Key, Source<'a>)> {
    match presence::of(item, field).absent {
        Absent::Defaulted(Source::Marker(_)) => None,
        Absent::Defaulted(source) => Some((Key::Default, source)),
        Absent::Implied(_) if item.is_in_dialect() => {
            let source = presence::serde_source(item, field)?;
            let is_stated = presence::may_reach_the_schema(item, field, source);
            is_stated.then_some((Key::SchemaDefault, source))
        }
        _ => None,
    }
}

/// `value` as the field writes it. Null stands for no default.
fn lit(scope: Scope<'_>, field: &Field, value: &TokenStream) -> TokenStream {
    let item = scope.item;
    if scope.hides(&field.ty) || scope.hides(value) {
        return quote!(__Lit::Null);
    }
    if !item.is_in_dialect() {
        let written = needs::through(item, field, "written", &quote!(&#value));
        return literal::computed(scope, &written, field.span);
    }
    // schemars goes through a `Value`, which widens an `f32`.
    let json = match &field.serde.serialize_with {
        Some(function) => quote!(#function(&__value, __cr::ValueSerializer)),
        None => quote!(__Of(&__value).widened_json()),
    };
    let unless_skipped = field
        .serde
        .skip_serializing_if
        .as_ref()
        .map(|is_skipped| quote!(if #is_skipped(&__value) { return __cr::Value::Null; }));
    quote! {
        __Lit::Computed(|| {
            let __value = #value;
            #unless_skipped
            #json.unwrap_or_default()
        })
    }
}
