//! What a root gets: kube's traits, `new`, and its entry in the registry.
//!
//! A root with a mistake gets them too, with stubs for what it lacks, so that code which uses it
//! has no errors of its own.

use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::defaults;
use crate::model::{Field, Item, Marker, Markers, Pair, Value};
use crate::syntax::{first_span, replace_self, spelled_as};

/// Nothing, for an item that is no root.
pub fn emit(item: &Item) -> TokenStream {
    let mut tokens = TokenStream::new();
    if !item.is_root() || item.is_generic() {
        return tokens;
    }
    let metadata = item
        .field("metadata")
        .filter(|field| !spelled_as(&field.ty, "Option"));
    tokens.extend(registration(item));
    tokens.extend(resource(item, metadata));
    tokens.extend(custom_resource_ext(item));
    if let Some(metadata) = metadata {
        tokens.extend(conveniences(item, metadata));
    } else if !item.skips("new") {
        tokens.extend(stub_of_new(item));
    }
    tokens
}

/// `IsRoot`, and the entry in the list of roots.
fn registration(item: &Item) -> TokenStream {
    let ident = item.ident();
    let stated = |key| item.markers.find(key).map(|marker| text(item, marker));
    let group = stated(Key::Group).unwrap_or_else(|| quote!(""));
    let version = stated(Key::Version).unwrap_or_else(|| quote!(""));

    // What comes of a const is worked out by rustc.
    let name = |known: Option<String>, key, usual: TokenStream| match known {
        Some(known) => quote!(#known),
        None => stated(key).unwrap_or_else(|| quote!(const { &#usual }.as_str())),
    };
    let known = item.names();
    let kind = name(known.kind, Key::Kind, TokenStream::new());
    let singular = name(
        known.singular,
        Key::Singular,
        quote!(__cr::names::singular_of(#kind)),
    );
    let stem = if item.is_in_dialect() {
        &singular
    } else {
        &kind
    };
    let plural = name(
        known.plural,
        Key::Plural,
        quote!(__cr::names::plural_of(#stem)),
    );
    quote! {
        impl __cr::IsRoot for #ident {
            const NAMES: &'static __cr::Names = &__cr::Names {
                group: #group,
                version: #version,
                kind: #kind,
                plural: #plural,
                singular: #singular
            };
        }

        __cr::register!(__cr::registry::Entry::Root(<#ident as __cr::IsRoot>::ROOT));
    }
}

/// A marker's text, as a `&'static str`.
fn text(item: &Item, marker: &Marker) -> TokenStream {
    match marker.expression() {
        Some(expression) => expression.without_self(&item.path()).as_text(),
        None => marker.text().to_token_stream(),
    }
}

/// kube's type for the root's scope.
fn scope(item: &Item) -> TokenStream {
    match item.markers.find(Key::Scope).map(|marker| &marker.value) {
        Some(Value::Text(scope)) if scope.value() == "Cluster" => {
            quote!(__cr::kube::core::ClusterResourceScope)
        }
        Some(Value::Const(scope)) => {
            let scope = scope.without_self(&item.path()).as_text();
            quote!(<__cr::InCluster<{ __cr::is_cluster(#scope) }> as __cr::Scoped>::Scope)
        }
        _ => quote!(__cr::kube::core::NamespaceResourceScope),
    }
}

fn resource(item: &Item, metadata: Option<&Field>) -> TokenStream {
    let ident = item.ident();
    let scope = scope(item);
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    let mut meta = quote!(::core::unreachable!());
    let mut meta_mut = meta.clone();
    if let Some(field) = metadata {
        let as_metadata = as_metadata(field);
        let member = &field.member;
        meta = quote!(#as_metadata::get(&self.#member));
        meta_mut = quote!(#as_metadata::get_mut(&mut self.#member));
    }
    quote! {
        #[automatically_derived]
        impl __cr::kube::Resource for #ident {
            type DynamicType = ();
            type Scope = #scope;

            fn kind(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.kind) }
            fn group(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.group) }
            fn version(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.version) }
            fn plural(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.plural) }
            fn meta(&self) -> &__cr::ObjectMeta { #meta }
            fn meta_mut(&mut self) -> &mut __cr::ObjectMeta { #meta_mut }
        }
    }
}

/// Every use goes through this, so there is one error, on the type, if it is not `ObjectMeta`.
fn as_metadata(field: &Field) -> TokenStream {
    let ty = &field.ty;
    quote_spanned!(first_span(ty)=> <#ty as __cr::Metadata>)
}

fn custom_resource_ext(item: &Item) -> TokenStream {
    let ident = item.ident();
    let short_names = item
        .markers
        .each(Key::ShortName)
        .map(|name| text(item, name));
    quote! {
        #[automatically_derived]
        impl __cr::kube::CustomResourceExt for #ident {
            fn crd() -> __cr::CustomResourceDefinition { __cr::crd::alone(&<Self as __cr::IsRoot>::ROOT) }

            fn api_resource() -> __cr::kube::core::ApiResource {
                __cr::api_resource(<Self as __cr::IsRoot>::NAMES)
            }

            fn shortnames() -> &'static [&'static ::core::primitive::str] { &[#(#short_names),*] }

            fn crd_name() -> &'static ::core::primitive::str {
                static __NAME: __cr::CrdName = __cr::CrdName::new();
                __NAME.of(<Self as __cr::IsRoot>::NAMES)
            }
        }
    }
}

/// What kube-derive gives a resource with a spec or a status.
fn conveniences(item: &Item, metadata: &Field) -> TokenStream {
    let mut tokens = TokenStream::new();
    // A trait's associated type is public, which the type of a private field need not be.
    if let Some(spec) = item.field("spec") {
        if !item.skips("new") {
            tokens.extend(new(item, spec, metadata));
        }
        if spec.is_pub {
            tokens.extend(has_spec(item, spec));
        }
    }
    if let Some(status) = item.field("status")
        && status.is_pub
        && spelled_as(&status.ty, "Option")
    {
        tokens.extend(has_status(item, status));
    }
    tokens
}

fn has_spec(item: &Item, spec: &Field) -> TokenStream {
    let ident = item.ident();
    let Field { ty, member, .. } = spec;
    quote! {
        impl __cr::kube::core::object::HasSpec for #ident {
            type Spec = #ty;
            fn spec(&self) -> &#ty { &self.#member }
            fn spec_mut(&mut self) -> &mut #ty { &mut self.#member }
        }
    }
}

fn has_status(item: &Item, status: &Field) -> TokenStream {
    let ident = item.ident();
    let Field { ty, member, .. } = status;
    quote! {
        impl __cr::kube::core::object::HasStatus for #ident {
            type Status = <#ty as __cr::Optional>::Inner;
            fn status(&self) -> __cr::Option<&Self::Status> { self.#member.as_ref() }
            fn status_mut(&mut self) -> &mut __cr::Option<Self::Status> { &mut self.#member }
        }
    }
}

fn stub_of_new(item: &Item) -> TokenStream {
    let ident = item.ident();
    quote! {
        #[allow(dead_code, missing_docs)]
        impl #ident {
            pub fn new<Spec>(_: &::core::primitive::str, _: Spec) -> Self { ::core::unreachable!() }
        }
    }
}

/// kube-derive gives a new object the labels and annotations of its CRD.
fn new_metadata(item: &Item, as_metadata: &TokenStream) -> TokenStream {
    if !item.is_in_dialect() {
        return quote!(#as_metadata::named(name));
    }
    let entries = |key: Key| {
        let pairs = item.markers.each(key).flat_map(Marker::pairs);
        let entries = pairs.map(|Pair { key, value }| quote!((#key, #value)));
        replace_self(quote!(&[#(#entries),*]), &item.path())
    };
    let labels = entries(Key::Label);
    let annotations = entries(Key::Annotation);
    quote!(#as_metadata::labelled(name, #labels, #annotations))
}

fn new(item: &Item, spec: &Field, metadata: &Field) -> TokenStream {
    let as_metadata = as_metadata(metadata);
    let mut values = Vec::new();
    let mut bounds = Vec::new();
    for field in item.fields() {
        let Field { ty, member, .. } = field;
        let name = field.name();
        let value = if name == "metadata" {
            new_metadata(item, &as_metadata)
        } else if name == "spec" {
            quote!(spec)
        } else if let Some(value) = defaults::when_absent(item, field) {
            value
        } else {
            // The `for<'a>` defers the bound, so that a root with a field that has no `Default`
            // compiles, and only lacks `new`.
            bounds.push(quote!(for<'a> #ty: ::core::default::Default));
            quote!(::core::default::Default::default())
        };
        values.push(quote!(#member: #value));
    }
    let ident = item.ident();
    let visibility = &item.input.vis;
    let spec_type = &spec.ty;
    quote! {
        #[allow(dead_code, private_interfaces, private_bounds)]
        impl #ident {
            /// Makes an object with this name and spec. Its other fields have their defaults.
            #[must_use]
            #visibility fn new(name: &::core::primitive::str, spec: #spec_type) -> Self
            where
                #(#bounds),*
            {
                Self { #(#values),* }
            }
        }
    }
}
