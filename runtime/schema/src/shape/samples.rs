//! Shapes for unit tests, which can't use the macro.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::{IS_FLATTENED, Presence};

use super::{Body, Field, Item, Lit, Marker, Ref, Shape, Site};

pub fn marker(key: Key, value: Lit) -> Marker {
    Marker { key, value, at: 0 }
}

pub fn field(name: &'static str, shape: Ref, markers: Vec<Marker>) -> Field {
    Field {
        rust: name,
        wire: name,
        doc: "",
        at: 0,
        shape,
        markers: markers.leak(),
        packed: Presence::<()>::REQUIRED.pack(),
        fill: None,
    }
}

pub fn flattened(shape: Ref) -> Field {
    let mut field = field("flattened", shape, vec![]);
    field.packed |= IS_FLATTENED;
    field
}

pub fn structure(name: &'static str, fields: Vec<Field>) -> Ref {
    item(name, Body::Struct(fields.leak()), vec![])
}

pub fn newtype(content: Ref, markers: Vec<Marker>) -> Ref {
    let content = leak(field("0", content, vec![]));
    item("Newtype", Body::Newtype(content), markers)
}

pub fn link(shape: Shape) -> Ref {
    Ref::new(leak(shape))
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn item(name: &'static str, body: Body, markers: Vec<Marker>) -> Ref {
    link(Shape::Item(Item {
        name,
        module: module_path!(),
        file: file!(),
        site: Site(0),
        doc: "",
        markers: markers.leak(),
        generic: false,
        deny_unknown_fields: false,
        untagged: None,
        rust_default: None,
        warnings: &[],
        body,
    }))
}
