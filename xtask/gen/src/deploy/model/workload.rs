//! The Deployment, and the objects that select its pods.

use crdsmith_schema::rbac::WEBHOOK_SECRET;
use serde_json::{Value, json};

use super::install::Install;
use crate::deploy::settings::{Holder, NAMESPACE_VARIABLE};

const HTTP_PORT: u16 = 8080;
const WEBHOOK_PORT: u16 = 9443;
/// Longer than the 30 seconds that passes get to finish, and the 5 for which the webhook serves on.
const GRACE_SECONDS: u32 = 45;

pub(super) fn deployment(install: &Install<'_>) -> Value {
    let metadata = install.turned(Holder::PodMetadata, json!({ "labels": install.selector }));
    let spec = json!({
        "selector": { "matchLabels": install.selector },
        "template": { "metadata": metadata, "spec": pod(install) },
    });
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": install.metadata(&install.name),
        "spec": install.turned(Holder::Deployment, spec),
    })
}

fn pod(install: &Install<'_>) -> Value {
    let pod = json!({
        "serviceAccountName": install.name,
        "terminationGracePeriodSeconds": GRACE_SECONDS,
        // No `runAsUser`: OpenShift picks one, and refuses any other. Elsewhere the image's counts.
        "securityContext": { "runAsNonRoot": true, "seccompProfile": { "type": "RuntimeDefault" } },
        "topologySpreadConstraints": [{
            "maxSkew": 1,
            "topologyKey": "kubernetes.io/hostname",
            "whenUnsatisfiable": "ScheduleAnyway",
            "labelSelector": { "matchLabels": install.selector },
        }],
        "containers": [container(install)],
    });
    install.turned(Holder::Pod, pod)
}

fn container(install: &Install<'_>) -> Value {
    let mut ports = vec![json!({ "name": "http", "containerPort": HTTP_PORT })];
    if install.operator.has_webhook() {
        ports.push(json!({ "name": "webhook", "containerPort": WEBHOOK_PORT }));
    }
    let own_namespace = json!({ "fieldRef": { "fieldPath": "metadata.namespace" } });
    let container = json!({
        "name": "operator",
        "image": install.image,
        "args": args(install),
        "env": [{ "name": NAMESPACE_VARIABLE, "valueFrom": own_namespace }],
        "ports": ports,
        "livenessProbe": { "httpGet": { "path": "/healthz", "port": "http" } },
        "readinessProbe": { "httpGet": { "path": "/readyz", "port": "http" }, "periodSeconds": 5 },
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": { "drop": ["ALL"] },
        },
    });
    install.turned(Holder::Container, container)
}

/// The name of an object stands apart from its flag, since kustomize renames only whole values.
fn args(install: &Install<'_>) -> Vec<String> {
    let operator = install.operator;
    let address = &install.any_address;
    let mut args = vec![
        "--leader-elect".to_owned(),
        format!("--http-addr={address}:{HTTP_PORT}"),
        format!("--system-namespace=$({NAMESPACE_VARIABLE})"),
    ];
    if !operator.has_webhook() {
        args.extend(
            operator
                .links_foreign_conversion
                .then(|| "--no-webhook".to_owned()),
        );
        return args;
    }
    args.push(format!("--webhook-addr={address}:{WEBHOOK_PORT}"));
    if install.secret != WEBHOOK_SECRET {
        args.push(format!("--webhook-secret={}", install.secret));
    }
    if operator.links_foreign_conversion {
        args.extend([
            "--conversion-service".to_owned(),
            install.conversion_service(),
        ]);
    }
    if !operator.hooks.is_empty() {
        args.extend([
            "--webhook-configuration".to_owned(),
            install.cluster_name.clone(),
        ]);
    }
    args
}

pub(super) fn conversion_service(install: &Install<'_>) -> Value {
    let mut service = service(install, &install.conversion_service());
    // A pod is ready once its caches are filled, and filling them may need conversion.
    service["spec"]["publishNotReadyAddresses"] = json!(true);
    service
}

pub(super) fn service(install: &Install<'_>, name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": install.metadata(name),
        "spec": {
            "selector": install.selector,
            "ports": [{ "name": "https", "port": 443, "targetPort": "webhook" }],
        },
    })
}

/// It keeps one of several pods up, and never stops a node's drain for a lone or a broken one.
pub(super) fn disruption_budget(install: &Install<'_>) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": install.metadata(&install.name),
        "spec": {
            "selector": { "matchLabels": install.selector },
            "maxUnavailable": 1,
            "unhealthyPodEvictionPolicy": "AlwaysAllow",
        },
    })
}
