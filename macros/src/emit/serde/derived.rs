//! `Serialize` and `Deserialize` through serde's derives, for every form that `lean` doesn't suit.
//!
//! The item gets the derives, and each member a `#[serde(..)]` with its wire name and its presence.
//! serde takes a default or a test only as a function's path. Where the library has none that fits,
//! the item gets an inherent function to name.

use crdsmith_rules::presence::Written;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, DeriveInput, Generics};

use super::bounds::Bounds;
use super::wrappers;
use crate::emit::{defaults, needs};
use crate::model::{Data, Field, Fields, Item, SerdeDefault, Style, Variant};
use crate::presence::{self, Source};
use crate::syntax::spelled_as_option;

/// Puts serde's attributes on `input`, and returns the code that they call.
pub fn emit(item: &Item, input: &mut DeriveInput) -> TokenStream {
    let traits: Vec<Ident> = ["Serialize", "Deserialize"]
        .into_iter()
        .filter(|name| item.supplies(name))
        .map(|name| format_ident!("{name}"))
        .collect();
    if traits.is_empty() {
        return TokenStream::new();
    }
    let krate = &item.krate;
    let mut annotator = Annotator {
        item,
        private: quote!(#krate::__private),
        bounds: Bounds::of(item),
        helpers: Vec::new(),
    };
    annotator.annotate_members(&mut input.data);
    let keys = annotator.type_keys();
    input.attrs.insert(0, serde_attribute(&quote!(#(#keys),*)));
    let helpers = annotator.helpers_impl();

    let derive: Attribute = syn::parse_quote!(#[derive(#(#krate::serde::#traits),*)]);
    if !wrappers::are_needed(item) {
        input.attrs.insert(0, derive);
        return helpers;
    }
    let stand_in = wrappers::stand_in(item, input);
    let wrappers = wrappers::emit(item, &annotator.bounds);
    let keep = syn::parse_quote!(#[derive(#krate::__private::KeepSerdeAttributes)]);
    input.attrs.insert(0, keep);
    let remote = quoted("remote", item.ident());
    quote!(#derive #[serde(#remote)] #stand_in #helpers #wrappers)
}

struct Annotator<'a> {
    item: &'a Item,
    /// The path of crdsmith's private module. The derives expand where `__cr` is not in scope.
    private: TokenStream,
    bounds: Bounds,
    /// Inherent functions, for serde's attributes to name.
    helpers: Vec<TokenStream>,
}

impl Annotator<'_> {
    fn type_keys(&self) -> Vec<TokenStream> {
        let item = self.item;
        let private = &self.private;
        let mut keys = item.serde.forwarded.clone();
        keys.push(quoted("crate", &quote!(#private::serde)));
        // serde would ask the stand-in for its `Default`.
        let bare_default = keys.iter_mut().find(|key| key.to_string() == "default");
        if let Some(key) = bare_default.filter(|_| wrappers::are_needed(item)) {
            *key = quoted("default", &quote!(::core::default::Default::default));
        }
        if item.newtype().is_some() && item.serde.opaque.is_none() {
            keys.push(quote!(transparent));
        }
        if item.serde.deny_unknown_fields.is_some() {
            keys.push(quote!(deny_unknown_fields));
        }
        if item.is_generic() && !item.serde.has_bound {
            let serialize = quoted("serialize", &predicates(&self.bounds.to_encode));
            let deserialize = quoted("deserialize", &predicates(&self.bounds.to_decode));
            keys.push(quote!(bound(#serialize, #deserialize)));
        }
        keys
    }

    /// `target` is what the item's model was parsed from, so their members are in the same order.
    fn annotate_members(&mut self, target: &mut syn::Data) {
        match (&self.item.data, target) {
            (Data::Struct(fields), syn::Data::Struct(target)) => {
                let is_content = self.item.newtype().is_some();
                self.annotate_fields(fields, &mut target.fields, is_content);
            }
            (Data::Enum(variants), syn::Data::Enum(target)) => {
                for (variant, target) in variants.iter().zip(&mut target.variants) {
                    self.annotate_variant(variant, target);
                }
            }
            _ => {}
        }
    }

    fn annotate_variant(&mut self, variant: &Variant, target: &mut syn::Variant) {
        let wire = &variant.wire;
        let skip = variant.is_skipped().then(|| quote!(skip,));
        let forwarded = &variant.serde.forwarded;
        let keys = quote!(rename = #wire, #skip #(#forwarded),*);
        target.attrs.push(serde_attribute(&keys));

        let is_content = variant.fields.style == Style::Tuple;
        self.annotate_fields(&variant.fields, &mut target.fields, is_content);
    }

    /// `is_content` says that the one field on the wire is the whole value, and so is never absent.
    fn annotate_fields(&mut self, fields: &Fields, targets: &mut syn::Fields, is_content: bool) {
        for (field, target) in fields.list.iter().zip(targets) {
            let mut keys = field.serde.forwarded.clone();
            if field.is_skipped() {
                keys.push(quote!(skip));
                if let Some(function) = field.serde.default_function() {
                    keys.push(quoted("default", function));
                }
            } else if field.is_flattened() {
                keys.extend(self.flattened_option_key(field));
            } else if !is_content {
                keys.extend(self.property_keys(field));
            }
            target.attrs.push(serde_attribute(&quote!(#(#keys),*)));
        }
    }

    /// The function that it names takes any type, so the spelling decides nothing that is wrong.
    fn flattened_option_key(&mut self, field: &Field) -> Option<TokenStream> {
        if self.item.is_in_dialect() {
            return None;
        }
        // serde infers no bound for a field with a function, and the user's own may lack it.
        let lacks_bound = self.item.serde.has_bound && self.item.is_generic_in(&field.ty);
        let is_option = spelled_as_option(&field.ty) && !field.is_opaque() && !lacks_bound;
        let function =
            is_option.then(|| self.library_decoder(field, &quote!(flatten), &quote!(option)))?;
        Some(quoted("deserialize_with", &function))
    }

    /// A `function` of one of the library's modules. For a type that has been checked, `Probe` has
    /// one of the same name.
    fn library_decoder(
        &mut self,
        field: &Field,
        module: &TokenStream,
        function: &TokenStream,
    ) -> TokenStream {
        if !needs::checks_serde(self.item, field) {
            let private = &self.private;
            return quote!(#private::#module::#function);
        }
        let ty = &field.ty;
        self.add_helper(&quote! {
            <'de, __D: __cr::serde::Deserializer<'de>>(__from: __D) -> __cr::Result<#ty, __D::Error> {
                __Probe::<#ty>::#function(__from)
            }
        })
    }

    /// The name and the presence of a field that has a property of its own.
    fn property_keys(&mut self, field: &Field) -> Vec<TokenStream> {
        let wire = &field.wire;
        let mut keys = vec![quote!(rename = #wire)];
        if let Some(function) = self.default_function(field) {
            keys.push(quoted("default", &function));
        }
        if let Some(function) = self.omission_test(field) {
            keys.push(quoted("skip_serializing_if", &function));
        }
        if presence::of(self.item, field).null_is_absent {
            let function = self.library_decoder(field, &quote!(absent), &quote!(null_as_default));
            keys.push(quoted("deserialize_with", &function));
        }
        keys
    }

    /// The function that gives an absent field its value.
    fn default_function(&mut self, field: &Field) -> Option<TokenStream> {
        if defaults::of_content(self.item, field).is_some() {
            let ty = &field.ty;
            let value = defaults::when_absent(self.item, field);
            return Some(self.add_helper(&quote!(() -> #ty { #value })));
        }
        let private = &self.private;
        match presence::source(self.item, field)? {
            // The struct's own `default` is forwarded, and covers it.
            Source::Container(_) => None,
            // Another derive may read it, and not know the type.
            Source::Type if self.item.is_in_dialect() => {
                let ty = &field.ty;
                match defaults::checked_default(self.item, field) {
                    Some(value) => Some(self.add_helper(&quote!(() -> #ty { #value }))),
                    None => Some(quote!(<#ty as ::core::default::Default>::default)),
                }
            }
            Source::Type if needs::checks_serde(self.item, field) => {
                let ty = &field.ty;
                let value = quote!(__Probe::<#ty>::implied_or_default());
                Some(self.add_helper(&quote!(() -> #ty { #value })))
            }
            Source::Type if field.is_opaque() => Some(quote!(::core::default::Default::default)),
            Source::Type => Some(quote!(#private::absent::implied_or_default)),
            Source::Function(function) => Some(quote!(#function)),
            Source::Marker(marker) => {
                let ty = &field.ty;
                let clause = &self.bounds.to_decode.where_clause;
                let value = defaults::of_marker(self.item, field, marker);
                Some(self.add_helper(&quote!(() -> #ty #clause { #value })))
            }
        }
    }

    /// The function that tells whether a field is left out.
    fn omission_test(&mut self, field: &Field) -> Option<TokenStream> {
        let written = presence::of(self.item, field).written;
        if written == Written::UnlessImplied
            && let Some(Source::Container(default)) = presence::source(self.item, field)
        {
            return Some(self.add_container_test(field, default));
        }
        let private = &self.private;
        match written {
            Written::Always => None,
            Written::UnlessSkipped => Some(field.serde.skip_serializing_if.to_token_stream()),
            // The other two tests ask serde, which reaches this type only through `with`.
            _ if field.is_opaque() => Some(quote!(#private::absent::is_default)),
            Written::UnlessNone => Some(self.library_test(field, &quote!(is_none), "written")),
            Written::UnlessImplied => {
                Some(self.library_test(field, &quote!(is_implied), "optional"))
            }
        }
    }

    /// A `test` of the library's. A type that has been checked reaches it through a `probe`.
    fn library_test(&mut self, field: &Field, test: &TokenStream, probe: &str) -> TokenStream {
        if !needs::checks_serde(self.item, field) {
            let private = &self.private;
            return quote!(#private::absent::#test);
        }
        let ty = &field.ty;
        let value = needs::through(self.item, field, probe, &quote!(__value));
        self.add_helper(&quote! {
            (__value: &#ty) -> ::core::primitive::bool { __cr::absent::#test(#value) }
        })
    }

    /// Adds a test for a field's having its value in the struct's own default.
    fn add_container_test(&mut self, field: &Field, default: &SerdeDefault) -> TokenStream {
        let Field { ty, member, .. } = field;
        let clause = &self.bounds.to_encode.where_clause;
        let whole = defaults::of_container(self.item, default);
        let written = needs::through(self.item, field, "written", &quote!(__value));
        let or_is_none = (!field.is_opaque()).then(|| quote!(|| __cr::absent::is_none(#written)));
        self.add_helper(&quote! {
            (__value: &#ty) -> ::core::primitive::bool #clause {
                let __whole: Self = #whole;
                *__value == __whole.#member #or_is_none
            }
        })
    }

    /// Adds a function, given all that follows its name, and returns its path.
    fn add_helper(&mut self, after_name: &TokenStream) -> TokenStream {
        let name = format_ident!("__crdsmith_{}", self.helpers.len());
        self.helpers.push(quote!(fn #name #after_name));
        let path = self.item.path();
        quote!(#path::#name)
    }

    fn helpers_impl(&self) -> TokenStream {
        let helpers = &self.helpers;
        if helpers.is_empty() {
            return TokenStream::new();
        }
        let ident = self.item.ident();
        let (parameters, arguments, clause) = self.item.input.generics.split_for_impl();
        quote!(impl #parameters #ident #arguments #clause { #(#helpers)* })
    }
}

fn serde_attribute(keys: &TokenStream) -> Attribute {
    syn::parse_quote!(#[serde(#keys)])
}

/// `key = "tokens"`: serde takes paths and bounds in strings.
fn quoted(key: &str, tokens: &impl ToTokens) -> TokenStream {
    let key = Ident::new(key, Span::call_site());
    let text = tokens.to_token_stream().to_string();
    quote!(#key = #text)
}

/// What follows the `where`.
fn predicates(generics: &Generics) -> TokenStream {
    match &generics.where_clause {
        Some(clause) => clause.predicates.to_token_stream(),
        None => TokenStream::new(),
    }
}
