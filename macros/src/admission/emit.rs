//! A hook's declaration: data that its handler leads to, and that the linker lists.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::LitStr;

use super::handler::Handler;
use super::model::{Condition, Marker, Phase, USUAL_TIMEOUT_SECONDS};
use super::selector::Requirement;
use crate::expression::Expression;
use crate::syntax::{crate_or_ours, first_span, optional_text, site};

/// The items that go beside the `impl`.
pub fn declaration(phase: &Phase, marker: &Marker, handler: &Handler) -> TokenStream {
    let krate = crate_or_ours(marker.krate.as_ref());
    let ty = &handler.ty;
    let hook = hook(phase, marker, handler);
    let declared = Ident::new(
        &format!("Declared{}", phase.handler_trait),
        Span::call_site(),
    );
    let name_checks = marker.named().const_checks();
    let timeout_check = marker.timeout_seconds.as_ref().and_then(check_timeout);
    quote! {
        #[allow(clippy::all, clippy::pedantic)]
        const _: () = {
            use #krate::__private as __cr;

            #name_checks
            #timeout_check

            static __CRDSMITH_HOOK: __cr::admission::Hook = #hook;
            __cr::register!(__cr::registry::Entry::Hook(&__CRDSMITH_HOOK));

            impl __cr::admission::#declared for #ty {
                fn hook() -> &'static __cr::admission::Hook {
                    &__CRDSMITH_HOOK
                }
            }
        };
    }
}

/// The macro has judged a literal.
fn check_timeout(timeout: &Expression) -> Option<TokenStream> {
    let seconds = timeout.cast_to("i64");
    let check = quote_spanned! {timeout.span()=>
        const _: () = __cr::asserts::enforce(__cr::names::timeout_seconds(#seconds));
    };
    timeout.literal().is_none().then_some(check)
}

/// A `Hook`.
fn hook(phase: &Phase, marker: &Marker, handler: &Handler) -> TokenStream {
    let ty = &handler.ty;
    let handler_trait = &handler.handler_trait;
    let site = site(first_span(ty));
    let spelling = ty.to_token_stream().to_string().replace(' ', "");
    let variant = Ident::new(phase.variant, Span::call_site());
    let object = quote_spanned!(first_span(ty)=> <#ty as #handler_trait>::Object);
    let label = optional_text(marker.name.as_ref());
    let manager = optional_text(marker.manager.as_ref());
    let is_optional = marker.given.has("optional");
    let operations = operations(phase, marker, handler);
    let subresources = &marker.subresources;
    let failure_policy = text_or(marker.failure_policy.as_ref(), "Fail");
    let side_effects = text_or(marker.side_effects.as_ref(), "None");
    let reinvocation_policy = optional_text(marker.reinvocation_policy.as_ref());
    let timeout_seconds = match &marker.timeout_seconds {
        // By way of a wider type, so that a literal which is too great has just our error.
        Some(seconds) => seconds.cast_to("i64"),
        None => quote!(#USUAL_TIMEOUT_SECONDS),
    };
    let namespace_selector = marker.namespace_selector.iter().map(requirement);
    let object_selector = marker.object_selector.iter().map(requirement);
    let in_system_namespaces = marker.given.has("system_namespaces");
    let match_conditions = marker.match_conditions.iter().map(condition);
    let allows_unchecked_scale = marker.allows_unchecked_scale;
    quote! {
        __cr::admission::Hook {
            module: ::core::module_path!(),
            package: ::core::env!("CARGO_PKG_NAME"),
            file: ::core::file!(),
            site: #site,
            handler: #spelling,
            phase: __cr::admission::Phase::#variant,
            target: __cr::admission::target::<#object>,
            label: #label,
            manager: #manager,
            is_optional: #is_optional,
            operations: &[#(#operations),*],
            subresources: &[#(#subresources),*],
            failure_policy: #failure_policy,
            side_effects: #side_effects,
            reinvocation_policy: #reinvocation_policy,
            timeout_seconds: #timeout_seconds as ::core::primitive::u8,
            namespace_selector: &[#(#namespace_selector),*],
            object_selector: &[#(#object_selector),*],
            in_system_namespaces: #in_system_namespaces,
            match_conditions: &[#(#match_conditions),*],
            allows_unchecked_scale: #allows_unchecked_scale,
        }
    }
}

/// Those that are stated, or else those that the handler has methods for.
fn operations(phase: &Phase, marker: &Marker, handler: &Handler) -> Vec<String> {
    let mut operations = handler.operations(phase);
    if !marker.operations.is_empty() {
        let stated = Vec::from_iter(marker.operations.iter().map(LitStr::value));
        operations.retain(|operation| stated.iter().any(|word| word == operation));
    }
    operations.into_iter().map(str::to_uppercase).collect()
}

fn text_or(stated: Option<&LitStr>, usual: &str) -> String {
    stated.map_or_else(|| usual.to_owned(), LitStr::value)
}

fn requirement(requirement: &Requirement) -> TokenStream {
    let Requirement {
        key,
        operator,
        values,
    } = requirement;
    quote!(__cr::admission::Requirement { key: #key, operator: #operator, values: &[#(#values),*] })
}

fn condition(condition: &Condition) -> TokenStream {
    let Condition { name, expr } = condition;
    let site = site(expr.span());
    quote!(__cr::admission::Condition { name: #name, expression: #expr, site: #site })
}
