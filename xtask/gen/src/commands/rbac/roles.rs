//! Turns markers into roles.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith_convert::crd_names;
use crdsmith_schema::rbac::{Marker, Subject, WEBHOOK_SECRET, system_namespace};
use crdsmith_schema::registry::{CRDSMITH_ROOTS, crate_of};
use serde_json::{Value, json};

use super::grants::Grants;

/// By name and namespace. One with no namespace is a ClusterRole.
type Roles = BTreeMap<(String, Option<String>), Grants>;

/// The roles that `markers` ask for, sorted by name, and each ClusterRole before its Roles.
pub fn roles(markers: &[&Marker]) -> Vec<Value> {
    let mut roles = Roles::new();
    for marker in markers {
        let (group, resources) = match marker.subject {
            Subject::Type(resource) => {
                let (group, plural) = resource();
                (group, vec![plural])
            }
            Subject::Resources { group, resources } => {
                (group.into(), resources.iter().map(|&r| r.into()).collect())
            }
            Subject::Urls(urls) => {
                urls.iter()
                    .for_each(|url| role(&mut roles, marker, None).allow_url(url, marker.verbs));
                continue;
            }
            Subject::Manager(_) => continue,
        };
        for resource in resources {
            let resource = marker
                .subresource
                .map_or(resource.clone(), |sub| format!("{resource}/{sub}"));
            role(&mut roles, marker, marker.namespace).allow(
                &group,
                &resource,
                marker.resource_names,
                marker.verbs,
            );
        }
    }
    // What a manager needs follows from its operator's own rules, not from those that another manager adds.
    let needs: Vec<_> = markers
        .iter()
        .filter_map(|marker| Needs::of(marker, &roles))
        .collect();
    needs.iter().for_each(|needs| needs.grant(&mut roles));
    roles
        .iter()
        .map(|((name, namespace), grants)| manifest(name, namespace.as_deref(), grants))
        .collect()
}

fn manifest(name: &str, namespace: Option<&str>, grants: &Grants) -> Value {
    let (kind, metadata) = match namespace {
        Some(namespace) => ("Role", json!({ "name": name, "namespace": namespace })),
        None => ("ClusterRole", json!({ "name": name })),
    };
    json!({ "apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata, "rules": grants.rules() })
}

fn role<'a>(roles: &'a mut Roles, marker: &Marker, namespace: Option<&str>) -> &'a mut Grants {
    roles
        .entry((role_name(marker), namespace.map(Into::into)))
        .or_default()
}

fn role_name(marker: &Marker) -> String {
    marker
        .role_name
        .map_or_else(|| package_name(marker), Into::into)
}

/// The package's name, as Kubernetes spells names.
fn package_name(marker: &Marker) -> String {
    marker
        .package
        .to_lowercase()
        .replace('_', "-")
        .trim_matches('-')
        .into()
}

/// What `#[rbac(manager)]` stands for.
struct Needs<'a> {
    marker: &'a Marker,
    operator: String,
    /// Events go where the operator's objects are. `None` is everywhere.
    event_namespaces: BTreeSet<Option<String>>,
    /// The CRDs that its webhook converts for.
    crds: Vec<String>,
}

impl<'a> Needs<'a> {
    fn of(marker: &'a Marker, roles: &Roles) -> Option<Self> {
        let Subject::Manager(operator) = marker.subject else {
            return None;
        };
        let name = role_name(marker);
        let own = roles
            .iter()
            .filter(|((role, _), grants)| *role == name && grants.resources().next().is_some());
        let mut event_namespaces: BTreeSet<_> = own
            .clone()
            .map(|((_, namespace), _)| namespace.clone())
            .collect();
        if event_namespaces.is_empty() || event_namespaces.contains(&None) {
            event_namespaces = [None].into();
        }
        // An xtask may link several operators, so only the kinds that this one defines or uses are its own.
        let defined = CRDSMITH_ROOTS
            .iter()
            .filter(|root| crate_of(root.item().module) == crate_of(marker.module));
        let used = own.flat_map(|(_, grants)| grants.resources());
        let kinds: BTreeSet<_> = defined
            .map(|root| root.names.crd_name())
            .chain(used)
            .collect();
        let crds = crd_names()
            .into_iter()
            .filter(|crd| kinds.contains(crd))
            .collect();
        Some(Self {
            marker,
            operator: operator.map_or_else(|| package_name(marker), Into::into),
            event_namespaces,
            crds,
        })
    }

    fn grant(&self, roles: &mut Roles) {
        for namespace in &self.event_namespaces {
            role(roles, self.marker, namespace.as_deref()).allow(
                "events.k8s.io",
                "events",
                &[],
                &["create", "patch"],
            );
        }
        let system = self
            .marker
            .namespace
            .map_or_else(|| system_namespace(&self.operator), Into::into);
        let mut keep = |group, resource, name| {
            let role = role(roles, self.marker, Some(&system));
            // RBAC can't limit a create by name.
            role.allow(group, resource, &[], &["create"]);
            role.allow(group, resource, &[name], &["get", "update"]);
        };
        keep("coordination.k8s.io", "leases", &self.operator);
        if !self.crds.is_empty() {
            keep("", "secrets", WEBHOOK_SECRET);
            let (names, verbs) = (
                Vec::from_iter(self.crds.iter().map(String::as_str)),
                ["list", "watch", "patch"],
            );
            role(roles, self.marker, None).allow(
                "apiextensions.k8s.io",
                "customresourcedefinitions",
                &names,
                &verbs,
            );
        }
    }
}
