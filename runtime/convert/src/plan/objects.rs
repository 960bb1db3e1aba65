//! The JSON objects that hold the fields of a group, and which keys each has.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::Marker;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::with::Side;

use super::model::Slot;
use super::planner::MarkersInForce;
use crate::grouping::{Group, Place, TOP};
use crate::pair::Pair;
use crate::pairing::is_required;
use crate::wire::{FieldKeys, ObjectKeys};

pub(super) struct Objects<'a> {
    pub(super) group: &'a Group,
    /// Those of each parent.
    keys: Pair<Vec<ObjectKeys>>,
    /// Those on the top.
    markers: MarkersInForce,
}

impl<'a> Objects<'a> {
    pub(super) fn of(group: &'a Group, markers: MarkersInForce) -> Self {
        let keys_on = |side| {
            let parents = group.parents[side].iter();
            let mut keys: Vec<_> = parents
                .map(|parent| ObjectKeys::of_fields(parent.scope.fields))
                .collect();
            if group.lists.items.spoke.is_root() {
                keys[TOP].add("apiVersion");
                keys[TOP].add("kind");
            }
            keys
        };
        Self {
            group,
            keys: Pair::from_fn(keys_on),
            markers,
        }
    }

    pub(super) fn slot(&self, side: Side, place: Place) -> Slot {
        Slot {
            parent: place.parent,
            keys: FieldKeys::of(place.field, &self.keys[side][place.parent]),
            is_required: is_required(place.field),
        }
    }

    /// The flattened field that takes a parent's unknown keys, if one does.
    pub(super) fn catch_all(&self, side: Side, parent: usize) -> Option<Place> {
        let mut places = self.group.places_in(side, parent);
        places.find(|place| matches!(self.slot(side, *place).keys, FieldKeys::AllBut(_)))
    }

    /// The keys of a parent's twin that the parent would hold as unknown ones.
    pub(super) fn clashing_keys(&self, side: Side, parent: usize) -> Vec<String> {
        let own = &self.keys[side][parent];
        let twin = self.group.parents[side][parent].twin;
        let Some(twin) = twin.filter(|_| own.is_open || self.preserves(side, parent)) else {
            return Vec::new();
        };
        let mut keys = self.keys[!side][twin].named.clone();
        keys.retain(|key| !own.names(key));
        keys
    }

    fn preserves(&self, side: Side, parent: usize) -> bool {
        let is_it = |marker: &&Marker| marker.key == Key::PreserveUnknownFields;
        match self.group.parents[side][parent].place {
            Some(place) => View::of_field(place.field).has(Key::PreserveUnknownFields),
            None => self.markers[side].iter().any(is_it),
        }
    }
}
