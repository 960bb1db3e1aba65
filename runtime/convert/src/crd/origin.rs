//! Where in the user's source a root says something.

use crdsmith_rules::markers::Key;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::{Marker, find};
use crdsmith_schema::trace::Origin;

/// The root's first marker with this key.
pub(super) fn marker_of(root: &Root, key: Key) -> Option<&'static Marker> {
    find(root.item().markers, key)
}

/// The place of that marker, or of the root's name if it has none.
pub(super) fn origin_of(root: &Root, key: Key) -> Origin {
    let origin = Origin::of(root.item());
    match marker_of(root, key) {
        Some(marker) => origin.at(marker.site),
        None => origin,
    }
}
