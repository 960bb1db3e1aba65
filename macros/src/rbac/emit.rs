//! A marker's entry in the list that `gen-rbac` reads.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::Marker;
use crate::syntax::{crate_or_ours, optional_text};

/// An item that has the linker add this marker to the list.
pub fn registration(marker: &Marker) -> TokenStream {
    let krate = crate_or_ours(marker.krate.as_ref());
    let rbac = quote!(#krate::__private::rbac);
    let role_name = optional_text(marker.role_name.as_ref());
    let namespace = optional_text(marker.namespace.as_ref());
    let subject = subject(marker, &rbac);
    let subresource = optional_text(marker.subresource.as_ref());
    let resource_names = &marker.resource_names;
    let verbs = &marker.verbs;
    let checks = marker.named().const_checks();
    let checks = (!checks.is_empty())
        .then(|| quote!(const _: () = { use #krate::__private as __cr; #checks };));
    quote! {
        #checks
        #krate::__private::register!(#krate::__private::registry::Entry::Rbac(#rbac::Marker {
            module: ::core::module_path!(),
            package: ::core::env!("CARGO_PKG_NAME"),
            role_name: #role_name,
            namespace: #namespace,
            subject: #rbac::Subject::#subject,
            subresource: #subresource,
            resource_names: &[#(#resource_names),*],
            verbs: &[#(#verbs),*],
        }));
    }
}

/// A variant of `Subject`. `rbac` is the path of its module.
fn subject(marker: &Marker, rbac: &TokenStream) -> TokenStream {
    if let Some(ty) = &marker.resource {
        let resource = quote_spanned!(ty.span()=> <#ty as #rbac::NamesResource>::resource);
        return quote!(Type(#resource));
    }
    if let Some(group) = &marker.group {
        let group = quote!(const { #rbac::api_group(#group) });
        let resources = &marker.resources;
        return quote!(Resources { group: #group, resources: &[#(#resources),*] });
    }
    if marker.given.has("manager") {
        let name = optional_text(marker.manager.as_ref());
        return quote!(Manager(#name));
    }
    let urls = &marker.urls;
    quote!(Urls(&[#(#urls),*]))
}
