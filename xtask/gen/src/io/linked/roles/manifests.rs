//! Turns markers into roles.
//!
//! The markers that say what they allow come first. Those of managers follow, since what they stand
//! for depends on the others.

use crdsmith_schema::rbac::{Marker, Subject};
use serde_json::{Value, json};

use super::grants::Grants;
use super::manager::ManagerNeeds;
use super::role_set::{RoleId, RoleSet};

/// The roles that `markers` ask for, sorted by name, and each ClusterRole before its Roles.
pub fn roles(markers: &[&Marker]) -> Vec<Value> {
    let mut roles = RoleSet::default();
    for marker in markers {
        grant_stated(&mut roles, marker);
    }

    // What a manager needs follows from its operator's own rules, not from those that another
    // manager adds.
    let managers: Vec<_> = markers
        .iter()
        .filter_map(|marker| ManagerNeeds::of(marker, &roles))
        .collect();
    for needs in managers {
        needs.grant(&mut roles);
    }

    let manifests = roles.iter().map(|(role, grants)| manifest(role, grants));
    manifests.collect()
}

/// Grants what `marker` itself states, which for a manager is nothing.
fn grant_stated(roles: &mut RoleSet, marker: &Marker) {
    for (group, plural) in marker.resources() {
        grant_resource(roles, marker, &group, &plural);
    }
    if let Subject::Urls(urls) = marker.subject {
        for url in urls {
            roles.grants(marker, None).allow_url(url, marker.verbs);
        }
    }
}

fn grant_resource(roles: &mut RoleSet, marker: &Marker, group: &str, plural: &str) {
    let resource = match marker.subresource {
        Some(subresource) => format!("{plural}/{subresource}"),
        None => plural.to_owned(),
    };
    let grants = roles.grants(marker, marker.namespace);
    grants.allow(group, &resource, marker.resource_names, marker.verbs);
}

fn manifest(role: &RoleId, grants: &Grants) -> Value {
    let mut kind = "ClusterRole";
    let mut metadata = json!({ "name": role.name });
    if let Some(namespace) = &role.namespace {
        kind = "Role";
        metadata["namespace"] = json!(namespace);
    }
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": kind,
        "metadata": metadata,
        "rules": grants.rules(),
    })
}
