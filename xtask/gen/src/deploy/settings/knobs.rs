//! The fields of the Deployment and its account that a user may set.
//!
//! A row gives a setting, its check, its place in the model, and a chart's value with its schema and
//! its comment.

use std::collections::BTreeMap;

use crdsmith_schema::build::foreign::describe;
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::shape::{Ref, Shape};
use k8s_openapi::api::core::v1::{
    Affinity, EnvFromSource, EnvVar, LocalObjectReference, ResourceRequirements, Toleration,
    Volume, VolumeMount,
};
use serde_json::Value;

/// What has a knob's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The Deployment's spec.
    Deployment,
    /// The pod's metadata.
    PodMetadata,
    /// The pod's spec.
    Pod,
    /// The operator's container.
    Container,
    /// The account's metadata.
    AccountMetadata,
}

/// One field that a user may set. A list or a map is added to what the model has there.
pub struct Knob {
    /// Its key in `Cargo.toml`.
    pub setting: &'static str,
    /// Its key in a chart's values.
    pub value: &'static str,
    /// What has it.
    pub holder: Holder,
    /// Its name there.
    pub field: &'static str,
    /// A sentence for `values.yaml`.
    pub about: &'static str,
    /// As JSON.
    default: &'static str,
    shape: Ref,
}

impl Knob {
    /// What it is when it isn't set. An empty one adds nothing.
    pub fn default_value(&self) -> Value {
        serde_json::from_str(self.default).expect("the table has JSON")
    }

    /// Kubernetes' schema of its field.
    pub fn schema(&self) -> Schema {
        crdsmith_schema::build::of(self.shape)
    }
}

type Texts = BTreeMap<String, String>;

macro_rules! knobs {
    ($($setting:literal, $value:literal, $holder:ident . $field:ident: $type:ty = $default:literal, $about:literal;)*) => {
        /// In the order of `values.yaml`.
        pub static KNOBS: &[Knob] = &[$(Knob {
            setting: $setting,
            value: $value,
            holder: Holder::$holder,
            field: stringify!($field),
            about: $about,
            default: $default,
            shape: Ref::new(&Shape::Foreign(describe::<$type>, "")),
        }),*];
    };
}

knobs! {
    "replicas", "replicas", Deployment.replicas: u16 = "2",
        "How many pods run. One leads, and all serve the webhook.";
    "resources", "resources", Container.resources: ResourceRequirements =
        r#"{"requests": {"cpu": "10m", "memory": "64Mi"}, "limits": {"memory": "512Mi"}}"#,
        "The container's requests and limits.";
    "args", "args", Container.args: Vec<String> = "[]",
        "More arguments for the operator.";
    "env", "env", Container.env: Vec<EnvVar> = "[]",
        "More environment variables.";
    "env-from", "envFrom", Container.envFrom: Vec<EnvFromSource> = "[]",
        "Secrets and ConfigMaps to take variables from.";
    "volumes", "volumes", Pod.volumes: Vec<Volume> = "[]",
        "More volumes. The root file system is read-only.";
    "volume-mounts", "volumeMounts", Container.volumeMounts: Vec<VolumeMount> = "[]",
        "Where the container has them.";
    "pod-labels", "podLabels", PodMetadata.labels: Texts = "{}",
        "More labels on the pods. They never reach a selector.";
    "pod-annotations", "podAnnotations", PodMetadata.annotations: Texts = "{}",
        "Annotations on the pods.";
    "service-account-annotations", "serviceAccountAnnotations", AccountMetadata.annotations: Texts = "{}",
        "Annotations on the service account, as for a cloud's workload identity.";
    "image-pull-secrets", "imagePullSecrets", Pod.imagePullSecrets: Vec<LocalObjectReference> = "[]",
        "Secrets with the registry's credentials.";
    "node-selector", "nodeSelector", Pod.nodeSelector: Texts = "{}",
        "The labels that a pod's node must have.";
    "tolerations", "tolerations", Pod.tolerations: Vec<Toleration> = "[]",
        "The taints that a pod's node may have.";
    "affinity", "affinity", Pod.affinity: Affinity = "{}",
        "Other rules for placing the pods.";
    "priority-class-name", "priorityClassName", Pod.priorityClassName: String = r#""""#,
        "The pods' priority class.";
}
