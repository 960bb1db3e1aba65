//! Kubernetes objects as JSON, and the untyped APIs that take them.

use crdsmith::kube::api::{Api, ApiResource, DynamicObject};
use crdsmith::kube::{Client, Resource};
use serde_json::{Value, json};

pub fn api<K: Resource<DynamicType = ()>>(client: Client, namespace: &str) -> Api<DynamicObject> {
    let resource = ApiResource::erase::<K>(&());
    if namespace.is_empty() {
        Api::all_with(client, &resource)
    } else {
        Api::namespaced_with(client, namespace, &resource)
    }
}

pub fn object<K: Resource<DynamicType = ()>>(mut value: Value) -> DynamicObject {
    value["apiVersion"] = json!(K::api_version(&()));
    value["kind"] = json!(K::kind(&()));
    serde_json::from_value(value).unwrap()
}

/// Subjects with no `apiGroup`, as people write them.
pub fn users(names: &[&str]) -> Value {
    names
        .iter()
        .map(|name| json!({"kind": "User", "name": name}))
        .collect()
}

/// A template's spec. A null selector is an absent one.
pub fn spec(role: &str, names: &[&str], selector: Value) -> Value {
    let mut spec = json!({"clusterRoleName": role, "subjects": users(names)});
    if !selector.is_null() {
        spec["targetNamespaces"] = selector;
    }
    spec
}

pub fn with_cleanup(mut spec: Value) -> Value {
    spec["autoCleanup"] = json!(true);
    spec
}

pub fn binding(name: &str, role: &str, names: &[&str]) -> Value {
    let role =
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role});
    json!({"metadata": {"name": name}, "roleRef": role, "subjects": users(names)})
}
