//! Follows parts along the route between two versions of one object.

use serde_json::Value;

use super::difference::differences;
use super::part::ObjectPart;
use super::search::search;
use crate::error::ConversionError;
use crate::link::{Hop, route};
use crate::walk::Destination;

/// One object in an old version, in the version that it is wanted in, and at the hub between them.
pub struct Relocation {
    /// From the old version to the new.
    hops: Vec<Hop>,
    /// The object before each hop, and after the last.
    objects: Vec<Value>,
}

impl Relocation {
    /// Prepares to follow parts from the API version `old` to that of `object`.
    ///
    /// # Errors
    ///
    /// When this program has no conversion between the two, or it fails for this object.
    pub fn new(object: &Value, old: &str) -> Result<Self, ConversionError> {
        let mut hops = Vec::new();
        let mut objects = vec![object.clone()];
        for hop_back in route(object, old)? {
            let earlier = hop_back.converted(&objects[0], Destination::Json)?;
            objects.insert(0, earlier);
            hops.insert(0, hop_back.reversed());
        }
        Ok(Self { hops, objects })
    }

    /// The object in the old version.
    #[must_use]
    pub fn old(&self) -> &Value {
        &self.objects[0]
    }

    /// What a part of the old object becomes. Some of what it gives may not be in the new one.
    #[must_use]
    pub fn follow(&self, part: ObjectPart) -> Vec<ObjectPart> {
        let mut parts = vec![part];
        for (&hop, [before, after]) in self.hops.iter().zip(self.objects.array_windows()) {
            let follow = |part: &ObjectPart| match part.kept_annotation() {
                Some(key) => restored_from(key, hop, before, after),
                None => search(part, hop, before, after),
            };
            parts = parts.iter().flat_map(follow).collect();
        }
        parts
    }
}

/// The parts of `after` that would be different if `before` lacked the annotation `key`.
fn restored_from(key: &str, hop: Hop, before: &Value, after: &Value) -> Vec<ObjectPart> {
    let mut without = before.clone();
    if let Some(annotations) = without["metadata"]["annotations"].as_object_mut() {
        annotations.remove(key);
    }
    match hop.converted(&without, Destination::Json) {
        Ok(after_without) => differences(after, &after_without),
        Err(_) => Vec::new(),
    }
}
