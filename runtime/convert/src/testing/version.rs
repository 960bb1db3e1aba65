//! One version of a kind that converts, as the round-trip check needs it.

use crdsmith_schema::openapi::Schema;
use crdsmith_schema::with::Side;
use serde_json::Value;

use crate::error::ConversionError;
use crate::link::{Link, links, route};
use crate::walk::Destination;
use crate::wire::{Omit, omitting};

/// One end of a link.
#[derive(Clone, Copy)]
pub(super) struct Version {
    link: &'static Link,
    side: Side,
}

impl Version {
    /// The hub and its spokes, sorted. There are none if the kind has no spoke.
    pub(super) fn all_of(group: &str, kind: &str) -> Vec<Self> {
        let mut versions = Vec::new();
        for link in links() {
            let names = link.root(Side::Hub).names;
            if names.group == group && names.kind == kind {
                versions.extend([Side::Hub, Side::Spoke].map(|side| Self { link, side }));
            }
        }
        versions.sort_by_key(|version| version.api_version());
        versions.dedup_by_key(|version| version.api_version());
        versions
    }

    pub(super) fn api_version(self) -> &'static str {
        self.link.api_version(self.side)
    }

    pub(super) fn schema(self) -> Schema {
        crdsmith_schema::build::of(self.link.root(self.side).shape)
    }

    /// The object as this version's Rust type writes it.
    pub(super) fn rewrite(self, object: &Value) -> serde_json::Result<Value> {
        self.link.rewrite(self.side, object)
    }

    /// An object that its Rust type has written, with each set in one order.
    pub(super) fn comparable(self, written: &Value) -> Value {
        omitting(
            Omit::Implied,
            self.link.root(self.side).shape.get(),
            written,
        )
    }

    /// Converts an object to this version. If it is bound for a Rust type, it passes through that
    /// of each version on the way.
    pub(super) fn receive(
        self,
        object: &Value,
        destination: Destination,
    ) -> Result<Value, ConversionError> {
        let mut object = object.clone();
        for hop in route(&object, self.api_version())? {
            object = hop.converted(&object, destination)?;
            if destination == Destination::RustType {
                let rewritten = hop.link.rewrite(!hop.from, &object);
                object = rewritten.map_err(ConversionError::new)?;
            }
        }
        Ok(object)
    }
}
