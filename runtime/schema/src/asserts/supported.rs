//! Whether a CRD can hold a type at all.
//!
//! These look through containers only: an item answers for its own fields.

use crdsmith_rules::Arg::Words;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict, ensure};

use crate::shape::view::View;
use crate::shape::{Ref, Shape, Unsupported};

/// The type of a field that is on the wire.
pub const fn check(shape: Ref) -> Verdict<'static> {
    match shape.get() {
        Shape::Option(inner) | Shape::List { item: inner, .. } => check(*inner),
        Shape::Map { value, .. } if holds_an_address(*value) => Ok(()),
        Shape::Map { key, value } => {
            ensure!(check(*value));
            map_key(&View::of(*key))
        }
        Shape::Unsupported(why) => unsupported(*why),
        _ => Ok(()),
    }
}

/// The first release took a map of std's addresses whatever its keys, so those only draw a warning.
pub const fn holds_an_address(shape: Ref) -> bool {
    match shape.get() {
        Shape::Option(inner)
        | Shape::List { item: inner, .. }
        | Shape::Map { value: inner, .. } => holds_an_address(*inner),
        // Any other foreign type with a shape has a path.
        Shape::Foreign(_, path) => path.is_empty(),
        _ => false,
    }
}

/// A type that needs no schema must still be deep-cloned.
pub const fn no_shared_state(shape: Ref) -> Verdict<'static> {
    match shape.get() {
        Shape::Option(inner)
        | Shape::List { item: inner, .. }
        | Shape::Map { value: inner, .. } => no_shared_state(*inner),
        Shape::Unsupported(why @ Unsupported::SharedState(_)) => unsupported(*why),
        _ => Ok(()),
    }
}

/// A schema says nothing of a map's keys, so the server admits any string as one.
const fn map_key(key: &View) -> Verdict<'static> {
    if !matches!(key.shape, Shape::Str) && !key.is_opaque() {
        return fail(
            Problem::UnsupportedType,
            "the server admits any string as a key, and this map can't hold one",
            "use `String` keys, a struct of optional fields, or a list with `list_type = \"map\"`",
            &[],
        );
    }
    if constrains_strings(key) {
        return fail(
            Problem::InapplicableConstraint,
            "the markers of a map's key type constrain nothing",
            "use `String` keys, and a rule such as `self.all(key, size(key) <= 63)`",
            &[],
        );
    }
    Ok(())
}

/// Whether one of the markers would refuse some string.
const fn constrains_strings(view: &View) -> bool {
    let mut layers = view.layers();
    while let [layer, later_layers @ ..] = layers {
        let mut markers = *layer;
        while let [marker, later_markers @ ..] = markers {
            if matches!(marker.key, Key::EnumValues | Key::Format | Key::Rule)
                || matches!(marker.key.spec().constrains, Some(Kind::String))
            {
                return true;
            }
            markers = later_markers;
        }
        layers = later_layers;
    }
    false
}

const fn unsupported(why: Unsupported) -> Verdict<'static> {
    match why {
        Unsupported::Tuple => fail(
            Problem::UnsupportedType,
            "a CRD's schema can't describe a tuple",
            "use a struct with named fields, a map, or an array such as `[i32; 2]`",
            &[],
        ),
        Unsupported::NoSchema(name) => fail(
            Problem::UnsupportedType,
            "a CRD's schema can't describe `{0}`",
            "use a 64-bit integer, a string, or a struct with no fields",
            &[Words(name)],
        ),
        Unsupported::SharedState(name) => fail(
            Problem::SharedState,
            "`{0}` is shared mutable state, which has no `DeepClone`",
            "hold the plain value here, and keep what is shared in the controller",
            &[Words(name)],
        ),
    }
}
