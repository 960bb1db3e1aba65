//! A marker's entry in the list that `gen-rbac` reads.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::LitStr;
use syn::spanned::Spanned;

use super::model::Marker;

/// An item that has the linker add this marker to the list.
pub fn registration(marker: &Marker) -> TokenStream {
    let krate = match &marker.krate {
        Some(path) => path.to_token_stream(),
        None => quote!(::crdsmith),
    };
    let rbac = quote!(#krate::__private::rbac);
    let role_name = optional(marker.role_name.as_ref());
    let namespace = optional(marker.namespace.as_ref());
    let subject = subject(marker, &rbac);
    let subresource = optional(marker.subresource.as_ref());
    let resource_names = &marker.resource_names;
    let verbs = &marker.verbs;
    quote! {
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
        let written = group.value();
        // kubebuilder's other name for the group that has none.
        let group = if written == "core" { "" } else { &written };
        let resources = &marker.resources;
        return quote!(Resources { group: #group, resources: &[#(#resources),*] });
    }
    if marker.has("manager") {
        let name = optional(marker.manager.as_ref());
        return quote!(Manager(#name));
    }
    let urls = &marker.urls;
    quote!(Urls(&[#(#urls),*]))
}

fn optional(text: Option<&LitStr>) -> TokenStream {
    match text {
        Some(text) => quote!(::core::option::Option::Some(#text)),
        None => quote!(::core::option::Option::None),
    }
}
