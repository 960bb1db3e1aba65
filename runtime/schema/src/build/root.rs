//! The fields that a root has as a Kubernetes object: `apiVersion`, `kind` and `metadata`.
//!
//! At the top of a CRD the server knows them. Inside another type they are fields like any other,
//! which are pruned unless the schema has them, and must be the root's own for Rust to decode it.

use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::draft::Draft;
use super::markers;
use crate::openapi::implicit::{RESOURCE, is_implicit};
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::{property_pointer, rule_pointer};
use crate::reading::{Frozen, Reading};
use crate::shape::{Field, Item, find};
use crate::trace::Origin;

/// Where a root stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Top,
    Embedded,
}

/// The schema of `metadata`. The server lets a root's constrain only two of its fields.
pub fn metadata(item: &'static Item, field: &'static Field, standing: Standing) -> Draft {
    let origin = Origin::of_field(item, field);
    let mut metadata = match standing {
        Standing::Top => Draft::of_type("object"),
        Standing::Embedded => embedded_metadata().into(),
    };
    for (key, name) in [(Key::Name, "name"), (Key::GenerateName, "generateName")] {
        if let Some(marker) = find(field.markers, key) {
            let mut draft = Draft::of_type("string");
            markers::apply(&mut draft.schema, &mut draft.trace, marker.parts(), origin);
            metadata.set_field(name, draft);
        }
    }
    metadata.trace.field(origin);
    metadata.trace.allow(field.markers);
    metadata.trace.allow(item.markers);
    metadata
}

/// All that an `ObjectMeta` holds.
fn embedded_metadata() -> Schema {
    let mut metadata = RESOURCE.field("metadata").cloned().unwrap_or_default();
    // The server allows no default there.
    for (_, field) in metadata.fields_mut() {
        if let Some(values) = field.values_mut() {
            values.default = None;
        }
    }
    metadata
}

/// Adds the two fields that every root has on the wire and not in Rust.
pub fn add_type_meta(root: &mut Draft, item: &Item, standing: Standing) {
    let text = |key| find(item.markers, key).map(|marker| marker.value.text());
    let group = text(Key::Group).unwrap_or_default();
    let version = text(Key::Version).unwrap_or_default();
    let mut add = |name, description: &str, value: &str| {
        let mut draft = Draft::of_type("string");
        draft.schema.description = Some(description.to_owned());
        if standing == Standing::Embedded {
            draft.schema.enum_ = Some(vec![JSON(value.into())]);
        }
        root.set_field(name, draft);
        root.trace
            .read_as(property_pointer(name), Reading::Constant);
    };
    add(
        "apiVersion",
        "The group and version of this object's schema.",
        &format!("{group}/{version}"),
    );
    add(
        "kind",
        "The kind of this object, in CamelCase. It can't be changed.",
        text(Key::Kind).unwrap_or(item.name),
    );
}

/// An `immutable` root still has its finalizers, labels and status written, or it could never go.
pub fn spare_what_the_server_writes(root: &mut Draft) {
    let is_the_users = |wire: &&str| !is_implicit(wire) && *wire != "status";
    let wires = root
        .schema
        .fields()
        .map(|(wire, _)| wire)
        .filter(is_the_users);
    let fields: Vec<String> = wires.map(str::to_owned).collect();
    for index in 0..root.schema.rules().len() {
        let pointer = rule_pointer(index);
        // No rule can name the keys of a flattened map, so that rule stays, and draws a warning.
        if matches!(root.trace.frozen(&pointer), Some(Frozen::Value))
            && !root.schema.preserves_unknown()
        {
            root.trace.freeze(pointer, Frozen::Fields(fields.clone()));
        }
    }
}
