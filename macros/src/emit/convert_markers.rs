//! The parts of `convert(..)`, as markers of their own in a spoke's shape.
//!
//! The conversion plan is made from the two versions' shapes, so all that it needs goes there: the
//! hub's shape, the names, and the functions of `with`.

use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::generics::Scope;
use super::{convert_with, literal, probe};
use crate::model::{Field, Marker, Markers, Name, Value};

/// A `Marker` for each part. Each name in a part's parentheses is one, with its own site.
///
/// `field` is what `markers` stand on, if that is a field.
pub fn emit(scope: Scope<'_>, markers: &[Marker], field: Option<&Field>) -> Vec<TokenStream> {
    let flag = quote!(__Lit::Flag);
    let mut literals = Vec::new();
    for part in markers.convert() {
        if let Value::Names(names) = &part.value {
            for name in names {
                let value = name_value(name);
                literals.push(literal::marker(part.key, &value, name.ident.span()));
            }
        } else {
            let value = part_value(scope, part, field).unwrap_or_else(|| flag.clone());
            literals.push(literal::marker(part.key, &value, part.span()));
        }
    }
    // A field that another's `with` takes along says so itself, which spares `const` code a search.
    if let Some(field) = field
        && let Some(siblings) = scope.item.siblings_of(field)
        && siblings.lead_of(field).is_some()
    {
        literals.push(literal::marker(Key::SpokeFields, &flag, field.span));
    }
    literals
}

fn name_value(name: &Name) -> TokenStream {
    let text = name.text();
    let Some(shown_as) = &name.shown_as else {
        return quote!(__Lit::Str(#text));
    };
    let shown_as = shown_as.unraw().to_string();
    quote!(__Lit::List(&[__Lit::Str(#text), __Lit::Str(#shown_as)]))
}

/// A `Lit`, if the part has a value that can be stated in this scope.
fn part_value(scope: Scope<'_>, part: &Marker, field: Option<&Field>) -> Option<TokenStream> {
    match &part.value {
        Value::Type(hub) if scope.hides(hub) => Some(quote!(__Lit::Shape(__cr::Ref::UNKNOWN))),
        Value::Type(hub) => {
            let shape = probe::shape(scope.item, hub);
            Some(quote!(__Lit::Shape(#shape)))
        }
        Value::Path(_) if part.key == Key::With && scope.hides_any() => None,
        Value::Path(module) if part.key == Key::With => {
            convert_with::emit(scope.item, field?, module, part.span())
        }
        _ => Some(literal::value(part, scope)),
    }
}
