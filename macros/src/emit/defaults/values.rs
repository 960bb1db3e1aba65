//! Expressions for a default: as JSON, and as a value of its type.

use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ExprPath;

use crate::emit::generics::Scope;
use crate::emit::{literal, needs, plain};
use crate::model::{Field, Item, Marker, Markers, SerdeDefault};
use crate::presence::{self, Source};
use crate::syntax::{first_span, spelled_as_option};

/// The `Lit` of a `default` marker that stands on `field`, or else on the item.
pub fn lit(scope: Scope<'_>, field: Option<&Field>, marker: &Marker) -> TokenStream {
    if !marker.is_bare() {
        return stated_lit(scope, field, marker);
    }
    let ty = match field {
        Some(Field { ty, .. }) => quote!(#ty),
        None => scope.item.path(),
    };
    if scope.hides(&ty) {
        return quote!(__Lit::Null);
    }
    let value = field
        .and_then(|field| checked_default(scope.item, field))
        .unwrap_or_else(
            || quote_spanned!(marker.span()=> <#ty as ::core::default::Default>::default()),
        );
    let json = match field {
        Some(field) => encoded(scope.item, field, &value),
        None => quote!(__cr::encode(&#value)),
    };
    quote!(__Lit::Computed(|| #json.unwrap_or_default()))
}

/// The `Lit` of a `default = ..`.
pub fn stated_lit(scope: Scope<'_>, field: Option<&Field>, marker: &Marker) -> TokenStream {
    let untold = marker.expression().filter(|value| value.needs_a_type());
    let Some((Field { ty, .. }, value)) = field.zip(untold) else {
        return literal::value(marker, scope);
    };
    let value = value.without_self(&scope.item.path());
    if scope.hides(ty) || scope.hides(&value) {
        return quote!(__Lit::UNSEEN);
    }
    let content = if spelled_as_option(ty) {
        quote!(<#ty as __cr::Optional>::Inner)
    } else {
        quote!(#ty)
    };
    literal::computed(scope, &typed(&content, &value), marker.span())
}

/// `value`, which must have this type. If it has another, each use gives the same error, and rustc
/// shows that once.
pub fn typed(ty: &impl ToTokens, value: &impl ToTokens) -> TokenStream {
    quote!({ let __value: #ty = #value; __value })
}

/// The item's own default, as an expression for a `serde_json::Value` in one of its impls.
pub fn own_json(item: &Item) -> Option<TokenStream> {
    let marker = item.own_default()?;
    let content = item.newtype().filter(|_| !item.markers.has(Key::Default));
    let lit = lit(Scope::inside_impl(item), content, marker);
    Some(quote!(const { &#lit }.to_json()))
}

/// What a bare `default` on a generic type, or on its content, asks of that type.
pub fn needed_by_own(item: &Item) -> Option<TokenStream> {
    if !item.is_generic() || !item.own_default()?.is_bare() {
        return None;
    }
    let ty = match item.newtype() {
        Some(Field { ty, .. }) if !item.markers.has(Key::Default) => quote!(#ty),
        _ => item.path(),
    };
    let krate = &item.krate;
    Some(quote!(#ty: ::core::default::Default + #krate::__private::serde::Serialize))
}

/// An expression for a field's `default` marker, as a value of the field's type.
pub fn of_marker(item: &Item, field: &Field, marker: &Marker) -> TokenStream {
    if marker.is_bare() {
        let unchecked = || quote_spanned!(marker.span()=> ::core::default::Default::default());
        return checked_default(item, field).unwrap_or_else(unchecked);
    }
    let owner = format!("{}::{}", item.name(), field.name());
    let lit = stated_lit(Scope::inside_impl(item), Some(field), marker);
    let decode = decoder(item, field);
    quote!(__cr::absent::decoded(#owner, #decode(&const { &#lit }.to_json())))
}

/// An expression for the `Default` of a field's type, if a check has asked for that.
pub fn checked_default(item: &Item, field: &Field) -> Option<TokenStream> {
    let ty = &field.ty;
    needs::checks_default(item, field).then(|| quote!(__Probe::<#ty>::default_value()))
}

/// An expression for what serde's `default = "function"` gives a field.
pub fn of_function(field: &Field, function: &ExprPath) -> TokenStream {
    typed(
        &field.ty,
        &quote_spanned!(first_span(function)=> #function()),
    )
}

/// The function that gives a field's `None` its content's own default, if the field may have one.
pub fn of_content(item: &Item, field: &Field) -> Option<TokenStream> {
    let ty = &field.ty;
    let may_have_one =
        spelled_as_option(ty) && plain::kind(ty).is_none() && !item.is_generic_in(ty);
    let is_property = !field.is_skipped() && !field.is_flattened() && item.newtype().is_none();
    let is_as_its_type =
        !field.is_opaque() && field.markers.cut().is_none() && !item.replaces_schema();
    let declares_more = field.markers.has(Key::Nullable)
        || item.is_in_dialect()
        || !matches!(presence::source(item, field), None | Some(Source::Type));
    (may_have_one && is_property && is_as_its_type && !declares_more)
        .then(|| quote_spanned!(item.steady_span()=> __Probe::<#ty>::or_default))
}

/// An expression for the value of an absent field, where that may not be its type's `Default`.
pub fn when_absent(item: &Item, field: &Field) -> Option<TokenStream> {
    stated(item, field).or_else(|| {
        let or_default = of_content(item, field)?;
        Some(quote!(#or_default(::core::default::Default::default())))
    })
}

/// An expression for the value that a field states for itself, by a marker or by a function.
pub fn stated(item: &Item, field: &Field) -> Option<TokenStream> {
    if let Some(marker) = field.markers.find(Key::Default) {
        return (!field.has_failed).then(|| of_marker(item, field, marker));
    }
    let function = field.serde.default_function()?;
    Some(of_function(field, function))
}

/// An expression for the value that a struct's `#[serde(default)]` takes absent fields from.
pub fn of_container(item: &Item, default: &SerdeDefault) -> TokenStream {
    let path = item.path();
    let is_asked_by_serde =
        item.supplies("Deserialize") && item.serde.opaque.is_none() && !item.is_generic();
    match &default.function {
        Some(function) => quote!(#function()),
        // serde's derive asks for it, and once is enough.
        None if is_asked_by_serde => quote!(__Probe::<#path>::default_value()),
        None => quote!(<#path as ::core::default::Default>::default()),
    }
}

/// The function that decodes the field.
pub fn decoder(item: &Item, field: &Field) -> TokenStream {
    let ty = &field.ty;
    match &field.serde.deserialize_with {
        Some(function) => quote!(#function),
        None if needs::checks_serde(item, field) => quote!(__Probe::<#ty>::decode),
        None => quote!(__cr::serde::Deserialize::deserialize),
    }
}

/// An expression for the JSON that the field writes when it has this value, or an error.
pub fn encoded(item: &Item, field: &Field, value: &TokenStream) -> TokenStream {
    match &field.serde.serialize_with {
        Some(function) if item.supplies("Serialize") => {
            quote!(__cr::encode_with(|__serializer| #function(&#value, __serializer)))
        }
        _ => quote!(__Of(&#value).json()),
    }
}
