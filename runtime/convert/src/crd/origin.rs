//! Where in the user's source a root says something.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::{Marker, allows, find};
use crdsmith_schema::trace::Origin;

use crate::kept::Keepable;

/// The root's first marker with this key.
pub(super) fn marker_of(root: &Root, key: Key) -> Option<&'static Marker> {
    find(root.item().markers, key)
}

/// The place of that marker, or of the root's name if it has none.
pub(super) fn origin_of(root: &Root, key: Key) -> Origin {
    let origin = Origin::of(root.item());
    match marker_of(root, key) {
        Some(marker) => origin.at(marker.site()),
        None => origin,
    }
}

/// Whether `allow` stands on the kept field, on the spoke's, or on the type that either is in.
pub(super) fn is_allowed(keepable: &Keepable, problem: Problem) -> bool {
    let origin = keepable.origin;
    let lifts = |markers| allows(markers, problem);
    let on_kept_side = keepable
        .path
        .innermost
        .is_some_and(|kept| lifts(kept.item.markers) || lifts(kept.field.markers));
    let on_spoke_field = origin.field.is_some_and(|field| lifts(field.markers));
    on_kept_side || on_spoke_field || lifts(origin.item.markers)
}
