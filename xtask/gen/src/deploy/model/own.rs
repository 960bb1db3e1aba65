//! The user's own manifests, in one install.
//!
//! They keep their names. What is in the operator's namespace, or in none, goes where the operator
//! goes, and a binding follows the names of its account and its roles.

use serde_json::{Value, json};

use super::access::{self, name_of};
use super::install::Install;
use crate::io::input::Document;

/// The groups of Kubernetes' own in which no kind has a namespace.
const CLUSTER_WIDE_GROUPS: [&str; 6] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "node.k8s.io",
    "scheduling.k8s.io",
];

/// Its other kinds that have none, and that a manifest may hold.
const CLUSTER_WIDE_KINDS: [&str; 6] = [
    "CSIDriver",
    "DeviceClass",
    "IngressClass",
    "Namespace",
    "PersistentVolume",
    "StorageClass",
];

/// Only a server knows this of a custom kind, so its name decides. A wrong "no" does no harm: the
/// server drops the namespace.
pub fn is_cluster_wide(document: &Document) -> bool {
    let kind = document.kind();
    let is_known =
        CLUSTER_WIDE_GROUPS.contains(&document.group()) || CLUSTER_WIDE_KINDS.contains(&kind);
    let has_namespace = document.value["metadata"]["namespace"].is_string();
    is_known || (kind.starts_with("Cluster") && !has_namespace)
}

/// The object of `document`, in this install.
pub(super) fn object(install: &Install<'_>, document: &Document, usual_roles: &[Value]) -> Value {
    let mut object = document.value.clone();
    let is_namespaced = !is_cluster_wide(document);
    if is_namespaced && moves(install, &object["metadata"]) {
        object["metadata"]["namespace"] = json!(install.namespace);
    }
    if document.group() == access::GROUP && document.kind().ends_with("Binding") {
        follow_account(install, &mut object, &document.value);
        follow_role(install, &mut object, &document.value, usual_roles);
    }
    object
}

/// Whether an object with this metadata goes wherever the operator does.
fn moves(install: &Install<'_>, metadata: &Value) -> bool {
    let namespace = &metadata["namespace"];
    let operator = install.operator;
    namespace.is_null() || *namespace == operator.home() || *namespace == operator.namespace()
}

fn follow_account(install: &Install<'_>, binding: &mut Value, original: &Value) {
    let subjects = binding.get_mut("subjects").and_then(Value::as_array_mut);
    for subject in subjects.into_iter().flatten() {
        // One with no namespace is in the binding's.
        let has_own = subject["namespace"].is_string();
        let place = if has_own {
            &*subject
        } else {
            &original["metadata"]
        };
        if subject["kind"] != "ServiceAccount" || !moves(install, place) {
            continue;
        }
        subject["namespace"] = json!(install.namespace);
        if subject["name"] == install.operator.name {
            subject["name"] = json!(install.name);
        }
    }
}

fn follow_role(
    install: &Install<'_>,
    binding: &mut Value,
    original: &Value,
    usual_roles: &[Value],
) {
    let reference = &original["roleRef"];
    let namespace = match &original["metadata"] {
        _ if reference["kind"] == "ClusterRole" => Value::Null,
        metadata if moves(install, metadata) => json!(install.operator.home()),
        metadata => metadata["namespace"].clone(),
    };
    let is_meant = |role: &&Value| {
        role["metadata"]["namespace"] == namespace && reference["name"] == name_of(role)
    };
    if let Some(role) = usual_roles.iter().find(is_meant) {
        binding["roleRef"]["name"] = json!(access::role_name(install, role));
    }
}
