//! What the schema of a view will say, in the terms that `crdsmith_rules` judges.
//!
//! Where several layers state a bound, the tightest holds, as it does when the schema is built.

use crdsmith_rules::facts::{Bounds, Facts, Kind, Measure, Sizes};
use crdsmith_rules::markers::Key;
use crdsmith_rules::text::eq;

use super::presence::Presence;
use super::view::View;
use super::{Body, Shape, Tagging, find};

/// Which of several bounds is the tightest.
#[derive(Clone, Copy)]
enum Tightest {
    Greatest,
    Least,
}

/// A marker's number, and the layer that it stands in.
#[derive(Clone, Copy)]
struct Bound {
    value: f64,
    layer: usize,
}

impl View {
    /// The kind that the schema will have: the Rust type's, unless a marker states another.
    pub(crate) const fn kind(&self) -> Kind {
        let rust_kind = self.rust_kind();
        if self.layer_count == 0 {
            return rust_kind;
        }
        if self.has(Key::Schema) {
            return Kind::Unknown;
        }
        if self.has(Key::IntOrString) {
            return Kind::IntOrString;
        }
        let Some(stated) = self.text(Key::Type) else {
            return rust_kind;
        };
        // `type = "object"` doesn't tell a struct from a map.
        match Kind::from_type(stated) {
            Some(Kind::Object) if !matches!(rust_kind, Kind::Any) => rust_kind,
            Some(Kind::Object) if self.has(Key::Values) => Kind::Map,
            Some(kind) => kind,
            None => Kind::Unknown,
        }
    }

    /// What the Rust type writes, whatever the markers claim.
    pub(crate) const fn rust_kind(&self) -> Kind {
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

    /// Its summary. Only the object that holds it knows its `presence`.
    pub(crate) const fn facts(&self, presence: Presence) -> Facts {
        let kind = self.kind();
        let topology = match kind {
            Kind::Array => self.text(Key::ListType),
            _ => self.text(Key::MapType),
        };
        let is_set = matches!(self.shape, Shape::List { unique: true, .. });
        let atomic = match topology {
            Some(name) => eq(name, "atomic"),
            None => matches!(kind, Kind::Array) && !is_set,
        };
        let has_fields = match self.shape {
            Shape::Item(item) => !matches!(item.body, Body::Struct([])),
            _ => false,
        };
        let is_any = matches!(self.shape, Shape::Any);
        Facts {
            required: !presence.is_optional(),
            defaulted: self.has(Key::Default),
            nullable: self.has(Key::Nullable),
            atomic,
            preserves_unknown: is_any || self.has(Key::PreserveUnknownFields),
            has_fields,
            date_time: matches!(self.text(Key::Format), Some(format) if eq(format, "date-time")),
            ..Facts::of(kind)
        }
    }

    /// The markers' bounds. An exclusive flag counts only beside the bound that holds.
    pub(crate) const fn bounds(&self) -> Bounds {
        let mut bounds = Bounds::NONE;
        if let Some(Bound { value, layer }) = self.tightest(Key::Minimum, Tightest::Greatest) {
            bounds.minimum = Some(value);
            bounds.exclusive_minimum = find(self.layers[layer], Key::ExclusiveMinimum).is_some();
        }
        if let Some(Bound { value, layer }) = self.tightest(Key::Maximum, Tightest::Least) {
            bounds.maximum = Some(value);
            bounds.exclusive_maximum = find(self.layers[layer], Key::ExclusiveMaximum).is_some();
        }
        if let Some(factor) = self.tightest(Key::MultipleOf, Tightest::Greatest) {
            bounds.multiple_of = Some(factor.value);
        }
        bounds
    }

    /// The least and the greatest size, from the markers and from a length that the type fixes.
    pub const fn sizes(&self, measure: Measure) -> Sizes {
        let [min_key, max_key] = measure.markers();
        let fixed = match (measure, self.shape) {
            (Measure::Items, Shape::List { len: Some(len), .. }) => Some(*len as i64),
            (Measure::Length, Shape::Char) => Some(1),
            _ => None,
        };
        let mut sizes = Sizes {
            min: fixed,
            max: fixed,
        };
        if let Some(min) = self.tightest(min_key, Tightest::Greatest)
            && !matches!(fixed, Some(fixed) if fixed >= min.value as i64)
        {
            sizes.min = Some(min.value as i64);
        }
        if let Some(max) = self.tightest(max_key, Tightest::Least)
            && !matches!(fixed, Some(fixed) if fixed <= max.value as i64)
        {
            sizes.max = Some(max.value as i64);
        }
        sizes
    }

    /// The tightest of the markers with this key. Of equal ones, the outermost.
    const fn tightest(&self, key: Key, tightest: Tightest) -> Option<Bound> {
        let wants_greatest = matches!(tightest, Tightest::Greatest);
        let mut best: Option<Bound> = None;
        let mut next_layer = 0;
        while let Some((marker, following)) = self.find_from(key, next_layer) {
            next_layer = following;
            let Some(value) = marker.value.number() else {
                continue;
            };
            let is_tighter = match best {
                Some(best) => value != best.value && (value > best.value) == wants_greatest,
                None => true,
            };
            if is_tighter {
                let layer = following - 1;
                best = Some(Bound { value, layer });
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::samples::{marker, newtype};
    use crate::shape::{HasShape, Lit};

    #[test]
    fn an_exclusive_flag_goes_with_the_bound_that_holds() {
        let inner = vec![
            marker(Key::Minimum, Lit::Int(1)),
            marker(Key::ExclusiveMinimum, Lit::Flag),
            marker(Key::Maximum, Lit::Int(8)),
            marker(Key::ExclusiveMaximum, Lit::Flag),
        ];
        let outer = vec![
            marker(Key::Minimum, Lit::Int(2)),
            marker(Key::Maximum, Lit::Int(9)),
        ];
        let expected = Bounds {
            minimum: Some(2.0),
            maximum: Some(8.0),
            exclusive_maximum: true,
            ..Bounds::NONE
        };
        let shape = newtype(newtype(i32::SHAPE, inner), outer);
        assert_eq!(View::of(shape).bounds(), expected);
    }

    #[test]
    fn a_marker_can_only_tighten_the_length_of_an_array() {
        let markers = vec![
            marker(Key::MinItems, Lit::Int(1)),
            marker(Key::MaxItems, Lit::Int(2)),
        ];
        let sizes = View::of(newtype(<[bool; 3]>::SHAPE, markers)).sizes(Measure::Items);
        assert_eq!([sizes.min, sizes.max], [Some(3), Some(2)]);
    }
}
