//! What `#[rbac(manager)]` stands for.
//!
//! A manager writes Events and holds a Lease. If its operator converts a kind or has hooks, the
//! webhook also keeps a Secret, and patches that kind's CRD or the hooks' configurations. Where the
//! Events go, and which kinds are the operator's, is read from the other grants of the same role.

use std::collections::BTreeSet;

use crdsmith_convert::crd_names;
use crdsmith_schema::operators;
use crdsmith_schema::rbac::{Marker, WEBHOOK_SECRET, system_namespace};
use crdsmith_schema::registry::{self, crate_of};

use super::grants::Grants;
use super::role_set::RoleSet;

/// What it takes to keep the `caBundle` of a CRD or a configuration.
const CALLER_VERBS: &[&str] = &["list", "watch", "patch"];

/// The rights that one manager needs for itself.
pub(super) struct ManagerNeeds<'a> {
    marker: &'a Marker,
    operator: String,
    /// Events go where the operator's objects are. `None` is everywhere.
    event_namespaces: BTreeSet<Option<String>>,
    /// The CRDs that its webhook converts for.
    crds: Vec<String>,
}

impl<'a> ManagerNeeds<'a> {
    /// `None` for a marker of any other subject.
    pub fn of(marker: &'a Marker, roles: &RoleSet) -> Option<Self> {
        let operator = marker.operator()?;
        let name = marker.role();
        let mut event_namespaces = BTreeSet::new();
        let mut used_resources = BTreeSet::new();
        for (role, grants) in roles.iter() {
            if role.name == name && grants.has_resources() {
                event_namespaces.insert(role.namespace.clone());
                used_resources.extend(grants.resources());
            }
        }
        if event_namespaces.is_empty() || event_namespaces.contains(&None) {
            event_namespaces = [None].into();
        }

        // An xtask may link several operators, so only the kinds that this one defines or uses are
        // its own.
        let defined = crds_defined_in(crate_of(marker.module));
        let mut crds = crd_names();
        crds.retain(|crd| defined.contains(crd) || used_resources.contains(crd));

        Some(Self {
            marker,
            operator,
            event_namespaces,
            crds,
        })
    }

    pub fn grant(&self, roles: &mut RoleSet) {
        for namespace in &self.event_namespaces {
            let grants = roles.grants(self.marker, namespace.as_deref());
            grants.allow("events.k8s.io", "events", &[], &["create", "patch"]);
        }

        let system = match self.marker.namespace {
            Some(namespace) => namespace.to_owned(),
            None => system_namespace(&self.operator),
        };
        let in_system = roles.grants(self.marker, Some(&system));
        allow_keeping(in_system, "coordination.k8s.io", "leases", &self.operator);
        let hooks = operators::hooks(&self.operator);
        if !self.crds.is_empty() || !hooks.is_empty() {
            allow_keeping(in_system, "", "secrets", WEBHOOK_SECRET);
        }

        for crd in &self.crds {
            let grants = roles.grants(self.marker, None);
            grants.allow(
                "apiextensions.k8s.io",
                "customresourcedefinitions",
                &[crd],
                CALLER_VERBS,
            );
        }
        for hook in hooks {
            let grants = roles.grants(self.marker, None);
            let group = "admissionregistration.k8s.io";
            grants.allow(
                group,
                &hook.phase.resource(),
                &[&self.operator],
                CALLER_VERBS,
            );
            // A Scale holds too little of its object to validate.
            if hook.checked_scale().is_some() {
                let target = (hook.target)();
                grants.allow(&target.group, &target.plural, &[], &["get"]);
            }
        }
    }
}

fn crds_defined_in(crate_name: &str) -> BTreeSet<String> {
    registry::roots()
        .filter(|root| crate_of(root.item().module) == crate_name)
        .map(|root| root.names.crd_name())
        .collect()
}

/// Allows making one object, and keeping it up to date.
fn allow_keeping(grants: &mut Grants, group: &str, resource: &str, name: &str) {
    // RBAC can't limit a create by name.
    grants.allow(group, resource, &[], &["create"]);
    grants.allow(group, resource, &[name], &["get", "update"]);
}
