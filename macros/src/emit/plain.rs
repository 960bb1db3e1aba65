//! The `const` checks that can be left out. Each costs about a millisecond, and most are on a `String` or an `i32`.
//!
//! Spelling proves nothing: `String` may be the user's own. So it only ever spares a check that would pass on std's
//! type, and `gen-crds`, which runs every check again, catches the rest.

use crdsmith_rules::facts::{Bounds, Kind};
use crdsmith_rules::markers::Key;
use crdsmith_rules::verdict;
use syn::{GenericArgument, PathArguments, Type};

use crate::model::{Field, Json, JsonKind, Marker, Markers, Value};

/// What a type would be if each name in it is std's, and it holds nothing but std's plainest types.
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
    let of = |argument: &GenericArgument| {
        if let GenericArgument::Type(ty) = argument {
            kind(ty)
        } else {
            None
        }
    };
    match (last.ident.to_string().as_str(), arguments.as_slice()) {
        ("String", []) => Some(Kind::String),
        ("bool", []) => Some(Kind::Boolean),
        ("i32" | "i64" | "u32" | "u64", []) => Some(Kind::Integer),
        ("f64", []) => Some(Kind::Number),
        ("Option" | "Box", [inner]) => of(inner),
        ("Vec", [item]) => of(item).and(Some(Kind::Array)),
        ("BTreeMap", [key, value]) if of(key) == Some(Kind::String) => {
            of(value).and(Some(Kind::Map))
        }
        _ => None,
    }
}

/// Whether `marker` is a constraint that would pass on the field's plain type.
pub fn passes(field: &Field, marker: &Marker) -> bool {
    let Some(kind) = kind(&field.ty) else {
        return false;
    };
    // Every plain integer type holds this range, so a bound within it needs no look at the type.
    let bound = |key| match field.markers.find(key).map(|marker| &marker.value) {
        Some(Value::Json(Json {
            kind: JsonKind::Int(int @ 0..=0x7fff_ffff),
            ..
        })) => Ok(Some(*int as f64)),
        Some(_) => Err(()),
        None => Ok(None),
    };
    let pair = match marker.key {
        Key::Pattern => (Ok(None), Ok(None)),
        Key::Minimum | Key::Maximum => (bound(Key::Minimum), bound(Key::Maximum)),
        Key::MinLength | Key::MaxLength => (bound(Key::MinLength), bound(Key::MaxLength)),
        Key::MinItems | Key::MaxItems => (bound(Key::MinItems), bound(Key::MaxItems)),
        Key::MinProperties | Key::MaxProperties => {
            (bound(Key::MinProperties), bound(Key::MaxProperties))
        }
        _ => return false,
    };
    let (Ok(minimum), Ok(maximum)) = pair else {
        return false;
    };
    let changes_the_verdict = |other: &Marker| {
        use Key::*;
        matches!(
            other.key,
            Type | IntOrString
                | Schemaless
                | SchemaAs
                | MultipleOf
                | ExclusiveMinimum
                | ExclusiveMaximum
        )
    };
    !field.markers.iter().any(changes_the_verdict)
        && verdict::constraint_fits(marker.key, kind).is_ok()
        && verdict::bounds(
            &Bounds {
                minimum,
                maximum,
                ..Bounds::NONE
            },
            kind,
        )
        .is_ok()
}
