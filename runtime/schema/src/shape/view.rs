//! A place in a schema, as `const` code sees it: a shape, with every marker that applies there.

use crdsmith_rules::facts::{Bounds, Facts, Kind, Measure};
use crdsmith_rules::markers::Key;
use crdsmith_rules::text::{Nearest, eq};

use super::presence::Presence;
use super::{Body, Field, HasShape, Item, Marker, Payload, Ref, Shape, Tagging, Variant, find};

/// How many lists of markers a view holds. A place with more is unknown.
const LAYERS: usize = 8;
/// How far look-ups follow `flatten` and variants, which may form a cycle.
const NESTING: usize = 8;

#[derive(Clone, Copy)]
pub struct View {
    /// With `Option`s and newtypes taken off.
    pub shape: &'static Shape,
    /// An `Option` was among them.
    pub option: bool,
    /// The outermost first: the field's, then each newtype's, then the type's. Only the first `count` are in use.
    layers: [&'static [Marker]; LAYERS],
    count: usize,
}

/// What an object has under a wire name.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "const code has no heap")]
pub enum Lookup {
    Found(View, Presence),
    Missing,
    Unknown,
}

impl View {
    pub const UNKNOWN: Self = Self {
        shape: &Shape::Unknown,
        option: false,
        layers: [&[]; LAYERS],
        count: 0,
    };

    pub const fn of(shape: Ref) -> Self {
        Self::UNKNOWN.enter(shape)
    }

    pub const fn of_field(field: &'static Field) -> Self {
        let mut view = Self::UNKNOWN;
        view.option = field.is_option();
        view.push(field.markers);
        view.enter(field.shape)
    }

    const fn push(&mut self, markers: &'static [Marker]) {
        if !markers.is_empty() {
            if self.count < LAYERS {
                self.layers[self.count] = markers;
            }
            self.count += 1;
        }
    }

    const fn enter(mut self, shape: Ref) -> Self {
        self.shape = shape.get();
        let mut budget = 4 * LAYERS;
        while budget > 0 {
            match self.shape {
                Shape::Option(inner) => (self.option, self.shape) = (true, inner.get()),
                Shape::Item(Item {
                    body: Body::Broken, ..
                }) => break,
                Shape::Item(Item {
                    markers,
                    body: Body::Newtype(field),
                    ..
                }) => {
                    self.push(markers);
                    self.push(field.markers);
                    self.option |= field.is_option();
                    self.shape = field.shape.get();
                }
                shape => {
                    if let Shape::Item(item) = shape {
                        self.push(item.markers);
                    }
                    return if self.count <= LAYERS {
                        self
                    } else {
                        Self::UNKNOWN
                    };
                }
            }
            budget -= 1;
        }
        Self::UNKNOWN
    }

    /// The place inside this one that `items(..)`, `values(..)`, `name(..)` or `generate_name(..)` is about.
    pub const fn inside(&self, key: Key) -> Self {
        let mut view = Self::UNKNOWN;
        let mut layer = 0;
        while layer < self.count {
            if let Some(marker) = find(self.layers[layer], key) {
                view.push(marker.parts());
            }
            layer += 1;
        }
        view.enter(match (key, self.shape) {
            (Key::Items, Shape::List { item, .. }) => *item,
            (Key::Values, Shape::Map { value, .. }) => *value,
            (Key::Name | Key::GenerateName, _) => String::SHAPE,
            _ => Ref::UNKNOWN,
        })
    }

    /// The markers with this key, from the outermost: the first at `layer` or after, and the layer to go on from.
    pub const fn next(&self, key: Key, mut layer: usize) -> Option<(&'static Marker, usize)> {
        while layer < self.count {
            layer += 1;
            if let Some(marker) = find(self.layers[layer - 1], key) {
                return Some((marker, layer));
            }
        }
        None
    }

    pub const fn find(&self, key: Key) -> Option<&'static Marker> {
        match self.next(key, 0) {
            Some((marker, _)) => Some(marker),
            None => None,
        }
    }

    pub const fn has(&self, key: Key) -> bool {
        self.next(key, 0).is_some()
    }

    pub const fn layers(&self) -> &[&'static [Marker]] {
        self.layers.split_at(self.count).0
    }

