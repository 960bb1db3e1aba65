//! The served versions, and whether one has the field that a path names in another.

use std::cmp::Reverse;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::path::Step;
use crdsmith_schema::openapi::implicit::RESOURCE;
use crdsmith_schema::openapi::{Schema, SchemaExt, Sight, follow, has_webhook, root_schema};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionSpec, CustomResourceDefinitionVersion,
};
use kube::core::Version;

pub(super) struct Served<'a> {
    pub version: &'a CustomResourceDefinitionVersion,
    pub root: &'a Schema,
    /// That of the version in its CRD.
    pub pointer: String,
    has_webhook: bool,
}

/// Whether a version has one of another's fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counterpart {
    AtTheSamePath,
    /// A webhook converts, and there is a field of that type which the other version lacks.
    PerhapsMoved,
    Missing,
}

/// The preferred version comes first. One with no schema has an error of its own, and is left out.
pub(super) fn by_priority<'a>(
    spec: &'a CustomResourceDefinitionSpec,
    list: &Pointer<'_>,
) -> Vec<Served<'a>> {
    let mut served = Vec::new();
    for (index, version) in spec.versions.iter().enumerate() {
        if version.served && version.schema.is_some() {
            served.push(Served {
                version,
                root: root_schema(version),
                pointer: list.index(index).to_string(),
                has_webhook: has_webhook(spec),
            });
        }
    }
    served.sort_by_key(|served| Reverse(Version::parse(served.name()).priority()));
    served
}

impl Served<'_> {
    pub fn name(&self) -> &str {
        &self.version.name
    }

    /// Where to show what it lacks.
    pub fn name_pointer(&self) -> String {
        format!("{}/name", self.pointer)
    }

    /// Whether this version has the field that `steps` lead to in `other`.
    pub fn counterpart(&self, other: &Self, steps: &[Step]) -> Counterpart {
        let sight = Sight::Stored(&RESOURCE);
        let Ok(target) = follow(other.root, steps, sight) else {
            return Counterpart::Missing;
        };
        let Err(dead_end) = follow(self.root, steps, sight) else {
            return Counterpart::AtTheSamePath;
        };
        let Some(target) = target.filter(|_| self.has_webhook) else {
            return Counterpart::Missing;
        };
        let shared_steps = steps.iter().take_while(|step| *step != dead_end.step);
        let parent_steps = &steps[..shared_steps.count()];
        let Ok(Some(other_parent)) = follow(other.root, parent_steps, sight) else {
            return Counterpart::Missing;
        };
        let mut fields = dead_end.from.fields();
        let is_candidate = |(name, field): (&str, &Schema)| {
            other_parent.field(name).is_none() && holds(field, target.value_kind())
        };
        if fields.any(is_candidate) {
            return Counterpart::PerhapsMoved;
        }
        Counterpart::Missing
    }
}

/// Whether the node, or a field at any depth in it, is of this kind.
fn holds(node: &Schema, kind: Kind) -> bool {
    node.value_kind() == kind || node.fields().any(|(_, field)| holds(field, kind))
}
