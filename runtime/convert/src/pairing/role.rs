//! What one of a spoke's fields is to the hub, by its markers.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Field, Item, Lit, Marker, find};

use super::lookup::{as_struct, within};

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// It converts to the hub's field at this path.
    Paired(&'static str),
    /// Its `with` converts several fields. In the hub they are its `hub_fields`, or else this one.
    Joint(&'static str),
    /// Another field's `with` converts it.
    TakenAlong,
    SpokeOnly,
    /// It is the key of a map in the hub.
    MapKey,
    /// It holds this struct, which the hub lacks, but whose fields it has.
    Holder(&'static Item),
}

impl Role {
    /// This runs in `const` code for each two fields, so it reads the markers once.
    pub(crate) const fn of(field: &'static Field) -> Self {
        let mut path = field.rust;
        let mut may_be_holder = true;
        let mut is_joint = false;
        let mut markers = field.markers;
        while let [marker, later @ ..] = markers {
            match marker.key {
                Key::SpokeOnly => return Self::SpokeOnly,
                Key::MapKey => return Self::MapKey,
                Key::SpokeFields if matches!(marker.value, Lit::Flag) => return Self::TakenAlong,
                Key::SpokeFields | Key::HubFields => is_joint = true,
                Key::Rename | Key::FirstOf => {
                    path = marker.value.text();
                    may_be_holder = false;
                }
                Key::With => may_be_holder = false,
                _ => {}
            }
            markers = later;
        }
        if is_joint {
            return Self::Joint(path);
        }
        if may_be_holder
            && let Some(item) = as_struct(field.content())
            && within(item.markers).is_some()
        {
            return Self::Holder(item);
        }
        Self::Paired(path)
    }
}

/// The paths of the hub's fields that one of the spoke's converts to.
pub(crate) struct HubPaths {
    only: Option<&'static str>,
    /// Those of a joint field, among which its `hub_fields` are.
    markers: &'static [Marker],
}

impl HubPaths {
    pub(crate) const fn of(field: &'static Field, role: Role) -> Self {
        let (only, markers) = match role {
            Role::Joint(_) if find(field.markers, Key::HubFields).is_some() => {
                (None, field.markers)
            }
            Role::Paired(path) | Role::Joint(path) => (Some(path), &[] as &[_]),
            _ => (None, &[] as &[_]),
        };
        Self { only, markers }
    }

    /// `Iterator::next`, for `const` code.
    pub(crate) const fn take_next(&mut self) -> Option<&'static str> {
        while let [marker, later @ ..] = self.markers {
            self.markers = later;
            if matches!(marker.key, Key::HubFields) {
                return Some(marker.value.text());
            }
        }
        self.only.take()
    }
}
