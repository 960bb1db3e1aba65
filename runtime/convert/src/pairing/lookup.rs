//! Finds things in the shape of one version.

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::{eq, rsplit_once};
use crdsmith_schema::shape::{Body, Field, Item, Lit, Marker, Payload, Shape, Variant, find};

/// The type that `convert(hub = ..)` names.
pub(crate) const fn hub_of(item: &Item) -> Option<&'static Shape> {
    type_in(item.markers, Key::Hub)
}

/// The type that a `convert(within = ..)` among these markers names.
pub(crate) const fn within(markers: &'static [Marker]) -> Option<&'static Shape> {
    type_in(markers, Key::Within)
}

const fn type_in(markers: &'static [Marker], key: Key) -> Option<&'static Shape> {
    match find(markers, key) {
        Some(Marker {
            value: Lit::Shape(named),
            ..
        }) => Some(named.get()),
        _ => None,
    }
}

/// The item, if it is a struct with named fields under `#[custom_resource]`.
pub(crate) const fn as_struct(shape: &'static Shape) -> Option<&'static Item> {
    match shape {
        Shape::Item(item) if matches!(item.body, Body::Struct(_)) => Some(item),
        _ => None,
    }
}

/// One entry of `convert(hub_only(..))`.
pub(crate) struct HubOnly {
    /// The hub's variant, or the path of its field.
    pub(crate) name: &'static str,
    /// The spoke's variant that it shows as. It is empty for a field.
    pub(crate) shows_as: &'static str,
}

impl HubOnly {
    pub(crate) const fn of(marker: &Marker) -> Self {
        match marker.value.list() {
            [name, shows_as] => Self {
                name: name.text(),
                shows_as: shows_as.text(),
            },
            _ => Self {
                name: marker.value.text(),
                shows_as: "",
            },
        }
    }
}

/// What follows the last `::` of a Rust path.
pub(crate) const fn last_name(path: &str) -> &str {
    match rsplit_once(path, b':') {
        Some((_, name)) => name.trim_ascii(),
        None => path,
    }
}

/// There are none unless it is an enum.
pub(crate) const fn variants(item: &Item) -> &'static [Variant] {
    match item.body {
        Body::Enum(_, variants) => variants,
        _ => &[],
    }
}

pub(crate) const fn is_newtype(variant: &Variant) -> bool {
    matches!(variant.payload, Payload::Newtype(_))
}

/// The field with this Rust name.
pub(crate) const fn field_named(
    mut fields: &'static [Field],
    name: &str,
) -> Option<&'static Field> {
    while let [field, later @ ..] = fields {
        if eq(field.rust, name) {
            return Some(field);
        }
        fields = later;
    }
    None
}

/// The index of the variant with this Rust name.
pub(crate) const fn variant_named(variants: &[Variant], name: &str) -> Option<usize> {
    let mut index = 0;
    while index < variants.len() {
        if eq(variants[index].rust, name) {
            return Some(index);
        }
        index += 1;
    }
    None
}
