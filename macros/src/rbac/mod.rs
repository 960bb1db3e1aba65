//! `#[rbac]`: registers a rule for `gen-rbac`, and leaves the function as it is.

mod check;
mod parse;

use crdsmith_rules::problem::Problem;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::LitStr;
use syn::spanned::Spanned;

use self::parse::Marker;
use crate::errors::Errors;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let marker = parse::marker(arguments, &mut errors);
    check::marker(&marker, &mut errors);
    let mut tokens = Vec::from_iter(item);
    let is_function = has_fn(tokens.iter().cloned());
    match tokens.last_mut() {
        Some(TokenTree::Group(body)) if is_function => {
            // A method can have no item beside it, so everything goes inside the body.
            let addition = if errors.is_empty() {
                registration(&marker)
            } else {
                errors.into_tokens()
            };
            *body = prepend(addition, body);
            tokens.into_iter().collect()
        }
        _ => {
            let help = "put it on the function that needs the rights, such as `reconcile`";
            errors.push(
                Span::call_site(),
                Problem::MisplacedMarker,
                "`rbac` goes on a function with a body",
                help,
            );
            tokens.into_iter().chain(errors.into_tokens()).collect()
        }
    }
}

/// Whether the item's keyword is `fn`, however a `macro_rules!` has wrapped it.
fn has_fn(tokens: impl IntoIterator<Item = TokenTree>) -> bool {
    let qualifiers = ["pub", "default", "const", "async", "unsafe", "extern"];
    let keyword = tokens.into_iter().find(|token| match token {
        TokenTree::Ident(word) => !qualifiers.iter().any(|qualifier| word == qualifier),
        TokenTree::Group(group) => group.delimiter() == Delimiter::None && has_fn(group.stream()),
        _ => false,
    });
    keyword.is_some_and(|token| !matches!(token, TokenTree::Ident(word) if word != "fn"))
}

/// Puts `items` first in a block, after its inner attributes.
fn prepend(items: TokenStream, block: &Group) -> Group {
    let mut tokens = Vec::from_iter(block.stream());
    if block.delimiter() == Delimiter::None {
        if let Some(TokenTree::Group(inner)) = tokens.last_mut() {
            *inner = prepend(items, inner);
        }
    } else {
        let is = |token: &TokenTree, char| matches!(token, TokenTree::Punct(punct) if punct.as_char() == char);
        let attributes = tokens
            .chunks_exact(3)
            .take_while(|three| is(&three[0], '#') && is(&three[1], '!'))
            .count();
        tokens.splice(attributes * 3..attributes * 3, items);
    }
    let mut group = Group::new(block.delimiter(), tokens.into_iter().collect());
    group.set_span(block.span());
    group
}

fn registration(marker: &Marker) -> TokenStream {
    let krate = marker
        .krate
        .as_ref()
        .map_or_else(|| quote!(::crdsmith), ToTokens::to_token_stream);
    let rbac = quote!(#krate::__private::rbac);
    let subject = if let Some(ty) = &marker.resource {
        let resource = quote_spanned!(ty.span()=> <#ty as #rbac::NamesResource>::resource);
        quote!(Type(#resource))
    } else if let Some(group) = &marker.group {
        // kubebuilder's other name for the group that has none.
        let (group, resources) = (
            Some(group.value())
                .filter(|group| group != "core")
                .unwrap_or_default(),
            &marker.resources,
        );
        quote!(Resources { group: #group, resources: &[#(#resources),*] })
    } else if marker.has("manager") {
        let name = optional(marker.manager.as_ref());
        quote!(Manager(#name))
    } else {
        let urls = &marker.urls;
        quote!(Urls(&[#(#urls),*]))
    };
    let [role_name, namespace, subresource] =
        [&marker.role_name, &marker.namespace, &marker.subresource]
            .map(|text| optional(text.as_ref()));
    let (resource_names, verbs) = (&marker.resource_names, &marker.verbs);
    quote! {
        const _: () = {
            #[#krate::__private::linkme::distributed_slice(#rbac::CRDSMITH_RBAC)]
            #[linkme(crate = #krate::__private::linkme)]
            static __CRDSMITH_RBAC: #rbac::Marker = #rbac::Marker {
                module: ::core::module_path!(),
                package: ::core::env!("CARGO_PKG_NAME"),
                role_name: #role_name,
                namespace: #namespace,
                subject: #rbac::Subject::#subject,
                subresource: #subresource,
                resource_names: &[#(#resource_names),*],
                verbs: &[#(#verbs),*],
            };
        };
    }
}

fn optional(text: Option<&LitStr>) -> TokenStream {
    text.map_or_else(
        || quote!(::core::option::Option::None),
        |text| quote!(::core::option::Option::Some(#text)),
    )
}
