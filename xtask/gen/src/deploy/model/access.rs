//! The operator's account, its roles, and the bindings between them.

use crdsmith_schema::rbac::{Marker, WEBHOOK_SECRET};
use serde_json::{Value, json};

use super::install::Install;
use crate::deploy::settings::Holder;

pub(super) const GROUP: &str = "rbac.authorization.k8s.io";

/// A role as `gen-rbac` writes it, under the names of this install.
pub(super) fn role(install: &Install<'_>, usual: &Value) -> Value {
    let mut role = usual.clone();
    let metadata = &mut role["metadata"];
    let is_at_home = metadata["namespace"] == install.operator.home();
    if is_at_home {
        metadata["namespace"] = json!(install.namespace);
    }
    metadata["name"] = json!(role_name(install, usual));
    metadata["labels"] = install.selector.clone();

    for rule in role["rules"].as_array_mut().into_iter().flatten() {
        if rule["apiGroups"] == json!(["admissionregistration.k8s.io"]) {
            rename_resource(rule, &install.operator.name, &install.cluster_name);
        }
        if is_at_home && rule["apiGroups"] == json!([""]) {
            rename_resource(rule, WEBHOOK_SECRET, &install.secret);
        }
    }
    role
}

/// What that role is called in this install.
pub(super) fn role_name(install: &Install<'_>, usual: &Value) -> String {
    let name = name_of(usual);
    let operator = &install.operator.name;
    let namespace = &usual["metadata"]["namespace"];
    let is_at_home = *namespace == install.operator.home();
    // Installs in two namespaces may both have a Role in a third.
    let own = if is_at_home {
        &install.name
    } else {
        &install.cluster_name
    };
    if !is_at_home && *namespace == install.namespace {
        // The Role from its home has moved in beside this one, under the same name.
        format!("{name}-{}", install.namespace)
    } else if own == operator {
        name.to_owned()
    } else if name == operator {
        own.clone()
    } else {
        format!("{own}-{name}")
    }
}

pub(super) fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

fn rename_resource(rule: &mut Value, usual: &str, own: &str) {
    let names = rule.get_mut("resourceNames").and_then(Value::as_array_mut);
    for name in names.into_iter().flatten().filter(|name| **name == usual) {
        *name = json!(own);
    }
}

/// The account, and its binding to each of these roles that is the operator's.
pub(super) fn account(install: &Install<'_>, usual_roles: &[Value]) -> Vec<Value> {
    let metadata = install.turned(Holder::AccountMetadata, install.metadata(&install.name));
    let account = json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata });

    let bound = usual_roles
        .iter()
        .filter(|usual| is_bound(install, name_of(usual)));
    let bindings = bound.map(|usual| binding(install, &role(install, usual)));
    [account].into_iter().chain(bindings).collect()
}

/// A role with a `role_name` other than the manager's is for someone else, such as a metrics reader.
fn is_bound(install: &Install<'_>, role: &str) -> bool {
    let operator = install.operator;
    let is_unnamed = |marker: &&Marker| marker.role_name.is_none() && marker.role() == role;
    role == operator.manager.role() || operator.markers.iter().any(is_unnamed)
}

fn binding(install: &Install<'_>, role: &Value) -> Value {
    let kind = role["kind"].as_str().unwrap_or_default();
    json!({
        "apiVersion": format!("{GROUP}/v1"),
        "kind": format!("{kind}Binding"),
        "metadata": role["metadata"],
        "roleRef": { "apiGroup": GROUP, "kind": kind, "name": name_of(role) },
        "subjects": [{ "kind": "ServiceAccount", "name": install.name, "namespace": install.namespace }],
    })
}
