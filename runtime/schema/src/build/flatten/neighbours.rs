//! Flattened fields that serde mixes up with one another.
//!
//! serde hands the keys that no named field has to each flattened field in turn. A plain struct, and
//! an enum with an external or an adjacent tag, take theirs away. Anything else only looks, so its
//! keys are still there for a map that keeps the rest.

use crdsmith_rules::Problem;

use crate::shape::view::View;
use crate::shape::{Body, Field, Item, Shape, Tagging};
use crate::trace::{Fault, Origin};

/// The warning for `field`, which is flattened among `fields`, if its keys go astray.
pub fn check(
    item: &'static Item,
    fields: &'static [Field],
    field: &'static Field,
) -> Option<Fault> {
    let flattened = || fields.iter().filter(|other| other.is_flattened());
    let is_another = |other: &&Field| !std::ptr::eq(*other, field);
    let rest = if takes_its_keys(field) {
        flattened()
            .take_while(is_another)
            .find(|other| keeps_the_rest(other))
    } else {
        flattened()
            .filter(is_another)
            .find(|other| keeps_the_rest(other))
    };
    let message = format!(
        "serde gives the keys of `{}` to `{}` as well, which then writes its stale copy",
        field.rust, rest?.rust
    );
    let help = "give one of them a field of its own, or flatten only plain structs, before the map";
    let origin = Origin::of_field(item, field);
    Some(Fault::new(Problem::FlattenMismatch, origin, message, help))
}

/// A foreign type is taken to be a plain struct.
fn takes_its_keys(field: &'static Field) -> bool {
    match View::of_field(field).shape {
        Shape::Map { .. } | Shape::Any => false,
        Shape::Item(item) => match item.body {
            Body::Struct(fields) => !fields.iter().any(Field::is_flattened),
            Body::Enum(tagging, _) => {
                matches!(tagging, Tagging::External | Tagging::Adjacent { .. })
            }
            Body::Newtype(_) | Body::Broken => true,
        },
        _ => true,
    }
}

fn keeps_the_rest(field: &'static Field) -> bool {
    match View::of_field(field).shape {
        Shape::Map { .. } | Shape::Any => true,
        Shape::Item(Item {
            body: Body::Struct(fields),
            ..
        }) => fields
            .iter()
            .any(|inner| inner.is_flattened() && keeps_the_rest(inner)),
        _ => false,
    }
}
