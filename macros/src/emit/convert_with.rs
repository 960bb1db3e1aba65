//! The module of `convert(with = ..)`, as one function over JSON.
//!
//! The macro can't see the types of the hub's fields. So it writes a closure that reaches them and
//! is never called, by which rustc holds the module's functions to the types of both sides.

use crdsmith_rules::markers::Key;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{ExprPath, Member, PathArguments, Type};

use crate::model::{Field, Item, Markers, Name, Variant};

/// A `Lit`. `None` after an error that is reported elsewhere.
pub fn emit(item: &Item, field: &Field, module: &ExprPath, span: Span) -> Option<TokenStream> {
    let hub = field.markers.within().or(item.hub())?;
    let variant = item
        .variant_of(field)
        .filter(|_| field.markers.within().is_none());
    let mut in_hub = Vec::new();
    for path in paths_in_hub(field) {
        in_hub.push(reach(hub, variant, &path)?);
    }
    let in_spoke = types_in_spoke(item, field)?;
    let functions = quote_spanned!(span=> #module::to_hub, #module::from_hub);
    // Parentheses make a tuple of several, and leave one as it is.
    Some(quote! {
        __Lit::With(|__side, __task, __value| {
            __cr::convert::with::call(
                |__hub: &#hub, _: &(#(#in_spoke),*)| __Some((#(#in_hub),*)),
                #functions,
                (__side, __task, __value)
            )
        })
    })
}

fn types_in_spoke<'a>(item: &'a Item, field: &'a Field) -> Option<Vec<&'a Type>> {
    let Some(joint) = field.markers.convert().find(Key::SpokeFields) else {
        return Some(vec![&field.ty]);
    };
    let siblings = item.siblings_of(field)?;
    let type_of = |name| Some(&siblings.named(name)?.ty);
    joint.names().map(type_of).collect()
}

/// The way to each of the hub's fields that the module converts.
fn paths_in_hub(field: &Field) -> Vec<Vec<Member>> {
    let members = |name: &Name| {
        let idents = name.parents.iter().chain([&name.ident]);
        idents.cloned().map(Member::Named).collect()
    };
    if let Some(joint) = field.markers.convert().find(Key::HubFields) {
        return joint.paths().iter().map(members).collect();
    }
    match field.markers.name_in_hub() {
        Some(name) => vec![members(name)],
        None => vec![vec![field.member.clone()]],
    }
}

/// An expression over `__hub` that has the type of the field at `path`.
fn reach(hub: &Type, variant: Option<&Variant>, path: &[Member]) -> Option<TokenStream> {
    let (first, later) = path.split_first()?;
    let mut field = match variant {
        Some(variant) => in_variant(hub, variant, first)?,
        None => quote!(&__hub.#first),
    };
    for member in later {
        field = quote!(&__cr::convert::with::Parent(#field).content()?.#member);
    }
    Some(quote!(__cr::convert::with::like(#field)?))
}

fn in_variant(hub: &Type, variant: &Variant, member: &Member) -> Option<TokenStream> {
    let Type::Path(hub) = hub else {
        return None;
    };
    // A pattern takes no generic arguments without a turbofish, and needs none.
    let mut path = hub.path.clone();
    path.segments.last_mut()?.arguments = PathArguments::None;
    let name = variant.ident_in_hub();
    Some(quote! {
        match __hub {
            #path::#name { #member: __field, .. } => __field,
            #[allow(unreachable_patterns)]
            _ => return __None
        }
    })
}
