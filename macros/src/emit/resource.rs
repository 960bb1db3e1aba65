//! What a root gets: kube's traits, `new`, and its entry in the registry.

use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::model::{Field, Item, Marker, Markers, Names, Value, spelled_as};
use crate::parse::first_span;

pub fn emit(item: &Item) -> TokenStream {
    if !item.is_root() || item.is_generic() {
        return TokenStream::new();
    }
    let stated = |key| match item.markers.find(key).map(|marker| &marker.value) {
        Some(Value::Text(text)) => quote!(#text),
        Some(Value::Path(path)) => quote!(#path),
        _ => quote!(""),
    };
    let (ident, group, version) = (item.ident(), stated(Key::Group), stated(Key::Version));
    let Names {
        kind,
        plural,
        singular,
    } = item.names();
    let scope = match item
        .markers
        .text(Key::Scope)
        .is_some_and(|scope| scope.value() == "Cluster")
    {
        true => quote!(ClusterResourceScope),
        false => quote!(NamespaceResourceScope),
    };
    let short_names = item.markers.all(Key::ShortName).filter_map(Marker::text);
    let metadata = item
        .field("metadata")
        .filter(|field| !spelled_as(&field.ty, "Option"));
    let (meta, meta_mut, conveniences) = match metadata {
        Some(field) => {
            // One error, on the type, if it is not `ObjectMeta`.
            let (ty, member) = (&field.ty, &field.member);
            let same = quote_spanned!(first_span(ty)=> <#ty as __cr::Metadata>);
            (
                quote!(#same::get(&self.#member)),
                quote!(#same::get_mut(&mut self.#member)),
                conveniences(item, &same),
            )
        }
        None => (
            quote!(::core::unreachable!()),
            quote!(::core::unreachable!()),
            TokenStream::new(),
        ),
    };
    let names = quote!(<Self as __cr::IsRoot>::NAMES);
    quote! {
        impl __cr::IsRoot for #ident {
            const NAMES: &'static __cr::Names =
                &__cr::Names { group: #group, version: #version, kind: #kind, plural: #plural, singular: #singular };
        }

        #[__cr::linkme::distributed_slice(__cr::registry::CRDSMITH_ROOTS)]
        #[linkme(crate = __cr::linkme)]
        static __ROOT: __cr::registry::Root = <#ident as __cr::IsRoot>::ROOT;

        #[automatically_derived]
        impl __cr::kube::Resource for #ident {
            type DynamicType = ();
            type Scope = __cr::kube::core::#scope;

            fn kind(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.kind) }
            fn group(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.group) }
            fn version(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.version) }
            fn plural(_: &()) -> __cr::Text<'_> { __cr::Text::Borrowed(#names.plural) }
            fn meta(&self) -> &__cr::ObjectMeta { #meta }
            fn meta_mut(&mut self) -> &mut __cr::ObjectMeta { #meta_mut }
        }

        #[automatically_derived]
        impl __cr::kube::CustomResourceExt for #ident {
            fn crd() -> __cr::CustomResourceDefinition { __cr::crd::alone(&__ROOT) }
            fn api_resource() -> __cr::kube::core::ApiResource { __cr::kube::core::ApiResource::erase::<Self>(&()) }
            fn shortnames() -> &'static [&'static ::core::primitive::str] { &[#(#short_names),*] }
            fn crd_name() -> &'static ::core::primitive::str {
                static __NAME: ::std::sync::OnceLock<::std::string::String> = ::std::sync::OnceLock::new();
                __NAME.get_or_init(|| #names.crd_name())
            }
        }

        #conveniences
    }
}

/// What kube-derive gives a resource with a spec or a status.
fn conveniences(item: &Item, metadata: &TokenStream) -> TokenStream {
    let ident = item.ident();
    let new = item
        .field("spec")
        .filter(|_| !item.skips("new"))
        .map(|spec| new(item, spec, metadata));
    // A trait's associated type is public, which the type of a private field need not be.
    let spec =
        item.field("spec")
            .filter(|field| field.is_pub)
            .map(|Field { ty, member, .. }| {
                quote! {
                    impl __cr::kube::core::object::HasSpec for #ident {
                        type Spec = #ty;
                        fn spec(&self) -> &#ty { &self.#member }
                        fn spec_mut(&mut self) -> &mut #ty { &mut self.#member }
                    }
                }
            });
    let status = item
        .field("status")
        .filter(|field| field.is_pub && spelled_as(&field.ty, "Option"));
    let status = status.map(|Field { ty, member, .. }| {
        quote! {
            impl __cr::kube::core::object::HasStatus for #ident {
                type Status = <#ty as __cr::Optional>::Inner;
                fn status(&self) -> __cr::Option<&Self::Status> { self.#member.as_ref() }
                fn status_mut(&mut self) -> &mut __cr::Option<Self::Status> { &mut self.#member }
            }
        }
    });
    quote!(#new #spec #status)
}

/// The `for<'a>` defers each bound, so that a root with a field that has no `Default` compiles, and only lacks `new`.
fn new(item: &Item, spec: &Field, metadata: &TokenStream) -> TokenStream {
    let (mut values, mut bounds) = (Vec::new(), Vec::new());
    for field in item
        .object_fields()
        .into_iter()
        .flat_map(|fields| &fields.list)
    {
        let (member, ty) = (&field.member, &field.ty);
        let value = match (field.name().as_str(), field.markers.find(Key::Default)) {
            ("metadata", _) => quote!(#metadata::named(name)),
            ("spec", _) => quote!(spec),
            (_, Some(marker)) if !field.failed => {
                super::serde_parts::default_value(item, field, marker)
            }
            _ => {
                bounds.push(quote!(for<'a> #ty: ::core::default::Default));
                quote!(::core::default::Default::default())
            }
        };
        values.push(quote!(#member: #value));
    }
    let (ident, visibility, spec) = (item.ident(), &item.input.vis, &spec.ty);
    quote! {
        #[allow(dead_code, private_interfaces, private_bounds)]
        impl #ident {
            /// Makes an object with this name and spec. Its other fields have their defaults.
            #[must_use]
            #visibility fn new(name: &::core::primitive::str, spec: #spec) -> Self where #(#bounds),* {
                Self { #(#values),* }
            }
        }
    }
}
