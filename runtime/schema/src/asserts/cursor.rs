//! What a check is about, found from the address that an expansion gives.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_rules::text::eq;

use crate::shape::view::View;
use crate::shape::{Body, Field, Item, Marker, Ref, Shape, allows};

/// Points at a type, at one of its variants or fields, or at a marker on a type or a field.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub item: &'static Item,
    /// It is 0 in a struct.
    pub variant_index: usize,
    /// Among the variant's fields.
    pub field_index: Option<usize>,
    /// The value that `siblings` describe.
    pub view: View,
    /// The list that the marker is in. At a type or a field, its own markers.
    pub siblings: &'static [Marker],
    /// Among `siblings`. At a type or a field it is 0.
    pub marker_index: usize,
    /// It is in the `items(..)` of a list whose items have no keys.
    pub is_in_unkeyed_list: bool,
}

impl Cursor {
    /// Follows an address, whose form the [folder's docs](super) give.
    pub const fn locate(shape: &'static Shape, address: &[u16]) -> Self {
        let Shape::Item(item) = shape else {
            panic!("an address names a part of an item");
        };
        let [variant, field_number, marker_indexes @ ..] = address else {
            panic!("an address names a part of an item");
        };
        let variant_index = *variant as usize;
        let field_index;
        let view;
        let siblings;
        if *field_number == 0 {
            field_index = None;
            view = View::of(Ref::new(shape));
            siblings = item.markers;
        } else {
            let index = *field_number as usize - 1;
            let field = &item.fields(variant_index)[index];
            field_index = Some(index);
            view = View::of_field(field);
            siblings = field.markers;
        }
        let mut cursor = Self {
            item,
            variant_index,
            field_index,
            view,
            siblings,
            marker_index: 0,
            is_in_unkeyed_list: false,
        };

        let mut marker_indexes = marker_indexes;
        while let [index, deeper @ ..] = marker_indexes {
            cursor.marker_index = *index as usize;
            if !deeper.is_empty() {
                cursor = cursor.enter();
            }
            marker_indexes = deeper;
        }
        cursor
    }

    /// Goes into this marker's parentheses.
    pub const fn enter(mut self) -> Self {
        let marker = self.marker();
        if let Key::Items | Key::Values | Key::Name | Key::GenerateName = marker.key {
            let is_keyed = matches!(self.view.text(Key::ListType), Some(name) if eq(name, "map"));
            self.view = self.view.inside(marker.key);
            // A field may yet give keys to a list type, and a foreign type may bring its own.
            let is_last_word = self.field_index.is_some()
                && !matches!(self.item.body, Body::Newtype(_))
                && !self.view.is_opaque();
            self.is_in_unkeyed_list |=
                matches!(marker.key, Key::Items) && is_last_word && !is_keyed;
        }
        self.siblings = marker.parts();
        self.marker_index = 0;
        self
    }

    pub const fn marker(&self) -> &'static Marker {
        &self.siblings[self.marker_index]
    }

    pub const fn field(&self) -> Option<&'static Field> {
        match self.field_index {
            Some(index) => Some(&self.item.fields(self.variant_index)[index]),
            None => None,
        }
    }

    /// Whether a lint is lifted here: on the item, on the variant, on the field, on the field's
    /// type, or beside the marker.
    pub const fn allows(&self, problem: Problem) -> bool {
        if allows(self.item.markers, problem) || allows(self.siblings, problem) {
            return true;
        }
        if let Some(field) = self.field()
            && allows(field.markers, problem)
        {
            return true;
        }
        if let Body::Enum(_, variants) = self.item.body
            && self.variant_index < variants.len()
            && allows(variants[self.variant_index].markers, problem)
        {
            return true;
        }
        let mut layers = self.view.layers();
        while let [layer, later @ ..] = layers {
            if allows(layer, problem) {
                return true;
            }
            layers = later;
        }
        false
    }
}
