//! What an object has under a wire name.
//!
//! The search goes through flattened fields and through an enum's variants. It says `Missing` only
//! when that is certain, since a miss becomes a compile error. After a miss, the same search is run
//! again with a [`Nearest`], to which it offers each name that it passes.

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::{Nearest, eq};

use super::presence::Presence;
use super::view::View;
use super::{Body, Field, HasShape, Payload, Shape, Tagging, Variant};

/// How far a search follows `flatten` and variants, which may form a cycle.
const MAX_NESTING: usize = 8;

/// What an object has under a wire name.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "const code has no heap")]
pub enum Lookup {
    /// This value, which may or may not be absent.
    Found(View, Presence),
    /// Nothing.
    Missing,
    /// The shapes don't tell.
    Unknown,
}

impl View {
    /// What this object has under a wire name. Each name that it has is offered to `nearest`, if
    /// that is given.
    pub(crate) const fn lookup(
        &self,
        name: &str,
        nearest: &mut Option<Nearest<'static>>,
    ) -> Lookup {
        self.lookup_within(name, nearest, MAX_NESTING)
    }

    const fn lookup_within(
        &self,
        name: &str,
        nearest: &mut Option<Nearest<'static>>,
        budget: usize,
    ) -> Lookup {
        if budget == 0 || self.is_opaque() {
            return Lookup::Unknown;
        }
        let item = match self.shape {
            Shape::Item(item) => item,
            Shape::Map { .. } => return Lookup::Found(self.inside(Key::Values), Presence::UNKNOWN),
            Shape::Any | Shape::Schemaless => return Lookup::Unknown,
            _ => return Lookup::Missing,
        };
        let is_resource = self.has(Key::Root) || self.has(Key::EmbeddedResource);
        if is_resource && (eq(name, "apiVersion") || eq(name, "kind")) {
            return Lookup::Found(Self::of(String::SHAPE), Presence::UNKNOWN);
        }
        let found = match item.body {
            Body::Enum(tagging, variants) => in_enum(tagging, variants, name, nearest, budget),
            _ => in_fields(item.fields(0), name, nearest, budget),
        };
        if !matches!(found, Lookup::Missing) {
            return found;
        }
        let is_stored_anyway = self.has(Key::PreserveUnknownFields)
            || (self.has(Key::EmbeddedResource) && eq(name, "metadata"));
        if is_stored_anyway {
            return Lookup::Unknown;
        }
        Lookup::Missing
    }
}

/// What the fields of a struct or a variant have under a wire name.
pub(crate) const fn lookup_in(fields: &'static [Field], name: &str) -> Lookup {
    in_fields(fields, name, &mut None, MAX_NESTING)
}

const fn in_fields(
    mut fields: &'static [Field],
    name: &str,
    nearest: &mut Option<Nearest<'static>>,
    budget: usize,
) -> Lookup {
    let mut otherwise = Lookup::Missing;
    while let [field, later @ ..] = fields {
        fields = later;
        if !field.is_flattened() {
            if is_sought(field.wire, name, nearest) {
                return Lookup::Found(View::of_field(field), field.presence());
            }
            continue;
        }
        let flattened = View::of_field(field);
        let is_map = matches!(flattened.shape, Shape::Map { .. });
        match flattened.lookup_within(name, nearest, budget - 1) {
            Lookup::Missing => {}
            Lookup::Found(found, mut presence) if !is_map => {
                if flattened.option {
                    presence = Presence::OPTIONAL;
                }
                return Lookup::Found(found, presence);
            }
            // A map takes any name, but a later field may have this one.
            _ => otherwise = Lookup::Unknown,
        }
    }
    otherwise
}

const fn in_enum(
    tagging: Tagging,
    mut variants: &'static [Variant],
    name: &str,
    nearest: &mut Option<Nearest<'static>>,
    budget: usize,
) -> Lookup {
    if let Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } = tagging
        && is_sought(tag, name, nearest)
    {
        return Lookup::Found(View::of(String::SHAPE), Presence::REQUIRED);
    }
    if let Tagging::Adjacent { content, .. } = tagging {
        if is_sought(content, name, nearest) {
            return Lookup::Unknown;
        }
        return Lookup::Missing;
    }
    let mut so_far = Lookup::Missing;
    while let [variant, later @ ..] = variants {
        variants = later;
        let found = match (tagging, &variant.payload) {
            (_, Payload::Unit) => Lookup::Missing,
            (Tagging::External, _) if !is_sought(variant.wire, name, nearest) => Lookup::Missing,
            (Tagging::External, Payload::Newtype(field)) => {
                Lookup::Found(View::of_field(field), Presence::UNKNOWN)
            }
            (Tagging::External, Payload::Struct(_)) => Lookup::Unknown,
            (_, Payload::Newtype(field)) => {
                View::of_field(field).lookup_within(name, nearest, budget - 1)
            }
            (_, Payload::Struct(fields)) => in_fields(fields, name, nearest, budget),
        };
        match found {
            Lookup::Missing => {}
            Lookup::Found(view, _) if matches!(so_far, Lookup::Missing) => {
                so_far = Lookup::Found(view, Presence::UNKNOWN);
            }
            // Variants that share a field may each constrain it differently.
            _ => so_far = Lookup::Unknown,
        }
    }
    so_far
}

/// Whether `wire` is the `name` that is sought. Either way it is offered to `nearest`.
const fn is_sought(wire: &'static str, name: &str, nearest: &mut Option<Nearest<'static>>) -> bool {
    if let Some(nearest) = nearest {
        nearest.offer(wire);
    }
    eq(wire, name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::samples::{field, flattened, link, structure};

    fn lookup(fields: Vec<Field>, name: &str) -> &'static str {
        match lookup_in(fields.leak(), name) {
            Lookup::Found(_, presence) if presence.is_required() => "required",
            Lookup::Found(..) => "optional",
            Lookup::Missing => "missing",
            Lookup::Unknown => "unknown",
        }
    }

    #[test]
    fn the_fields_of_a_flattened_option_are_optional() {
        let inner = structure("Inner", vec![field("port", i32::SHAPE, vec![])]);
        let option = link(Shape::Option(inner));
        assert_eq!(lookup(vec![flattened(inner)], "port"), "required");
        assert_eq!(lookup(vec![flattened(option)], "port"), "optional");
        assert_eq!(lookup(vec![flattened(option)], "host"), "missing");
    }

    #[test]
    fn a_flattened_map_may_have_any_name_that_no_field_has() {
        let map = link(Shape::map(String::SHAPE));
        let fields = || vec![flattened(map), field("port", i32::SHAPE, vec![])];
        assert_eq!(lookup(fields(), "port"), "required");
        assert_eq!(lookup(fields(), "host"), "unknown");
    }
}
