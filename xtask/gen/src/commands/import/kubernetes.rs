//! Recognises copies of Kubernetes' own types, which CRDs that were generated from Go are full of.
//!
//! A node is a copy of a type if it has enough of that type's fields and the type can hold all its
//! values. Where several types would do, the words of the fields' descriptions decide.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::shape::HasShape;

/// A type with no more fields than this is small: a few common names prove little.
const SMALL: usize = 4;

/// The [`likeness`] that a small struct of strings needs.
const LEAST_LIKENESS: usize = 60;

/// One of k8s-openapi's types.
pub struct Known {
    /// Its path.
    pub path: &'static str,
    /// The last part of that.
    pub name: &'static str,
    /// The schema that it gives.
    pub schema: Schema,
}

macro_rules! known {
    ($($path:literal => $module:ident { $($name:ident)* })*) => {
        vec![$($(Known {
            path: concat!("k8s_openapi::", $path, "::", stringify!($name)),
            name: stringify!($name),
            schema: crdsmith_schema::build::of(<$module::$name>::SHAPE),
        },)*)*]
    };
}

/// The types that CRDs embed. Each is in every version of k8s-openapi.
static KNOWN: LazyLock<Vec<Known>> = LazyLock::new(|| {
    use k8s_openapi::api::{
        apps::v1 as apps, batch::v1 as batch, core::v1 as core, rbac::v1 as rbac,
    };
    use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
    known! {
        "apimachinery::pkg::apis::meta::v1" => meta {
            Condition LabelSelector LabelSelectorRequirement OwnerReference
        }
        "api::core::v1" => core {
            Affinity ConfigMapKeySelector Container ContainerPort EnvFromSource EnvVar
            EphemeralContainer HTTPGetAction HostAlias KeyToPath Lifecycle LocalObjectReference
            NodeAffinity NodeSelector NodeSelectorRequirement NodeSelectorTerm ObjectReference
            PersistentVolumeClaimSpec PodAffinity PodAffinityTerm PodAntiAffinity PodDNSConfig
            PodSecurityContext PodSpec PodTemplateSpec PreferredSchedulingTerm Probe
            ResourceRequirements SecretKeySelector SecretReference SecurityContext ServicePort
            ServiceSpec Toleration TopologySpreadConstraint TypedLocalObjectReference
            TypedObjectReference Volume VolumeMount WeightedPodAffinityTerm
        }
        "api::apps::v1" => apps { DeploymentSpec DeploymentStrategy StatefulSetSpec }
        "api::batch::v1" => batch { JobSpec JobTemplateSpec }
        "api::rbac::v1" => rbac { PolicyRule RoleRef Subject }
    }
});

impl Known {
    /// Whether each stored value of the type has this field, as the key of a list must.
    pub fn always_has(&self, name: &String) -> bool {
        let field = self.schema.field(name);
        self.schema.required().contains(name) || field.is_some_and(|field| field.default.is_some())
    }
}

/// The type that `schema` is a copy of, maybe from an older release with fewer fields.
pub fn recognise(schema: &Schema) -> Option<&'static Known> {
    let originals = KNOWN
        .iter()
        .filter(|known| has_enough_fields(schema, &known.schema) && fits(schema, &known.schema));
    // Some differ only in their prose, as the selectors of a Secret's and a ConfigMap's key do.
    let known = originals.min_by_key(|known| {
        let likeness = likeness(schema, &known.schema);
        (Reverse(likeness), field_count(&known.schema))
    })?;
    // A few strings such as `kind` and `name` could be anything, unless Kubernetes' words describe
    // them.
    let has_only_strings = schema
        .fields()
        .all(|(_, field)| field.type_name() == "string");
    let is_generic = field_count(schema) <= SMALL && has_only_strings;
    (!is_generic || likeness(schema, &known.schema) >= LEAST_LIKENESS).then_some(known)
}

fn field_count(schema: &Schema) -> usize {
    schema.properties.as_ref().map_or(0, |fields| fields.len())
}

/// A small type must match in full, and a copy with one field must be atomic too.
fn has_enough_fields(copy: &Schema, original: &Schema) -> bool {
    let copied = field_count(copy);
    let total = field_count(original);
    if copied <= 1 && !copy.is_atomic_map() {
        return false;
    }
    if total <= SMALL {
        copied == total
    } else {
        copied * 3 >= total * 2
    }
}

/// The percentage of the words that describe the fields of `copy` which describe the original's
/// too.
fn likeness(copy: &Schema, original: &Schema) -> usize {
    let words = field_words(copy);
    let shared = words.intersection(&field_words(original)).count();
    (100 * shared).checked_div(words.len()).unwrap_or(100)
}

fn field_words(schema: &Schema) -> HashSet<&str> {
    let descriptions = schema.fields().map(|(_, field)| field.description_text());
    descriptions.flat_map(str::split_whitespace).collect()
}

/// Whether the type with the schema `original` can hold every value that `copy` describes.
fn fits(copy: &Schema, original: &Schema) -> bool {
    // controller-gen leaves an embedded `metadata` bare. Any other bare object is no sign of a
    // copy.
    let is_metadata = original.field("finalizers").is_some();
    if copy.properties.is_none() && original.properties.is_some() && !is_metadata {
        return false;
    }
    let field_fits = |(name, field)| part_fits(Some(field), original.field(name));
    copy.type_ == original.type_
        && copy.is_int_or_string() == original.is_int_or_string()
        && (!copy.preserves_unknown() || original.preserves_unknown())
        && part_fits(copy.items(), original.items())
        && part_fits(copy.values(), original.values())
        && copy.fields().all(field_fits)
}

fn part_fits(copy: Option<&Schema>, original: Option<&Schema>) -> bool {
    match (copy, original) {
        (Some(copy), Some(original)) => fits(copy, original),
        (None, None) => true,
        _ => false,
    }
}
