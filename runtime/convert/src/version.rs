//! One version of a kind that converts, as the round-trip check needs it.

use serde_json::Value;

use crate::link::Link;
use crate::{CRDSMITH_LINKS, ConversionError, kinds};
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::with::Side;

pub(crate) struct Version(&'static Link, Side);

impl Version {
    /// The hub and its spokes, sorted. There are none if the kind has no spoke.
    pub(crate) fn all(group: &str, kind: &str) -> Vec<Self> {
        let links = CRDSMITH_LINKS.iter().filter(|link| {
            let names = link.roots[Side::Hub].names;
            names.group == group && names.kind == kind
        });
        let mut all: Vec<_> = links
            .flat_map(|link| [Self(link, Side::Hub), Self(link, Side::Spoke)])
            .collect();
        all.sort_by(|a, b| a.api_version().cmp(b.api_version()));
        all.dedup_by(|a, b| a.api_version() == b.api_version());
        all
    }

    pub(crate) fn api_version(&self) -> &str {
        self.0.api_version(self.1)
    }

    pub(crate) fn schema(&self) -> Schema {
        crdsmith_schema::build::of(self.0.roots[self.1].shape)
    }

    /// The object as this version's Rust type writes it.
    pub(crate) fn rewrite(&self, object: &Value) -> serde_json::Result<Value> {
        (self.0.rewrite[self.1])(object, true)
    }

    /// Converts an object to this version. If `typed`, it passes through the Rust type of each version on the way.
    pub(crate) fn receive(&self, object: &Value, typed: bool) -> Result<Value, ConversionError> {
        kinds::route_of(object, self.api_version())?
            .into_iter()
            .try_fold(object.clone(), |before, (link, from)| {
                let mut after = before.clone();
                link.convert(&mut after, from, typed, &|| Ok(before.clone()))?;
                if typed {
                    Self(link, !from)
                        .rewrite(&after)
                        .map_err(ConversionError::new)
                } else {
                    Ok(after)
                }
            })
    }
}
