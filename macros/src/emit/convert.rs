//! What `convert(..)` gives a spoke's type: markers in its shape, `const` checks, and for a root its link to the hub.

use crdsmith_rules::markers::Key;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ExprPath, Member, PathArguments, Type};

use super::literal;
use super::shape::probe;
use crate::model::{Field, Item, Marker, Markers, Value};
use crate::parse::first_span;

/// The parts of a site's `convert(..)`, as markers of their own. Each name in `hub_only` is one, with its own place.
///
/// `is_hidden` says that the item's generic parameters are not in scope.
pub fn markers(
    item: &Item,
    markers: &[Marker],
    field: Option<&Field>,
    is_hidden: bool,
) -> Vec<TokenStream> {
    let mut all = Vec::new();
    for part in markers.convert() {
        let mut push =
            |value, span| all.push(literal::marker(part.key, &quote!(__cr::Lit::#value), span));
        match (&part.value, field) {
            (Value::Type(hub), _) if is_hidden && item.is_generic_in(hub) => {
                push(quote!(Shape(__cr::Ref::UNKNOWN)), part.name_span);
            }
            (Value::Type(hub), _) => {
                let shape = probe(hub, "SHAPE");
                push(quote!(Shape(#shape)), part.name_span);
            }
            (Value::Names(names), _) => {
                for (name, shown) in names {
                    let (text, shown) = (
                        name.unraw().to_string(),
                        shown.as_ref().map(|shown| shown.unraw().to_string()),
                    );
                    match shown {
                        Some(shown) => push(
                            quote!(List(&[__cr::Lit::Str(#text), __cr::Lit::Str(#shown)])),
                            name.span(),
                        ),
                        None => push(quote!(Str(#text)), name.span()),
                    }
                }
            }
            (Value::Path(module), Some(field)) if !(is_hidden && item.is_generic()) => {
                push(
                    with(item, field, module, part.span()).unwrap_or_else(|| quote!(Flag)),
                    part.span(),
                );
            }
            _ => push(quote!(Flag), part.span()),
        }
    }
    all
}

fn renamed(markers: &[Marker]) -> Option<&Ident> {
    markers.convert().names(Key::Rename).next()
}

/// The first closure is never called: it has rustc hold the module's functions to the types of the two fields.
fn with(item: &Item, field: &Field, module: &ExprPath, span: Span) -> Option<TokenStream> {
    let (hub, own) = (item.hub()?, &field.ty);
    let member = renamed(&field.markers)
        .cloned()
        .map_or_else(|| field.member.clone(), Member::Named);
    let variant = item.variants().iter().find(|variant| {
        variant
            .fields
            .list
            .iter()
            .any(|own| std::ptr::eq(own, field))
    });
    let theirs = match (variant, hub) {
        (Some(variant), Type::Path(hub)) => {
            let (mut path, name) = (
                hub.path.clone(),
                renamed(&variant.markers).unwrap_or(&variant.ident),
            );
            path.segments.last_mut()?.arguments = PathArguments::None;
            quote! {
                #[allow(unreachable_patterns)]
                match __hub { #path::#name { #member: __field, .. } => __cr::convert::with::type_of(__field), _ => __cr::Option::None }
            }
        }
        _ => quote!(__cr::convert::with::type_of(&__hub.#member)),
    };
    let functions = quote_spanned!(span=> #module::to_hub, #module::from_hub);
    Some(quote! {
        With(|__side, __task, __value| {
            __cr::convert::with::call(|__hub: &#hub, _: &#own| { #theirs }, #functions, (__side, __task, __value))
        })
    })
}

/// Nothing, for a type with no hub. After an error there are no checks, as they could only mislead.
pub fn emit(item: &Item, is_sound: bool) -> TokenStream {
    let Some(hub) = item.hub() else {
        return TokenStream::new();
    };
    let checks = is_sound.then(|| checks(item, hub));
    let link = (item.is_root() && !item.is_generic()).then(|| link(item.ident(), hub, is_sound));
    quote!(#checks #link)
}

fn check(span: Span, function: &str, arguments: impl ToTokens) -> TokenStream {
    let function = Ident::new(function, span);
    quote_spanned!(span=> const _: () = __cr::convert::asserts::#function(#arguments);)
}

fn checks(item: &Item, hub: &Type) -> TokenStream {
    let mut all = check(first_span(hub), "hub", quote!(&__SHAPE));
    if item.replaces_schema() {
        all.extend(check(first_span(hub), "field_type", quote!(&__SHAPE, 0, 0)));
        return all;
    }
    let hub_only = |markers: &[Marker], function, variant: Option<usize>| -> TokenStream {
        let (names, variant) = (
            markers.convert().names(Key::HubOnly),
            variant.map(|at| quote!(#at,)),
        );
        let texts = names.map(|name| (name.span(), name.unraw().to_string()));
        texts
            .map(|(span, name)| check(span, function, quote!(&__SHAPE, #variant #name)))
            .collect()
    };
    all.extend(match item.object_fields() {
        Some(_) => hub_only(&item.markers, "hub_only_field", Some(0)),
        None => hub_only(&item.markers, "hub_only_variant", None),
    });
    for (at, variant) in item
        .variants()
        .iter()
        .filter(|variant| variant.serde.skip.is_none())
        .enumerate()
    {
        let span = renamed(&variant.markers).unwrap_or(&variant.ident).span();
        all.extend([
            check(span, "variant", quote!(&__SHAPE, #at)),
            hub_only(&variant.markers, "hub_only_field", Some(at)),
        ]);
    }
    for (variant, fields) in item.field_lists().into_iter().enumerate() {
        for (at, field) in fields.on_wire().enumerate() {
            let marker = field
                .markers
                .convert()
                .find(Key::SpokeOnly)
                .map(Marker::span);
            let named = renamed(&field.markers)
                .map(Ident::span)
                .or(marker)
                .unwrap_or(field.span);
            all.extend(check(named, "field_name", quote!(&__SHAPE, #variant, #at)));
            all.extend(check(
                field.span,
                "field_type",
                quote!(&__SHAPE, #variant, #at),
            ));
        }
    }
    all
}

fn link(spoke: &Ident, hub: &Type, is_sound: bool) -> TokenStream {
    let names = quote!(<#spoke as __cr::IsRoot>::NAMES, <#hub as __cr::IsRoot>::NAMES);
    let same_kind = is_sound.then(|| check(first_span(hub), "same_kind", names));
    let ways = [
        (quote!(#spoke), quote!(#hub), quote!(Spoke)),
        (quote!(#hub), quote!(#spoke), quote!(Hub)),
    ];
    let impls = ways.iter().flat_map(|(from, to, side)| {
        [quote!(#from), quote!(&#from)].map(|from| {
            quote! {
                #[automatically_derived]
                impl ::core::convert::TryFrom<#from> for #to {
                    type Error = __cr::convert::ConversionError;

                    fn try_from(__source: #from) -> __cr::Result<Self, __cr::convert::ConversionError> {
                        __LINK.typed(__cr::convert::Side::#side, &__source)
                    }
                }
            }
        })
    });
    quote! {
        #same_kind
        static __LINK: __cr::convert::Link = __cr::convert::Link::new::<#spoke, #hub>();

        #[__cr::linkme::distributed_slice(__cr::convert::CRDSMITH_LINKS)]
        #[linkme(crate = __cr::linkme)]
        static __LINKED: &__cr::convert::Link = &__LINK;

        #(#impls)*
    }
}
