//! Says once that numbers have no format.
//!
//! `i64` and `f64` bring a format, which a node that has none must undo with `format = ""`. Where
//! several would, a newtype at the top of the library does it for them all.

use crdsmith_rules::markers::Key;

use super::model::{Group, Shape, Slot};
use crate::io::rust::marker::Marker;

/// A newtype of a number, whose schema has no format.
pub struct Newtype {
    name: &'static str,
    primitive: &'static str,
    derives: &'static str,
    /// Its path from a version's module, in a library of one group.
    path: &'static str,
    /// And in one of several, where each group is a module too.
    path_from_group: &'static str,
}

const NEWTYPES: [Newtype; 2] = [
    Newtype {
        name: "Integer",
        primitive: "i64",
        derives: "Copy, Default, Eq, Hash, Ord, PartialOrd",
        path: "super::Integer",
        path_from_group: "super::super::Integer",
    },
    Newtype {
        name: "Number",
        primitive: "f64",
        derives: "Copy, Default, PartialOrd",
        path: "super::Number",
        path_from_group: "super::super::Number",
    },
];

impl Newtype {
    /// Its definition. A doc comment would become the description of each node.
    pub fn source(&self) -> String {
        let Self {
            name,
            primitive,
            derives,
            ..
        } = self;
        format!(
            "// An `{primitive}` whose schema names no format.\n\
             #[crdsmith::custom_resource]\n\
             #[cr(format = \"\")]\n\
             #[derive({derives})]\n\
             pub struct {name}(pub {primitive});\n"
        )
    }
}

/// Puts newtypes in the stead of the markers, and returns those that are now in use.
pub fn extract(groups: &mut [Group]) -> Vec<Newtype> {
    let has_group_modules = groups.len() > 1;
    let no_format = Marker::json(Key::Format, "");
    let mut used = Vec::new();
    for newtype in NEWTYPES {
        let mut slots = leaves(groups);
        slots.retain(|slot| {
            slot.shape == Shape::Extern(newtype.primitive) && slot.markers.contains(&no_format)
        });
        if slots.len() < 2 {
            continue;
        }
        let path = if has_group_modules {
            newtype.path_from_group
        } else {
            newtype.path
        };
        for slot in slots {
            slot.shape = Shape::Extern(path);
            slot.markers.retain(|marker| *marker != no_format);
        }
        used.push(newtype);
    }
    used
}

/// The innermost slot of every field.
fn leaves(groups: &mut [Group]) -> Vec<&mut Slot> {
    let items = groups.iter_mut().flat_map(|group| &mut group.items);
    let fields = items.flat_map(|item| item.definition.body.fields_mut());
    fields.map(|field| field.slot.innermost_mut()).collect()
}
