//! Rust types that the schema doesn't show, and that can't decode all that it admits.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;

use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaExt};
use crate::shape::view::View;
use crate::shape::{Lit, Marker, Shape, find};
use crate::trace::{Fault, Origin};

/// The shape of a `schema_as` holds the type that it hides, if nothing else could convert that.
pub fn of_schema_as(markers: &'static [Marker], origin: Origin, schema: &Schema) -> Option<Fault> {
    let marker = find(markers, Key::SchemaAs)?;
    let Lit::Shape(shape) = marker.value else {
        return None;
    };
    let difference = difference(View::of(shape), schema)?;
    let message = format!("`schema_as` only describes the value: {difference}");
    let help = "remove it, or convert the value with `#[serde(with = \"..\")]`";
    Some(Fault::new(
        Problem::SchemaAsMismatch,
        origin.at(marker.site()),
        message,
        help,
    ))
}

/// How the schema differs from what Rust reads, if that is certain.
fn difference(rust: View, schema: &Schema) -> Option<String> {
    let stated = schema.value_kind();
    let written = rust.rust_kind();
    let are_objects = stated.is_object() && written.is_object();
    if stated != written && !stated.is_open() && !written.is_open() && !are_objects {
        let stated = stated.noun();
        let written = written.noun();
        return Some(format!(
            "the server stores {stated}, and Rust still reads {written}"
        ));
    }
    match *rust.shape {
        Shape::List { item, .. } => difference(View::of(item), schema.items()?),
        Shape::Map { value, .. } => difference(View::of(value), schema.values()?),
        Shape::Int { name, min, max } => {
            let own = Draft::integer(min, max).schema;
            let is_below = own
                .minimum
                .is_some_and(|own| schema.minimum.is_none_or(|it| it < own));
            let is_above = own
                .maximum
                .is_some_and(|own| schema.maximum.is_none_or(|it| it > own));
            let is_wider = (is_below || is_above) && schema.enum_.is_none();
            is_wider.then(|| format!("the server stores integers that `{name}` can't hold"))
        }
        _ => None,
    }
}

/// The warning for a map whose keys have the schema `key`, if that refuses some string.
pub fn of_key(key: &Schema) -> Option<Fault> {
    let is_narrow = key.pattern.is_some()
        || key.format.is_some()
        || key.enum_.is_some()
        || key.any_of.is_some()
        || key.min_length.or(key.max_length).is_some()
        || key.value_kind() != Kind::String;
    let message = "the server admits any string as a key, and this map can't hold one";
    let help = "use `String` keys, or a list with `list_type = \"map\"`";
    is_narrow.then(|| Fault::unplaced(Problem::UncheckedKey, message, help))
}
