//! The `const` checks that can be left out.
//!
//! Each costs about a millisecond, and most are on a *plain type*: one that is spelled with nothing
//! but std's commonest names, as `Option<Vec<String>>` is. Spelling proves nothing: `String` may be
//! the user's own. So it only ever spares a check that would pass on std's type, and `gen-crds`,
//! which runs every check again, catches the rest.
//!
//! The marker table says which markers are bounds, and of what. Any other constraint but `pattern`
//! keeps its check.

use std::ops::RangeInclusive;

use crdsmith_rules::facts::{Bounds, Kind};
use crdsmith_rules::markers::{Key, Merge, Spec};
use crdsmith_rules::verdict;
use syn::{GenericArgument, PathArguments, Type};

use crate::model::{CUTTING, Field, JsonValue, Marker, Value};

/// Every plain integer type holds this range, so a bound within it needs no look at the type.
const HELD_BY_EVERY_INTEGER: RangeInclusive<i128> = 0..=i32::MAX as i128;

/// The kind of a plain type, if each name in it is std's. Any other type has none.
pub fn kind(ty: &Type) -> Option<Kind> {
    let last = match ty {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last()?,
        Type::Group(group) => return kind(&group.elem),
        _ => return None,
    };
    let arguments = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().collect(),
        _ => Vec::new(),
    };
    match (last.ident.to_string().as_str(), arguments.as_slice()) {
        ("String", []) => Some(Kind::String),
        ("bool", []) => Some(Kind::Boolean),
        ("i32" | "i64" | "u32" | "u64", []) => Some(Kind::Integer),
        ("f64", []) => Some(Kind::Number),
        ("Option" | "Box", [inner]) => argument_kind(inner),
        ("Vec", [item]) => argument_kind(item).and(Some(Kind::Array)),
        ("BTreeMap", [key, value]) if argument_kind(key) == Some(Kind::String) => {
            argument_kind(value).and(Some(Kind::Map))
        }
        _ => None,
    }
}

fn argument_kind(argument: &GenericArgument) -> Option<Kind> {
    match argument {
        GenericArgument::Type(ty) => kind(ty),
        _ => None,
    }
}

/// Whether `marker` is a constraint that would pass on the field's plain type.
pub fn passes(field: &Field, marker: &Marker) -> bool {
    let spec = marker.key.spec();
    // `check` has parsed the pattern, so only its type is in question.
    if !is_bound(spec) && spec.key != Key::Pattern {
        return false;
    }
    let Some(kind) = kind(&field.ty) else {
        return false;
    };
    if field.markers.iter().any(changes_the_verdict) {
        return false;
    }
    let fits = verdict::constraint_fits(spec.key, kind).is_ok();
    fits && (!is_bound(spec) || bounds_pass(&field.markers, spec, kind))
}

fn is_bound(spec: &Spec) -> bool {
    matches!(spec.merge, Merge::Greater | Merge::Lesser)
}

/// Whether it gives the field another type, or narrows a range by more than its two bounds.
fn changes_the_verdict(marker: &Marker) -> bool {
    let spec = marker.key.spec();
    let retypes = matches!(spec.key, Key::Type | Key::IntOrString) || CUTTING.contains(&spec.key);
    let narrows = spec.constrains == Some(Kind::Number) && !is_bound(spec);
    retypes || narrows
}

/// Whether the markers that bound the same thing as `bound` are small, and leave some value.
fn bounds_pass(markers: &[Marker], bound: &Spec, kind: Kind) -> bool {
    let mut bounds = Bounds::NONE;
    for marker in markers {
        let spec = marker.key.spec();
        if spec.constrains != bound.constrains {
            continue;
        }
        let side = match spec.merge {
            Merge::Greater => &mut bounds.minimum,
            Merge::Lesser => &mut bounds.maximum,
            Merge::Replace | Merge::Both => continue,
        };
        let Some(number) = small_integer(marker) else {
            return false;
        };
        *side = Some(number);
    }
    verdict::bounds(&bounds, kind).is_ok()
}

fn small_integer(marker: &Marker) -> Option<f64> {
    let Value::Json(json) = &marker.value else {
        return None;
    };
    match json.value {
        JsonValue::Int(number) if HELD_BY_EVERY_INTEGER.contains(&number) => Some(number as f64),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;
    use quote::quote;
    use syn::parse_quote;

    use super::*;
    use crate::errors::Errors;
    use crate::parse;

    /// Whether the first of these markers needs no check on a field of this type.
    fn is_spared(markers: TokenStream, ty: Type) -> bool {
        let input = parse_quote!(struct Spec { #[cr(#markers)] a: #ty });
        let item = parse::item(TokenStream::new(), input, &mut Errors::default());
        let field = item.field("a").unwrap();
        passes(field, &field.markers[0])
    }

    #[test]
    fn a_type_is_plain_only_if_all_that_it_holds_is() {
        assert_eq!(kind(&parse_quote!(Option<Vec<i32>>)), Some(Kind::Array));
        assert_eq!(kind(&parse_quote!(BTreeMap<String, bool>)), Some(Kind::Map));
        assert_eq!(kind(&parse_quote!(Vec<Port>)), None);
        assert_eq!(kind(&parse_quote!(u8)), None);
    }

    #[test]
    fn a_constraint_that_fits_is_spared() {
        let lengths = quote!(min_length = 1, max_length = 2);
        assert!(is_spared(lengths, parse_quote!(String)));
        assert!(is_spared(quote!(pattern = "a"), parse_quote!(String)));
        assert!(is_spared(quote!(minimum = 0), parse_quote!(u32)));
    }

    #[test]
    fn whatever_might_fail_keeps_its_check() {
        let doubtful = [
            quote!(max_length = 1),
            quote!(minimum = 2, maximum = 1),
            quote!(minimum = -1),
            quote!(minimum = 1, maximum = LIMIT),
            quote!(minimum = 1, multiple_of = 2),
            quote!(minimum = 1, exclusive_minimum),
            quote!(minimum = 1, int_or_string),
        ];
        for markers in doubtful {
            assert!(!is_spared(markers.clone(), parse_quote!(u32)), "{markers}");
        }
    }
}
