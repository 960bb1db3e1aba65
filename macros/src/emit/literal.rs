//! Markers, doc comments and places, as the static data of a shape.

use crdsmith_rules::markers::{Form, Key};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use crate::model::{Doc, DocLine, Item, Json, JsonKind, Marker, Value};

/// Whether the shape has a use for it. The indexes in an address count only these.
pub fn is_in_shape(marker: &Marker) -> bool {
    !matches!(
        marker.key,
        Key::Crate | Key::SkipDerive | Key::SchemaAs | Key::Convert
    )
}

/// `hiding` is the item, where its generic parameters are not in scope.
pub fn markers(markers: &[Marker], hiding: Option<&Item>) -> Vec<TokenStream> {
    let one = |own: &Marker| marker(own.key, &value(own, hiding), own.span());
    markers
        .iter()
        .filter(|marker| is_in_shape(marker))
        .map(one)
        .collect()
}

pub fn marker(key: Key, value: &TokenStream, span: Span) -> TokenStream {
    let (key, site) = (self::key(key), site(span));
    quote!(__cr::Marker { key: #key, value: #value, site: #site })
}

pub fn key(key: Key) -> TokenStream {
    let name = Ident::new(&format!("{key:?}"), Span::call_site());
    quote!(__cr::Key::#name)
}

pub fn value(marker: &Marker, hiding: Option<&Item>) -> TokenStream {
    match &marker.value {
        Value::Flag | Value::Type(_) => quote!(__cr::Lit::Flag),
        Value::Text(text) => quote!(__cr::Lit::Str(#text)),
        Value::Json(value) => json(value),
        Value::Path(path) if hiding.is_some_and(|item| item.is_generic_in(path)) => {
            quote!(__cr::Lit::Null)
        }
        Value::Path(path) => match marker.key.spec().form {
            Form::TextOrConst => quote!(__cr::Lit::Str(#path)),
            Form::Number | Form::Count => quote!(__cr::Lit::Float(#path as ::core::primitive::f64)),
            _ => quote!(__cr::Lit::Computed(|| __cr::absent::encoded(&#path))),
        },
        Value::Names(names) => {
            let names = names.iter().map(|(name, _)| name.unraw().to_string());
            quote!(__cr::Lit::List(&[#(__cr::Lit::Str(#names)),*]))
        }
        Value::Pairs(pairs) => {
            let pairs = pairs
                .iter()
                .map(|(key, value)| quote!((#key, __cr::Lit::Str(#value))));
            quote!(__cr::Lit::Map(&[#(#pairs),*]))
        }
        Value::Group(parts) => {
            let parts = markers(parts, hiding);
            quote!(__cr::Lit::Group(&[#(#parts),*]))
        }
    }
}

/// An expression for the marker's value as a `serde_json::Value`.
pub fn to_json(marker: &Marker) -> TokenStream {
    let value = value(marker, None);
    quote!(const { &#value }.to_json())
}

fn json(value: &Json) -> TokenStream {
    match &value.kind {
        JsonKind::Null => quote!(__cr::Lit::Null),
        JsonKind::Bool(value) => quote!(__cr::Lit::Bool(#value)),
        JsonKind::Int(value) => quote!(__cr::Lit::Int(#value)),
        JsonKind::Float(value) => quote!(__cr::Lit::Float(#value)),
        JsonKind::Str(text) => quote!(__cr::Lit::Str(#text)),
        JsonKind::List(items) => {
            let items = items.iter().map(json);
            quote!(__cr::Lit::List(&[#(#items),*]))
        }
        JsonKind::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| (key, json(value)))
                .map(|(key, value)| quote!((#key, #value)));
            quote!(__cr::Lit::Map(&[#(#entries),*]))
        }
    }
}

pub fn doc(doc: &Doc) -> TokenStream {
    let texts = doc.0.iter().map(|line| {
        if let DocLine::Text(text) = line {
            Some(text.as_str())
        } else {
            None
        }
    });
    if let Some(texts) = texts.collect::<Option<Vec<_>>>() {
        let text = texts.join("\n");
        return quote!(#text);
    }
    let lines = doc.0.iter().map(|line| match line {
        DocLine::Text(text) => quote!(#text),
        DocLine::Macro(call) => call.clone(),
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

/// The inverse of `Site`'s methods.
pub fn site(span: Span) -> TokenStream {
    let (start, end) = (span.unwrap(), span.unwrap().end());
    let (line, column) = (start.line(), start.column());
    let width = if end.line() == line {
        end.column().saturating_sub(column)
    } else {
        1
    };
    let packed = (line as u64) << 32 | (column.min(0xffff) as u64) << 16 | width.min(0xffff) as u64;
    let packed = Literal::u64_unsuffixed(packed);
    quote!(__cr::Site(#packed))
}
