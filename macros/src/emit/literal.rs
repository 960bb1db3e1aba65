//! Markers, doc comments and sites, as the static data of a shape.

use crdsmith_rules::markers::{Form, Key};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ExprPath;
use syn::ext::IdentExt;

use super::generics::Scope;
use crate::model::{DocLine, Json, JsonValue, Marker, Pair, Value};
use crate::syntax::{replace_self, site};

/// The markers that the shape has a use for. The indexes in an address count only these.
pub fn in_shape(markers: &[Marker]) -> impl Iterator<Item = &Marker> {
    markers.iter().filter(|marker| {
        !matches!(
            marker.key,
            Key::Crate | Key::SkipDerive | Key::SchemaAs | Key::Convert
        )
    })
}

/// A `Marker` for each of those.
fn markers(markers: &[Marker], scope: Scope<'_>) -> Vec<TokenStream> {
    in_shape(markers)
        .map(|written| marker(written.key, &value(written, scope), written.span()))
        .collect()
}

/// A `Marker` whose `Lit` is `value`.
pub fn marker(marker_key: Key, value: &TokenStream, span: Span) -> TokenStream {
    let key = key(marker_key);
    let site = site(span);
    quote!(__cr::Marker { key: #key, value: #value, site: #site })
}

/// A `Key`.
pub fn key(key: Key) -> TokenStream {
    let name = Ident::new(&format!("{key:?}"), Span::call_site());
    quote!(__cr::Key::#name)
}

/// A `Lit`.
pub fn value(marker: &Marker, scope: Scope<'_>) -> TokenStream {
    match &marker.value {
        Value::Flag | Value::Type(_) => quote!(__cr::Lit::Flag),
        Value::Text(text) => quote!(__cr::Lit::Str(#text)),
        Value::Json(value) => json(value),
        Value::Path(path) if scope.hides(path) => quote!(__cr::Lit::Null),
        Value::Path(path) if marker.key == Key::SchemaWith => {
            let shape = described_by(path, scope);
            quote!(__cr::Lit::Shape(#shape))
        }
        Value::Path(path) => constant(path, marker.key.spec().form),
        Value::Names(_) => {
            let names = marker.names().map(|name| name.unraw().to_string());
            quote!(__cr::Lit::List(&[#(__cr::Lit::Str(#names)),*]))
        }
        Value::Pairs(pairs) => {
            let entries = pairs
                .iter()
                .map(|Pair { key, value }| quote!((#key, __cr::Lit::Str(#value))));
            quote!(__cr::Lit::Map(&[#(#entries),*]))
        }
        Value::Group(parts) => {
            let parts = markers(parts, scope);
            quote!(__cr::Lit::Group(&[#(#parts),*]))
        }
    }
}

/// A `Ref` to the shape that the function of a `schema_with` describes.
pub fn described_by(function: &ExprPath, scope: Scope<'_>) -> TokenStream {
    let function = replace_self(quote!(#function), &scope.item.path());
    if scope.hides(&function) {
        return quote!(__cr::Ref::UNKNOWN);
    }
    quote!(__cr::Ref::new(&const { __cr::Shape::Foreign(#function, "") }))
}

/// `const` code can read a string or a number. Any other value is encoded at run time.
fn constant(path: &ExprPath, form: Form) -> TokenStream {
    match form {
        Form::TextOrConst => quote!(__cr::Lit::Str(#path)),
        Form::Count => quote!(__cr::Lit::Float(#path as ::core::primitive::f64)),
        Form::Number => quote! {
            const {
                __cr::Lit::of_const(#path as ::core::primitive::f64, ::core::mem::size_of_val(&#path))
            }
        },
        _ => quote!(__cr::Lit::Computed(|| __cr::absent::encoded(&#path))),
    }
}

fn json(written: &Json) -> TokenStream {
    match &written.value {
        JsonValue::Null => quote!(__cr::Lit::Null),
        JsonValue::Bool(value) => quote!(__cr::Lit::Bool(#value)),
        JsonValue::Int(value) => quote!(__cr::Lit::Int(#value)),
        JsonValue::Float(value) => quote!(__cr::Lit::Float(#value)),
        JsonValue::Str(text) => quote!(__cr::Lit::Str(#text)),
        JsonValue::List(items) => {
            let items = items.iter().map(json);
            quote!(__cr::Lit::List(&[#(#items),*]))
        }
        JsonValue::Map(entries) => {
            let keys = entries.iter().map(|(key, _)| key);
            let values = entries.iter().map(|(_, value)| json(value));
            quote!(__cr::Lit::Map(&[#((#keys, #values)),*]))
        }
    }
}

/// A doc comment as one string. If a macro gives a line, rustc has to join them.
pub fn doc(lines: &[DocLine]) -> TokenStream {
    if let Some(text) = joined(lines) {
        return quote!(#text);
    }
    let lines = lines.iter().map(|line| match line {
        DocLine::Text(text, _) => quote!(#text),
        DocLine::Macro(call) => call.clone(),
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

fn joined(lines: &[DocLine]) -> Option<String> {
    let mut texts = Vec::new();
    for line in lines {
        match line {
            DocLine::Text(text, _) => texts.push(text.as_str()),
            DocLine::Macro(_) => return None,
        }
    }
    Some(texts.join("\n"))
}
