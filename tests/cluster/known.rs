//! Kubernetes' own types behave in a CRD as they do when built in.

use crdsmith::custom_resource;
use crdsmith_tests::{ControlPlane, control_plane};
use k8s_openapi::api::{
    admissionregistration::v1 as admission, apps::v1 as apps, autoscaling::v2 as autoscaling,
    batch::v1 as batch, certificates::v1 as certificates, core::v1 as core,
    discovery::v1 as discovery, flowcontrol::v1 as flowcontrol, networking::v1 as networking,
    policy::v1 as policy, rbac::v1 as rbac, resource::v1 as resource, storage::v1 as storage,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::api::{Patch, PatchParams};
use kube::{Api, CustomResourceExt};
use serde_json::{Value, json};

#[custom_resource(root, group = "known.test", version = "v1", scope = "Cluster")]
struct Borrower {
    metadata: ObjectMeta,
    #[cr(max_desc_len = 0)]
    spec: Borrowed,
}

#[custom_resource]
struct Borrowed {
    conditions: Option<Vec<Condition>>,
    selector: Option<LabelSelector>,
    template: Option<core::PodTemplateSpec>,
    amount: Option<Quantity>,
    port: Option<IntOrString>,
    raw: Option<RawExtension>,
    any: Option<JSON>,
}

/// Between them, these reach each kind of fact in the table, and the lists whose keys a CRD can't have.
#[custom_resource(root, group = "known.test", version = "v1")]
struct Hoarder {
    metadata: ObjectMeta,
    #[cr(max_desc_len = 0)]
    spec: Hoard,
}

#[custom_resource]
struct Hoard {
    account: core::ServiceAccount,
    claim: resource::ResourceClaim,
    cron_job: batch::CronJob,
    csi_node: storage::CSINode,
    disruption_budget: policy::PodDisruptionBudget,
    endpoints: discovery::EndpointSlice,
    flow: flowcontrol::FlowSchema,
    ingress: networking::Ingress,
    node: core::Node,
    pod: core::Pod,
    policy: admission::ValidatingAdmissionPolicy,
    role: rbac::ClusterRole,
    scaler: autoscaling::HorizontalPodAutoscaler,
    service: core::Service,
    signing: certificates::CertificateSigningRequest,
    stateful_set: apps::StatefulSet,
    volume: core::PersistentVolume,
    webhooks: admission::MutatingWebhookConfiguration,
}

async fn installed() -> Option<&'static ControlPlane> {
    let plane = control_plane()?;
    plane.install_crds(&[Borrower::crd()]).await.unwrap();
    Some(plane)
}

/// Applies `spec` as `manager`, and gives the stored spec as it decodes.
async fn apply(
    plane: &ControlPlane,
    name: &str,
    manager: &str,
    spec: Value,
) -> Result<Value, String> {
    let object = Patch::Apply(
        json!({"apiVersion": "known.test/v1", "kind": "Borrower", "metadata": {"name": name}, "spec": spec}),
    );
    let stored = Api::<Borrower>::all(plane.client())
        .patch(name, &PatchParams::apply(manager), &object)
        .await;
    stored
        .map(|stored| json!(stored.spec))
        .map_err(|error| error.to_string())
}

fn condition(type_: &str) -> Value {
    json!({"type": type_, "status": "True", "reason": "Fine", "message": "", "lastTransitionTime": "2020-01-01T00:00:00Z"})
}

#[tokio::test]
async fn the_server_accepts_the_built_in_kinds_as_fields() {
    let Some(plane) = control_plane() else { return };
    plane.install_crds(&[Hoarder::crd()]).await.unwrap();
}

#[tokio::test]
async fn two_managers_own_different_conditions_and_conflict_over_one_selector() {
    let Some(plane) = installed().await else {
        return;
    };
    let first =
        json!({"conditions": [condition("Ready")], "selector": {"matchLabels": {"a": "1"}}});
    apply(plane, "shared", "first", first).await.unwrap();
    let both = apply(
        plane,
        "shared",
        "second",
        json!({"conditions": [condition("Healthy")]}),
    )
    .await
    .unwrap();
    assert_eq!(
        both["conditions"],
        json!([condition("Ready"), condition("Healthy")])
    );
    let conflict = apply(
        plane,
        "shared",
        "third",
        json!({"selector": {"matchLabels": {"b": "2"}}}),
    )
    .await
    .unwrap_err();
    assert!(
        conflict.contains("conflict with \"first\": .spec.selector"),
        "{conflict}"
    );
}

#[tokio::test]
async fn containers_merge_by_name_and_a_ports_protocol_has_its_default() {
    let Some(plane) = installed().await else {
        return;
    };
    let app = json!({"name": "app", "ports": [{"containerPort": 80}]});
    let metadata = json!({"labels": {"a": "b"}, "finalizers": ["a.io/b"]});
    apply(
        plane,
        "pod",
        "app",
        json!({"template": {"metadata": metadata, "spec": {"containers": [app]}}}),
    )
    .await
    .unwrap();
    let merged = apply(
        plane,
        "pod",
        "mesh",
        json!({"template": {"spec": {"containers": [{"name": "proxy"}]}}}),
    )
    .await;
    let containers = json!([{"name": "app", "ports": [{"containerPort": 80, "protocol": "TCP"}]}, {"name": "proxy"}]);
    assert_eq!(
        merged.unwrap()["template"],
        json!({"metadata": metadata, "spec": {"containers": containers}})
    );
}

#[tokio::test]
async fn free_forms_are_kept_and_limits_hold() {
    let Some(plane) = installed().await else {
        return;
    };
    let free = json!({"amount": "1.5Gi", "port": 80, "raw": {"a": {"b": 1}}, "any": [1, "two"]});
    assert_eq!(
        apply(plane, "free", "one", free.clone()).await.unwrap(),
        free
    );
    let other_forms = apply(plane, "free", "one", json!({"amount": 1, "port": "http"}))
        .await
        .unwrap();
    assert_eq!(other_forms, json!({"amount": "1", "port": "http"}));

    let spoilt = |field: &str, value: Value| {
        let mut condition = condition("Ready");
        condition[field] = value;
        (
            json!({"conditions": [condition]}),
            format!("spec.conditions[0].{field}"),
        )
    };
    for (spec, field) in [
        (json!({"amount": "lots"}), "spec.amount".to_owned()),
        (
            json!({"template": {"metadata": {"uid": "1"}}}),
            "metadata.uid".to_owned(),
        ),
        spoilt("status", json!("Maybe")),
        spoilt("reason", json!("two words")),
        spoilt("type", json!("-")),
        spoilt("message", json!("x".repeat(32769))),
        spoilt("observedGeneration", json!(-1)),
    ] {
        let refusal = apply(plane, "limited", "one", spec).await.unwrap_err();
        assert!(refusal.contains(&field), "{refusal}");
    }
}
