//! One marker on its way into a schema.

use crdsmith_rules::markers::Key;

use crate::openapi::Schema;
use crate::shape::{Marker, find};
use crate::trace::{Origin, Trace};

/// A marker, and the node that it is applied to.
pub struct Application<'a> {
    pub schema: &'a mut Schema,
    /// Its pointers start from `schema`.
    pub trace: &'a mut Trace,
    pub marker: &'static Marker,
    /// The list that the marker is in.
    pub siblings: &'static [Marker],
    /// Where the marker is written.
    pub origin: Origin,
}

impl Application<'_> {
    /// The first marker with this key in the marker's own list.
    pub fn sibling(&self, key: Key) -> Option<&'static Marker> {
        find(self.siblings, key)
    }

    /// Notes that the marker gave what is at `pointer`.
    pub fn claim(&mut self, pointer: String) {
        self.trace.source(pointer, self.origin);
    }

    /// Notes that the marker gave its own keyword.
    pub fn claim_keyword(&mut self) {
        self.claim(format!("/{}", self.marker.key.keyword()));
    }
}