    pub const fn text(&self, key: Key) -> Option<&'static str> {
        match self.find(key) {
            Some(marker) => Some(marker.value.text()),
            None => None,
        }
    }

    /// Whether there may be more to the schema here than the shape and the named markers say.
    pub const fn is_opaque(&self) -> bool {
        matches!(
            self.shape,
            Shape::Foreign(..) | Shape::Unknown | Shape::Unsupported(_)
        ) || self.has(Key::Schema)
    }

    pub const fn kind(&self) -> Kind {
        let own = self.rust_kind();
        if self.count == 0 {
            return own;
        }
        match self.text(Key::Type) {
            _ if self.has(Key::Schema) => Kind::Unknown,
            _ if self.has(Key::IntOrString) => Kind::IntOrString,
            None => own,
            Some(name) => match Kind::from_type(name) {
                Some(Kind::Object) if !matches!(own, Kind::Any) => own,
                Some(Kind::Object) if self.has(Key::Values) => Kind::Map,
                Some(kind) => kind,
                None => Kind::Unknown,
            },
        }
    }

    /// What the Rust type writes, whatever the markers claim.
    pub const fn rust_kind(&self) -> Kind {
        match self.shape {
            Shape::Bool => Kind::Boolean,
            Shape::Int { .. } => Kind::Integer,
            Shape::Float { .. } => Kind::Number,
            Shape::Str | Shape::Char => Kind::String,
            Shape::Any | Shape::Schemaless => Kind::Any,
            Shape::List { .. } => Kind::Array,
            Shape::Map { .. } => Kind::Map,
            Shape::Item(item) => match item.body {
                Body::Enum(Tagging::External, _) if item.is_string_enum() => Kind::String,
                Body::Enum(Tagging::Untagged, _) => Kind::Unknown,
                // Its only field is flattened, and may be a map.
                Body::Struct([field]) if field.is_flattened() => Kind::Unknown,
                _ => Kind::Object,
            },
            Shape::Option(_) | Shape::Foreign(..) | Shape::Unknown | Shape::Unsupported(_) => {
                Kind::Unknown
            }
        }
    }

    pub const fn facts(&self, presence: Presence) -> Facts {
        let kind = self.kind();
        let atomic = match (kind, self.text(Key::ListType), self.text(Key::MapType)) {
            (Kind::Array, None, _) => !matches!(self.shape, Shape::List { unique: true, .. }),
            (Kind::Array, Some(name), _) | (_, _, Some(name)) => eq(name, "atomic"),
            _ => false,
        };
        Facts {
            required: !presence.is_optional(),
            defaulted: self.has(Key::Default),
            nullable: self.has(Key::Nullable),
            atomic,
            preserves_unknown: self.has(Key::PreserveUnknownFields)
                || matches!(self.shape, Shape::Any),
            has_fields: matches!(self.shape, Shape::Item(item) if !matches!(item.body, Body::Struct([]))),
            date_time: matches!(self.text(Key::Format), Some(format) if eq(format, "date-time")),
            ..Facts::of(kind)
        }
    }

    /// The greatest of the markers with this key, or the least.
    const fn tightest(&self, key: Key, greatest: bool) -> Option<(f64, usize)> {
        let (mut best, mut layer): (Option<(f64, usize)>, usize) = (None, 0);
        while let Some((marker, next)) = self.next(key, layer) {
            match (marker.value.number(), best) {
                (Some(value), Some((bound, _)))
                    if value == bound || (value > bound) != greatest => {}
                (Some(value), _) => best = Some((value, next - 1)),
                (None, _) => {}
            }
            layer = next;
        }
        best
    }

    /// The markers' bounds. An exclusive flag counts only beside the bound that holds.
    pub const fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::NONE;
        if let Some((minimum, layer)) = self.tightest(Key::Minimum, true) {
            bounds.minimum = Some(minimum);
            bounds.exclusive_minimum = find(self.layers[layer], Key::ExclusiveMinimum).is_some();
        }
        if let Some((maximum, layer)) = self.tightest(Key::Maximum, false) {
            bounds.maximum = Some(maximum);
            bounds.exclusive_maximum = find(self.layers[layer], Key::ExclusiveMaximum).is_some();
        }
        if let Some((factor, _)) = self.tightest(Key::MultipleOf, true) {
            bounds.multiple_of = Some(factor);
        }
        bounds
    }

    /// The least and the greatest size, from the markers and from an array's own length.
    pub const fn sizes(&self, measure: Measure) -> (Option<i64>, Option<i64>) {
        let [low, high] = measure.markers();
        let own = match (measure, self.shape) {
            (Measure::Items, Shape::List { len: Some(len), .. }) => Some(*len as i64),
            (Measure::Length, Shape::Char) => Some(1),
            _ => None,
        };
        let min = match (self.tightest(low, true), own) {
            (Some((min, _)), None) => Some(min as i64),
            (Some((min, _)), Some(own)) if min as i64 > own => Some(min as i64),
            _ => own,
        };
        let max = match (self.tightest(high, false), own) {
            (Some((max, _)), None) => Some(max as i64),
            (Some((max, _)), Some(own)) if (max as i64) < own => Some(max as i64),
            _ => own,
        };
        (min, max)
    }

    /// What an object here has under a wire name. Each name that it has is offered to `nearest`, if that is given.
    pub const fn lookup(&self, name: &str, nearest: &mut Option<Nearest<'static>>) -> Lookup {
        self.lookup_within(name, nearest, NESTING)
    }

    const fn lookup_within(
        &self,
        name: &str,
        nearest: &mut Option<Nearest<'static>>,
        budget: usize,
    ) -> Lookup {
        let item = match self.shape {
            _ if budget == 0 || self.is_opaque() => return Lookup::Unknown,
            Shape::Item(item) => item,
            Shape::Map { .. } => return Lookup::Found(self.inside(Key::Values), Presence::UNKNOWN),
            Shape::Any | Shape::Schemaless => return Lookup::Unknown,
            _ => return Lookup::Missing,
        };
        if (self.has(Key::Root) || self.has(Key::EmbeddedResource))
            && (eq(name, "apiVersion") || eq(name, "kind"))
        {
            return Lookup::Found(Self::of(String::SHAPE), Presence::UNKNOWN);
        }
        let found = match item.body {
            Body::Enum(tagging, variants) => in_enum(tagging, variants, name, nearest, budget),
            _ => in_fields(item.fields(0), name, nearest, budget),
        };
        match found {
            Lookup::Missing if self.has(Key::PreserveUnknownFields) => Lookup::Unknown,
            Lookup::Missing if self.has(Key::EmbeddedResource) && eq(name, "metadata") => {
                Lookup::Unknown
            }
            found => found,
        }
    }
}

