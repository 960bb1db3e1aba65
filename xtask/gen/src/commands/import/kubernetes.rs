//! Recognises copies of Kubernetes' own types, which CRDs that were generated from Go are full of.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use crdsmith_schema::shape::HasShape;
use serde_json::Value;

use crate::io::view::{INT_OR_STRING, MAP_TYPE, PRESERVE, View};

/// One of k8s-openapi's types.
pub struct Known {
    pub path: &'static str,
    pub name: &'static str,
    pub schema: Value,
}

macro_rules! known {
    ($($path:literal => $module:ident { $($name:ident)* })*) => {
        vec![$($(Known {
            path: concat!("k8s_openapi::", $path, "::", stringify!($name)),
            name: stringify!($name),
            schema: schema_of::<$module::$name>(),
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
        "apimachinery::pkg::apis::meta::v1" => meta { Condition LabelSelector LabelSelectorRequirement OwnerReference }
        "api::core::v1" => core {
            Affinity ConfigMapKeySelector Container ContainerPort EnvFromSource EnvVar EphemeralContainer HTTPGetAction
            HostAlias KeyToPath Lifecycle LocalObjectReference NodeAffinity NodeSelector NodeSelectorRequirement
            NodeSelectorTerm ObjectReference PersistentVolumeClaimSpec PodAffinity PodAffinityTerm PodAntiAffinity
            PodDNSConfig PodSecurityContext PodSpec PodTemplateSpec PreferredSchedulingTerm Probe ResourceRequirements
            SecretKeySelector SecretReference SecurityContext ServicePort ServiceSpec Toleration
            TopologySpreadConstraint TypedLocalObjectReference TypedObjectReference Volume VolumeMount
            WeightedPodAffinityTerm
        }
        "api::apps::v1" => apps { DeploymentSpec DeploymentStrategy StatefulSetSpec }
        "api::batch::v1" => batch { JobSpec JobTemplateSpec }
        "api::rbac::v1" => rbac { PolicyRule RoleRef Subject }
    }
});

pub fn schema_of<T: HasShape>() -> Value {
    serde_json::to_value(crdsmith_schema::build::of(T::SHAPE)).expect("a schema has only text keys")
}

/// The type that `node` is a copy of, maybe from an older release with fewer fields.
pub fn recognise(node: &Value) -> Option<&'static Known> {
    let count = |schema: &Value| schema.entries("properties").count();
    let own = count(node);
    let is_copy = |known: &&Known| {
        let all = count(&known.schema);
        // A few common names prove little, so a small type must match in full, and one field must be atomic too.
        let is_enough = if all <= 4 {
            own == all
        } else {
            own * 3 >= all * 2
        };
        is_enough && (own > 1 || node[MAP_TYPE] == "atomic") && fits(node, &known.schema)
    };
    // Some differ only in their prose, as the selectors of a Secret's and a ConfigMap's key do.
    let copies = KNOWN
        .iter()
        .rev()
        .filter(is_copy)
        .map(|known| (known, likeness(node, &known.schema)));
    let (known, likeness) =
        copies.max_by_key(|(known, likeness)| (*likeness, Reverse(count(&known.schema))))?;
    // A few strings such as `kind` and `name` could be anything, unless they are described as Kubernetes does.
    let is_generic = own <= 4
        && node
            .entries("properties")
            .all(|(_, field)| field["type"] == "string");
    (!is_generic || likeness >= 60).then_some(known)
}

/// The percentage of the words that describe `node`'s fields which describe `known`'s too.
fn likeness(node: &Value, known: &Value) -> usize {
    fn words(schema: &Value) -> HashSet<&str> {
        schema
            .entries("properties")
            .flat_map(|(_, field)| field.text("description").split_whitespace())
            .collect()
    }
    let own = words(node);
    (100 * own.intersection(&words(known)).count())
        .checked_div(own.len())
        .unwrap_or(100)
}

/// Whether the type with the schema `known` can hold every value that `node` describes.
fn fits(node: &Value, known: &Value) -> bool {
    let part_fits = |key| match (node.object(key), known.object(key)) {
        (Some(part), Some(known)) => fits(part, known),
        (part, known) => part.is_none() && known.is_none(),
    };
    let field_fits = |(name, field)| {
        known["properties"]
            .get(name)
            .is_some_and(|known| fits(field, known))
    };
    // controller-gen leaves an embedded `metadata` bare. Any other bare object is no sign of a copy.
    let is_bare = |schema: &Value| schema.get("properties").is_none();
    node["type"] == known["type"]
        && (!is_bare(node) || is_bare(known) || known["properties"].get("finalizers").is_some())
        && node.flag(INT_OR_STRING) == known.flag(INT_OR_STRING)
        && (!node.flag(PRESERVE) || known.flag(PRESERVE))
        && part_fits("items")
        && part_fits("additionalProperties")
        && node.entries("properties").all(field_fits)
}
