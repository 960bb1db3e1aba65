//! `Serialize` and `Deserialize` through serde's derives, for every form that `lean` doesn't suit.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, DeriveInput, Generics};

use super::serde_parts;
use super::{bounded, head};
use crate::model::{Data, Field, Fields, Item, Style};
use crate::presence::{self, Source};
use crdsmith_rules::presence::Written;

/// Puts serde's attributes on `input`, and returns the code that they call.
pub fn emit(item: &Item, input: &mut DeriveInput) -> TokenStream {
    let krate = &item.krate;
    let private = quote!(#krate::__private);
    let traits = ["Serialize", "Deserialize"]
        .into_iter()
        .filter(|name| item.supplies(name));
    let traits: Vec<_> = traits.map(|name| format_ident!("{name}")).collect();
    if traits.is_empty() {
        return TokenStream::new();
    }
    let mut derived = Derived {
        item,
        private: &private,
        helpers: Vec::new(),
        decodable: bounds(item, false),
    };
    match (&item.data, &mut input.data) {
        (Data::Struct(fields), syn::Data::Struct(data)) => {
            derived.fields(fields, &mut data.fields, item.newtype().is_some())
        }
        (Data::Enum(variants), syn::Data::Enum(data)) => {
            for (variant, target) in variants.iter().zip(&mut data.variants) {
                let (wire, skip, forwarded) = (
                    &variant.wire,
                    variant.serde.skip.map(|_| quote!(skip,)),
                    &variant.serde.forwarded,
                );
                target
                    .attrs
                    .push(serde(&quote!(rename = #wire, #skip #(#forwarded),*)));
                derived.fields(
                    &variant.fields,
                    &mut target.fields,
                    variant.fields.style == Style::Tuple,
                );
            }
        }
        _ => {}
    }

    // With `remote = "Self"` the derives write inherent functions, which leaves the traits for us to wrap them in.
    let is_wrapped = (item.is_root() && item.serde.opaque.is_none()) || item.default().is_some();
    let encodable = bounds(item, true);
    let mut keys = item.serde.forwarded.clone();
    keys.push(text("crate", &quote!(#private::serde)));
    keys.extend(is_wrapped.then(|| quote!(remote = "Self")));
    keys.extend(
        (item.newtype().is_some() && item.serde.opaque.is_none()).then(|| quote!(transparent)),
    );
    keys.extend(
        item.serde
            .deny_unknown_fields
            .map(|_| quote!(deny_unknown_fields)),
    );
    if item.is_generic() && !item.serde.has_bound {
        let predicates = |generics: &Generics| {
            generics
                .where_clause
                .as_ref()
                .map(|clause| clause.predicates.to_token_stream())
        };
        let (ser, de) = (
            text("serialize", &predicates(&encodable)),
            text("deserialize", &predicates(&derived.decodable)),
        );
        keys.push(quote!(bound(#ser, #de)));
    }
    let own: [Attribute; 2] = [
        syn::parse_quote!(#[derive(#(#private::serde::#traits),*)]),
        serde(&quote!(#(#keys),*)),
    ];
    input.attrs.splice(0..0, own);

    let (ident, (parameters, arguments, clause), helpers) = (
        item.ident(),
        item.input.generics.split_for_impl(),
        &derived.helpers,
    );
    let helpers = (!helpers.is_empty())
        .then(|| quote!(impl #parameters #ident #arguments #clause { #(#helpers)* }));
    let wrappers = is_wrapped.then(|| wrappers(item, &encodable, &derived.decodable));
    quote!(#helpers #wrappers)
}

fn serde(keys: &TokenStream) -> Attribute {
    syn::parse_quote!(#[serde(#keys)])
}

/// `key = "tokens"`: serde takes paths and bounds in strings.
fn text(key: &str, tokens: &impl ToTokens) -> TokenStream {
    let (key, text) = (
        proc_macro2::Ident::new(key, proc_macro2::Span::call_site()),
        tokens.to_token_stream().to_string(),
    );
    quote!(#key = #text)
}

/// The generics for one direction. serde can't infer what our functions ask of a generic field.
fn bounds(item: &Item, to_encode: bool) -> Generics {
    let krate = &item.krate;
    let (owned, default) = (
        quote!(#krate::__private::serde::de::DeserializeOwned),
        quote!(::core::default::Default),
    );
    let fields = item
        .field_lists()
        .into_iter()
        .flat_map(|fields| &fields.list)
        .filter(|field| item.is_generic_in(&field.ty));
    let more = fields.filter_map(|field| {
        let ty = &field.ty;
        if field.serde.skip.is_some() {
            return (!to_encode).then(|| quote!(#ty: #default));
        }
        if !to_encode {
            let is_types_default = matches!(presence::source(item, field), Some(Source::Type));
            return is_types_default.then(|| quote!(#ty: #default));
        }
        let comparable = quote!(#default + ::core::cmp::PartialEq);
        let is_opaque = field.serde.opaque.is_some();
        match (
            presence::of(item, field).written,
            presence::source(item, field),
        ) {
            (Written::UnlessImplied, Some(Source::Type)) if !is_opaque => {
                Some(quote!(#ty: #owned + #comparable))
            }
            (Written::UnlessImplied, _) => Some(quote!(#ty: #comparable)),
            (Written::UnlessNone, _) if is_opaque => Some(quote!(#ty: #comparable)),
            _ => None,
        }
    });
    let (ident, (_, arguments, _)) = (item.ident(), item.input.generics.split_for_impl());
    let whole = item
        .serde
        .default
        .as_ref()
        .filter(|own| own.function.is_none() && item.is_generic());
    let more = more
        .chain(whole.map(|_| quote!(#ident #arguments: #default)))
        .collect();
    bounded(
        &item.input.generics,
        &if to_encode {
            quote!(#krate::__private::serde::Serialize)
        } else {
            owned
        },
        more,
    )
}

struct Derived<'a> {
    item: &'a Item,
    private: &'a TokenStream,
    /// Inherent functions, for serde's attributes to name.
    helpers: Vec<TokenStream>,
    decodable: Generics,
}

impl Derived<'_> {
    /// `is_content` says that the one field on the wire is the whole value, and so is never absent.
    fn fields(&mut self, fields: &Fields, targets: &mut syn::Fields, is_content: bool) {
        for (field, target) in fields.list.iter().zip(targets) {
            let mut keys = field.serde.forwarded.clone();
            if field.serde.skip.is_some() {
                keys.push(quote!(skip));
                keys.extend(
                    field
                        .serde
                        .default
                        .iter()
                        .filter_map(|own| Some(text("default", own.function.as_ref()?))),
                );
            } else if !is_content && field.serde.flatten.is_none() {
                let wire = &field.wire;
                keys.push(quote!(rename = #wire));
                keys.extend(
                    self.default(field)
                        .map(|function| text("default", &function)),
                );
                keys.extend(
                    self.omit(field)
                        .map(|function| text("skip_serializing_if", &function)),
                );
                let private = self.private;
                let null = presence::of(self.item, field)
                    .null_is_absent
                    .then(|| quote!(#private::absent::null_as_default));
                keys.extend(null.map(|function| text("deserialize_with", &function)));
            }
            target.attrs.push(serde(&quote!(#(#keys),*)));
        }
    }

    fn default(&mut self, field: &Field) -> Option<TokenStream> {
        let (private, ty) = (self.private, &field.ty);
        match presence::source(self.item, field)? {
            Source::Container(_) => None,
            Source::Type if field.serde.opaque.is_some() => {
                Some(quote!(::core::default::Default::default))
            }
            Source::Type => Some(quote!(#private::absent::implied_or_default)),
            Source::Function(function) => Some(quote!(#function)),
            Source::Marker(marker) => {
                let (value, clause) = (
                    serde_parts::default_value(self.item, field, marker),
                    self.decodable.where_clause.clone(),
                );
                Some(self.helper(&quote!(() -> #ty #clause { #value })))
            }
        }
    }

    fn omit(&mut self, field: &Field) -> Option<TokenStream> {
        let (private, ty, member) = (self.private, &field.ty, &field.member);
        let is_opaque = field.serde.opaque.is_some();
        let skips = &field.serde.skip_serializing_if;
        match (
            presence::of(self.item, field).written,
            presence::source(self.item, field),
        ) {
            (Written::Always, _) => None,
            (Written::UnlessSkipped, _) => Some(quote!(#skips)),
            (Written::UnlessImplied, Some(Source::Container(default))) => {
                let whole = default
                    .function
                    .as_ref()
                    .map_or_else(|| quote!(::core::default::Default::default), |f| quote!(#f));
                let is_none = field
                    .serde
                    .opaque
                    .is_none()
                    .then(|| quote!(|| __cr::absent::is_none(__value)));
                let clause = bounds(self.item, true).where_clause;
                Some(self.helper(&quote! {
                    (__value: &#ty) -> ::core::primitive::bool #clause {
                        let __whole: Self = #whole();
                        *__value == __whole.#member #is_none
                    }
                }))
            }
            // The other two tests ask serde, which reaches this type only through `with`.
            _ if is_opaque => Some(quote!(#private::absent::is_default)),
            (Written::UnlessNone, _) => Some(quote!(#private::absent::is_none)),
            (Written::UnlessImplied, _) => Some(quote!(#private::absent::is_implied)),
        }
    }

    /// Adds a function, given all that follows its name, and returns its path.
    fn helper(&mut self, rest: &TokenStream) -> TokenStream {
        let name = format_ident!("__crdsmith_{}", self.helpers.len());
        self.helpers.push(quote!(fn #name #rest));
        let (ident, (_, arguments, _)) =
            (self.item.ident(), self.item.input.generics.split_for_impl());
        let arguments = arguments.as_turbofish();
        quote!(#ident #arguments::#name)
    }
}

fn wrappers(item: &Item, encodable: &Generics, decodable: &Generics) -> TokenStream {
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    let (write, read) = match item.is_root() {
        true => (
            quote!(__cr::envelope::wrap(#names, Self::serialize(self, __cr::ToValue), __serializer)),
            quote!(__cr::envelope::unwrap(#names, __deserializer, Self::deserialize)),
        ),
        false => (
            quote!(Self::serialize(self, __serializer)),
            quote!(Self::deserialize(__deserializer)),
        ),
    };
    let serialize = item.supplies("Serialize").then(|| {
        let (head, signature) = (
            head(
                &item.input,
                encodable,
                None,
                &quote!(__cr::serde::Serialize),
            ),
            serde_parts::serialize(),
        );
        quote!(#head { #signature { #write } })
    });
    let deserialize = item.supplies("Deserialize").then(|| {
        let defaulted = head(
            &item.input,
            decodable,
            None,
            &quote!(__cr::absent::Defaulted),
        );
        let ((body, defaulted), signature) = (
            serde_parts::with_type_default(item, read, &defaulted),
            serde_parts::deserialize(),
        );
        let head = head(
            &item.input,
            decodable,
            Some("'de"),
            &quote!(__cr::serde::Deserialize<'de>),
        );
        quote!(#head { #signature { #body } } #defaulted)
    });
    quote!(#serialize #deserialize)
}
