//! `Serialize` and `Deserialize` for plain structs, as a table and one call each.
//!
//! serde's derives would take two thirds of an API crate's compile time. Here writing hands the
//! library a tuple of the fields. Reading gets one back, and builds the struct from it.

use crdsmith_rules::presence::{Absent, Presence, TUPLE_LENGTH, Written};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::LitBool;

use super::parts::{self, Decoding};
use crate::emit::{defaults, literal, needs};
use crate::model::{Field, Fields, Item};
use crate::presence::{self, Source};
use crate::syntax::{first_span, spanned};

/// The impls for a struct with these plain fields.
pub fn emit(item: &Item, fields: &Fields) -> TokenStream {
    let mut impls = TokenStream::new();
    if item.supplies("Serialize") {
        impls.extend(serialize(item, fields));
    }
    if item.supplies("Deserialize") {
        impls.extend(deserialize(item, fields));
    }
    if !impls.is_empty() {
        impls.extend(table(item, fields));
    }
    impls
}

/// An expression or a pattern. What one tuple has no room for is chained to it.
fn tuple(members: &[TokenStream], span: Span) -> TokenStream {
    if members.len() <= TUPLE_LENGTH {
        return quote_spanned!(span=> (#(#members,)*));
    }
    let (first, others) = members.split_at(TUPLE_LENGTH);
    let rest = tuple(others, span);
    quote_spanned!(span=> __cr::Chain((#(#first,)*), #rest))
}

/// An `Option` of a root's names.
fn names_if(is_wanted: bool, span: Span) -> TokenStream {
    if is_wanted {
        quote_spanned!(span=> __Some(<Self as __cr::IsRoot>::NAMES))
    } else {
        quote_spanned!(span=> __None)
    }
}

fn serialize(item: &Item, fields: &Fields) -> TokenStream {
    let span = item.steady_span();
    let root = names_if(item.is_root(), span);
    let entries: Vec<TokenStream> = fields.on_wire().map(|field| entry(item, field)).collect();
    let entries = tuple(&entries, span);
    let body = quote_spanned! {span=>
        __cr::write_struct(__serializer, <Self as __cr::Plain>::TABLE, #root, #entries)
    };
    let method = parts::serialize_method(&body, span);
    let ident = item.ident();
    quote! {
        #[automatically_derived]
        impl __cr::serde::Serialize for #ident { #method }
    }
}

/// An expression for a field's `Entry`.
fn entry(item: &Item, field: &Field) -> TokenStream {
    let span = item.steady_span();
    let member = &field.member;
    // A `skip_serializing_if` for another type is then an error on the field.
    let value = quote_spanned!(field.span.resolved_at(span)=> &self.#member);
    let written = needs::through(item, field, "written", &value);
    match presence::of(item, field).written {
        Written::Always => quote_spanned!(span=> __Some(#written)),
        Written::UnlessNone => quote_spanned!(span=> __Of(#written).unless_none()),
        Written::UnlessImplied => {
            let optional = needs::through(item, field, "optional", &value);
            quote_spanned!(span=> __cr::unless_implied(#optional))
        }
        Written::UnlessSkipped => {
            let is_skipped = &field.serde.skip_serializing_if;
            quote_spanned!(span=> if #is_skipped(#value) { __None } else { __Some(#written) })
        }
    }
}

fn deserialize(item: &Item, fields: &Fields) -> TokenStream {
    let span = item.steady_span();
    let ident = item.ident();
    let build = build(item, fields);
    let present = quote_spanned!(span=> __cr::read_struct(__deserializer, #build));
    let defaulted_head = quote!(impl __cr::absent::Defaulted for #ident);
    let Decoding {
        body,
        defaulted_impl,
    } = parts::decoding(item, present, &defaulted_head, span);
    let method = parts::deserialize_method(&body, span);
    quote! {
        #[automatically_derived]
        impl<'de> __cr::serde::Deserialize<'de> for #ident { #method }
        #defaulted_impl
    }
}

/// A closure that makes the struct from the values that were read. Its use of each gives that its
/// type.
fn build(item: &Item, fields: &Fields) -> TokenStream {
    let span = item.steady_span();
    let mut patterns = Vec::new();
    let mut values = Vec::new();
    for field in &fields.list {
        if field.is_skipped() {
            values.push(skipped_value(field));
            continue;
        }
        let read = format_ident!("__read{}", patterns.len(), span = span).into_token_stream();
        let value = match presence::source(item, field) {
            None => {
                patterns.push(read.clone());
                needs::through(item, field, "read", &read)
            }
            Some(source) => {
                patterns.push(quote_spanned!(span=> __Maybe(#read)));
                let if_any = needs::through(item, field, "read_if_any", &read);
                or_from_source(item, field, &if_any, source)
            }
        };
        values.push(match defaults::of_content(item, field) {
            Some(or_default) => quote_spanned!(span=> #or_default(#value)),
            None => value,
        });
    }
    let pattern = tuple(&patterns, span);
    let members = fields.list.iter().map(|field| &field.member);
    quote_spanned!(span=> |#pattern| Self { #(#members: #values),* })
}

fn table(item: &Item, fields: &Fields) -> TokenStream {
    let span = item.steady_span();
    let ident = item.ident();
    let name = literal::text(&item.name(), span);
    let wires = fields
        .on_wire()
        .map(|field| literal::text(&field.wire, span));
    let presences: Vec<u8> = fields
        .on_wire()
        .map(|field| presence_when_read(item, field).pack())
        .collect();
    let presences = spanned(Literal::byte_string(&presences), span);
    let deny_unknown_fields = LitBool::new(item.serde.deny_unknown_fields.is_some(), span);
    // kube-derive's roots take any `apiVersion` and `kind`.
    let root = names_if(item.is_root() && !item.is_in_dialect(), span);
    quote_spanned! {span=>
        impl __cr::Plain for #ident {
            const TABLE: &'static __cr::Table = &__cr::Table {
                name: #name,
                fields: &[#(#wires),*],
                presences: #presences,
                deny_unknown_fields: #deny_unknown_fields,
                root: #root,
            };
        }
    }
}

/// In kube-derive's dialect a field's own source holds, whatever its type makes of its absence.
fn presence_when_read<'a>(item: &'a Item, field: &'a Field) -> Presence<Source<'a>> {
    let mut presence = presence::of(item, field);
    if item.is_in_dialect()
        && let Absent::Implied(source) = presence.absent
    {
        presence.absent = Absent::Defaulted(source);
    }
    presence
}

fn skipped_value(field: &Field) -> TokenStream {
    match field.serde.default_function() {
        Some(function) => quote!(#function()),
        None => quote_spanned!(first_span(&field.ty)=> ::core::default::Default::default()),
    }
}

/// The value in the `Option` that was `read`, or else the one that `source` gives.
fn or_from_source(
    item: &Item,
    field: &Field,
    read: &TokenStream,
    source: Source<'_>,
) -> TokenStream {
    let span = item.steady_span();
    match source {
        Source::Type if needs::checks_default(item, field) => {
            let ty = &field.ty;
            let default = quote_spanned!(span=> __Probe::<#ty>::default_value);
            quote_spanned!(span=> __cr::Option::unwrap_or_else(#read, #default))
        }
        Source::Type | Source::Container(_) => {
            // On the field's span, in case its type has no `Default`.
            let method = Ident::new("unwrap_or_default", field.span);
            quote_spanned!(span=> __cr::Option::#method(#read))
        }
        Source::Function(function) => {
            let value = defaults::of_function(field, function);
            quote_spanned!(span=> match #read { __Some(__read) => __read, _ => #value })
        }
        Source::Marker(marker) => {
            let value = defaults::of_marker(item, field, marker);
            quote_spanned!(span=> __cr::Option::unwrap_or_else(#read, || #value))
        }
    }
}
