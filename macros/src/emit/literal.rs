//! Markers, doc comments and sites, as the static data of a shape.

use crdsmith_rules::markers::{Form, Key};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ExprPath, LitBool};

use super::generics::Scope;
use crate::expression::{Expression, Untyped};
use crate::model::{DocLine, Json, JsonValue, Marker, Pair, Value};
use crate::syntax::{packed_site, replace_self, spanned};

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
    let key = key_name(marker_key, span);
    let at = packed_site(span);
    quote_spanned!(span=> __Marker { key: __Key::#key, value: #value, at: #at })
}

/// A `Key`.
pub fn key(key: Key) -> TokenStream {
    let name = key_name(key, Span::call_site());
    quote!(__Key::#name)
}

fn key_name(key: Key, span: Span) -> Ident {
    Ident::new(&format!("{key:?}"), span)
}

/// A slice of `items`, or the prelude's constant `if_empty`.
pub fn slice(items: &[TokenStream], if_empty: &str, span: Span) -> TokenStream {
    if items.is_empty() {
        return Ident::new(if_empty, span).into_token_stream();
    }
    quote_spanned!(span=> &[#(#items),*])
}

/// A string literal.
pub fn text(text: &str, span: Span) -> Literal {
    spanned(Literal::string(text), span)
}

/// A `Lit`.
pub fn value(marker: &Marker, scope: Scope<'_>) -> TokenStream {
    let span = marker.span();
    match &marker.value {
        Value::Flag | Value::Type(_) => quote_spanned!(span=> __Lit::Flag),
        Value::Text(text) => quote_spanned!(span=> __Lit::Str(#text)),
        Value::Json(value) => json(value, scope, span),
        Value::Const(expression) => constant(expression, marker.key.spec().form, scope),
        Value::Path(path) if scope.hides(path) => quote!(__Lit::Null),
        Value::Path(path) if marker.key == Key::SchemaWith => {
            let shape = described_by(path, scope);
            quote!(__Lit::Shape(#shape))
        }
        // What the other functions and modules are for has code of its own.
        Value::Path(_) => quote!(__Lit::Flag),
        Value::Names(_) => {
            let names = marker.names().map(|name| name.unraw().to_string());
            quote!(__Lit::List(&[#(__Lit::Str(#names)),*]))
        }
        Value::Pairs(pairs) => {
            let entries = pairs.iter().map(|Pair { key, value }| {
                let entry = quote!((#key, __Lit::Str(#value)));
                replace_self(entry, &scope.item.path())
            });
            quote!(__Lit::Map(&[#(#entries),*]))
        }
        Value::Group(parts) => {
            let parts = markers(parts, scope);
            quote_spanned!(span=> __Lit::Group(&[#(#parts),*]))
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
fn constant(written: &Expression, form: Form, scope: Scope<'_>) -> TokenStream {
    let expression = written.without_self(&scope.item.path());
    if scope.hides(&expression) {
        return quote!(__Lit::UNSEEN);
    }
    let operand = expression.operand();
    let float = expression.cast_to("f64");
    match (form, expression.untyped()) {
        (Form::Text | Form::Choice(_), _) => {
            let text = expression.as_text();
            quote!(__Lit::Str(#text))
        }
        // Left to itself, rustc would take `1 << 40` for an `i32`.
        (_, Some(Untyped::Integer)) => quote!(const { __Lit::Int(#expression) }),
        (_, Some(Untyped::Float)) => quote!(const { __Lit::Float(#expression) }),
        (Form::Count, None) if expression.path().is_some() => quote!(__Lit::Float(#float)),
        (Form::Count, None) => quote!(const { __Lit::Float(#float) }),
        (Form::Number, None) => quote! {
            const { __Lit::of_const(#float, ::core::mem::size_of_val(&#operand)) }
        },
        _ => computed(scope, &operand, expression.span()),
    }
}

/// The `Lit` of a Rust value. One that can't be written gets serde's own error, at `span`.
pub fn computed(scope: Scope<'_>, value: &impl ToTokens, span: Span) -> TokenStream {
    let value = quote_spanned!(span=> &#value);
    let write = quote!(|__text| __cr::serde::Serialize::serialize(#value, __text));
    let json = quote!(__cr::encode_with(#write).unwrap_or_default());
    let function = scope.function(&quote!(__cr::Value), &json);
    quote!(__Lit::Computed(#function))
}

fn json(written: &Json, scope: Scope<'_>, span: Span) -> TokenStream {
    match &written.value {
        JsonValue::Null => quote_spanned!(span=> __Lit::Null),
        JsonValue::Bool(value) => {
            let value = LitBool::new(*value, span);
            quote_spanned!(span=> __Lit::Bool(#value))
        }
        JsonValue::Int(value) => {
            let value = spanned(Literal::i128_unsuffixed(*value), span);
            quote_spanned!(span=> __Lit::Int(#value))
        }
        JsonValue::Float(value) => quote!(__Lit::Float(#value)),
        JsonValue::Str(value) => {
            let value = text(value, span);
            quote_spanned!(span=> __Lit::Str(#value))
        }
        JsonValue::Const(expression) => constant(expression, Form::Value, scope),
        JsonValue::List(items) => {
            let items = items.iter().map(|item| json(item, scope, span));
            quote_spanned!(span=> __Lit::List(&[#(#items),*]))
        }
        JsonValue::Map(entries) => {
            let keys = entries.iter().map(|(key, _)| key);
            let values = entries.iter().map(|(_, value)| json(value, scope, span));
            quote!(__Lit::Map(&[#((#keys, #values)),*]))
        }
    }
}

/// A doc comment as one string. If a macro gives a line, rustc has to join them.
pub fn doc(lines: &[DocLine], span: Span) -> TokenStream {
    if let Some(whole) = joined(lines) {
        return text(&whole, span).into_token_stream();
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