impl Item {
    /// Whether it is an enum that is a plain string on the wire.
    pub const fn is_string_enum(&self) -> bool {
        matches!(
            self.body,
            Body::Enum(
                Tagging::External,
                [] | [
                    Variant {
                        payload: Payload::Unit,
                        ..
                    },
                    ..
                ]
            )
        )
    }
}

/// What the fields of a struct or a variant have under a wire name.
pub const fn lookup_in(fields: &'static [Field], name: &str) -> Lookup {
    in_fields(fields, name, &mut None, NESTING)
}

const fn in_fields(
    fields: &'static [Field],
    name: &str,
    nearest: &mut Option<Nearest<'static>>,
    budget: usize,
) -> Lookup {
    let (mut rest, mut otherwise) = (fields, Lookup::Missing);
    while let [field, tail @ ..] = rest {
        rest = tail;
        if !field.is_flattened() {
            if is(field.wire, name, nearest) {
                return Lookup::Found(View::of_field(field), field.presence());
            }
            continue;
        }
        let view = View::of_field(field);
        match view.lookup_within(name, nearest, budget - 1) {
            Lookup::Missing => {}
            Lookup::Found(found, presence) if !matches!(view.shape, Shape::Map { .. }) => {
                return Lookup::Found(
                    found,
                    if view.option {
                        Presence::OPTIONAL
                    } else {
                        presence
                    },
                );
            }
            _ => otherwise = Lookup::Unknown,
        }
    }
    otherwise
}

const fn in_enum(
    tagging: Tagging,
    variants: &'static [Variant],
    name: &str,
    nearest: &mut Option<Nearest<'static>>,
    budget: usize,
) -> Lookup {
    match tagging {
        Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } if is(tag, name, nearest) => {
            return Lookup::Found(View::of(String::SHAPE), Presence::REQUIRED);
        }
        Tagging::Adjacent { content, .. } if is(content, name, nearest) => return Lookup::Unknown,
        Tagging::Adjacent { .. } => return Lookup::Missing,
        _ => {}
    }
    let (mut rest, mut result) = (variants, Lookup::Missing);
    while let [variant, tail @ ..] = rest {
        rest = tail;
        let found = match (tagging, &variant.payload) {
            (_, Payload::Unit) => Lookup::Missing,
            (Tagging::External, _) if !is(variant.wire, name, nearest) => Lookup::Missing,
            (Tagging::External, Payload::Newtype(field)) => {
                Lookup::Found(View::of_field(field), Presence::UNKNOWN)
            }
            (Tagging::External, Payload::Struct(_)) => Lookup::Unknown,
            (_, Payload::Newtype(field)) => {
                View::of_field(field).lookup_within(name, nearest, budget - 1)
            }
            (_, Payload::Struct(fields)) => in_fields(fields, name, nearest, budget),
        };
        result = match (result, found) {
            (result, Lookup::Missing) => result,
            (Lookup::Missing, Lookup::Found(view, _)) => Lookup::Found(view, Presence::UNKNOWN),
            // Variants that share a field may each constrain it differently.
            _ => Lookup::Unknown,
        };
    }
    result
}

const fn is(wire: &'static str, name: &str, nearest: &mut Option<Nearest<'static>>) -> bool {
    if let Some(nearest) = nearest {
        nearest.offer(wire);
    }
    eq(wire, name)
}
