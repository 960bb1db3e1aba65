//! One value of a schema, as `const` code sees it: a shape, with every marker that applies to it.
//!
//! Markers for one value may stand on a field, on the newtypes around its type, and on the type
//! itself. A view takes the wrappers off and keeps each list of markers as a *layer*. `const` code
//! has no heap, so there is room for a fixed number of them, and a value with more is unknown.

use crdsmith_rules::markers::{Key, TABLE};

use super::{Body, Field, HasShape, Item, Marker, Ref, Shape, find};

/// How many lists of markers a view holds.
const MAX_LAYERS: usize = 8;
/// How many `Option`s and newtypes it takes off. Newtypes may form a cycle.
const MAX_WRAPPERS: usize = 4 * MAX_LAYERS;

const _: () = assert!(TABLE.len() <= u128::BITS as usize);

/// A shape, with every marker that applies to it.
#[derive(Clone, Copy)]
pub struct View {
    /// With `Option`s and newtypes taken off.
    pub shape: &'static Shape,
    /// An `Option` was among them.
    pub option: bool,
    /// The outermost first: the field's, then each newtype's, then the type's.
    pub(super) layers: [&'static [Marker]; MAX_LAYERS],
    /// How many of them are in use.
    pub(super) layer_count: usize,
    /// A bit for each key that they have. Most searches are for a marker that isn't there.
    keys: u128,
}

impl View {
    const UNKNOWN: Self = Self {
        shape: &Shape::Unknown,
        option: false,
        layers: [&[]; MAX_LAYERS],
        layer_count: 0,
        keys: 0,
    };

    /// A type by itself.
    pub const fn of(shape: Ref) -> Self {
        Self::UNKNOWN.enter(shape)
    }

    /// A field's type, under the field's markers.
    pub const fn of_field(field: &'static Field) -> Self {
        let mut view = Self::UNKNOWN;
        view.option = field.is_option();
        view.push(field.markers);
        view.enter(field.shape)
    }

    /// Counts on past the last layer, so that `enter` can tell that some were lost.
    const fn push(&mut self, markers: &'static [Marker]) {
        let [_, ..] = markers else {
            return;
        };
        if self.layer_count < MAX_LAYERS {
            self.layers[self.layer_count] = markers;
        }
        self.layer_count += 1;
        let mut unseen = markers;
        while let [marker, later @ ..] = unseen {
            self.keys |= 1 << marker.key as u8;
            unseen = later;
        }
    }

    /// Goes through the wrappers of `shape`, and gathers the markers on the way.
    const fn enter(mut self, shape: Ref) -> Self {
        self.shape = shape.get();
        let mut budget = MAX_WRAPPERS;
        while budget > 0 {
            budget -= 1;
            match self.shape {
                Shape::Option(inner) => {
                    self.option = true;
                    self.shape = inner.get();
                    continue;
                }
                Shape::Item(Item { markers, body, .. }) => match body {
                    Body::Broken => break,
                    Body::Newtype(content) => {
                        self.push(markers);
                        self.push(content.markers);
                        self.option |= content.is_option();
                        self.shape = content.shape.get();
                        continue;
                    }
                    Body::Struct(_) | Body::Enum(..) => self.push(markers),
                },
                _ => {}
            }
            if self.layer_count > MAX_LAYERS {
                break;
            }
            return self;
        }
        Self::UNKNOWN
    }

    /// The value inside this one that `items(..)`, `values(..)`, `name(..)` or `generate_name(..)`
    /// is about.
    pub(crate) const fn inside(&self, key: Key) -> Self {
        let mut view = Self::UNKNOWN;
        let mut layer = 0;
        while layer < self.layer_count {
            if let Some(marker) = find(self.layers[layer], key) {
                view.push(marker.parts());
            }
            layer += 1;
        }
        let inner = match (key, self.shape) {
            (Key::Items, Shape::List { item, .. }) => *item,
            (Key::Values, Shape::Map { value, .. }) => *value,
            (Key::Name | Key::GenerateName, _) => String::SHAPE,
            _ => Ref::UNKNOWN,
        };
        view.enter(inner)
    }

    /// The first marker with this key in `layer` or a later one, and the layer to go on from.
    pub(crate) const fn find_from(
        &self,
        key: Key,
        mut layer: usize,
    ) -> Option<(&'static Marker, usize)> {
        while layer < self.layer_count {
            if let Some(marker) = find(self.layers[layer], key) {
                return Some((marker, layer + 1));
            }
            layer += 1;
        }
        None
    }

    /// The outermost marker with this key.
    pub const fn find(&self, key: Key) -> Option<&'static Marker> {
        if !self.has(key) {
            return None;
        }
        match self.find_from(key, 0) {
            Some((marker, _)) => Some(marker),
            None => None,
        }
    }

    /// Whether any layer has a marker with this key.
    pub const fn has(&self, key: Key) -> bool {
        self.keys & 1 << key as u8 != 0
    }

    /// The text of the outermost marker with this key.
    pub(crate) const fn text(&self, key: Key) -> Option<&'static str> {
        match self.find(key) {
            Some(marker) => Some(marker.value.text()),
            None => None,
        }
    }

    /// Every list of markers, the outermost first.
    pub(crate) const fn layers(&self) -> &[&'static [Marker]] {
        self.layers.split_at(self.layer_count).0
    }

    /// Whether there may be more to the schema than the shape and the named markers say.
    pub(crate) const fn is_opaque(&self) -> bool {
        match self.shape {
            Shape::Foreign(..) | Shape::Unknown | Shape::Unsupported(_) => true,
            _ => self.has(Key::Schema) || self.has(Key::SchemaWith),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::Lit;
    use crate::shape::samples::{field, leak, marker, newtype};

    fn titled(title: &'static str) -> Vec<Marker> {
        vec![marker(Key::Title, Lit::Str(title))]
    }

    #[test]
    fn wrappers_come_off_and_the_outermost_marker_is_found_first() {
        let name = newtype(<Option<String>>::SHAPE, titled("type"));
        let view = View::of_field(leak(field("name", name, titled("field"))));
        assert!(matches!(view.shape, Shape::Str));
        assert!(view.option);
        assert_eq!(view.layers().len(), 2);
        assert_eq!(view.text(Key::Title), Some("field"));
    }

    #[test]
    fn a_value_with_too_many_layers_is_unknown() {
        let mut shape = String::SHAPE;
        for _ in 0..MAX_LAYERS {
            shape = newtype(shape, titled("inner"));
        }
        assert!(!View::of(shape).is_opaque());
        assert!(View::of(newtype(shape, titled("outer"))).is_opaque());
    }
}
