//! The two kinds of binding, and how ours are told from other people's.
//!
//! A binding's name spells out its template's. Unlike a label, that can't be edited, so no edit
//! hides a binding from its template. Anyone may take such a name, though, so a binding is ours
//! only if it also bears a mark of the operator.

use std::collections::BTreeMap;

use crdsmith::controller::{Key, Object, ResourceExt};
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, RoleBinding, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ManagedFieldsEntry, ObjectMeta};

use super::names::is_subdomain;
use crate::name::OPERATOR_NAME;

/// The API group of roles, users and groups.
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
/// The label that holds the UID of a binding's template.
pub const TEMPLATE_UID: &str = "rbac.crdsmith.io/template-uid";

/// A RoleBinding or a ClusterRoleBinding.
pub trait Binding: Object {
    /// A binding of these parts.
    fn new(metadata: ObjectMeta, role_ref: RoleRef, subjects: Vec<Subject>) -> Self;

    /// The role that it gives.
    fn role_ref(&self) -> &RoleRef;

    /// Who gets the role.
    fn subjects(&self) -> &[Subject];

    /// The template whose binding would have this name, whoever made this one.
    fn template(&self) -> Option<Key>;

    /// Its namespace, or `""` for the cluster.
    fn scope(&self) -> &str {
        self.meta().namespace.as_deref().unwrap_or_default()
    }

    /// Whether the operator made it.
    fn is_ours(&self) -> bool {
        if self.template().is_none() {
            return false;
        }
        // If an edit has removed the labels, the server still remembers who set the role.
        self.labels().contains_key(TEMPLATE_UID) || self.managed_fields().iter().any(is_our_entry)
    }

    /// Whether it has been revoked, and only waits for someone's finalizer.
    fn is_spent(&self) -> bool {
        self.meta().deletion_timestamp.is_some() && self.subjects().is_empty()
    }

    /// Whether it has every label that `other` has.
    fn has_labels_of(&self, other: &Self) -> bool {
        let mut labels = other.labels().iter();
        labels.all(|(key, value)| self.labels().get(key) == Some(value))
    }

    /// Whether it has every owner that `other` has.
    fn has_owners_of(&self, other: &Self) -> bool {
        let mut owners = other.owner_references().iter();
        owners.all(|owner| self.owner_references().contains(owner))
    }

    /// Drops what no decision reads, since every binding in the cluster is cached.
    fn shed(&mut self) {
        if self.template().is_none() {
            *self = Self::new(ObjectMeta::default(), RoleRef::default(), Vec::new());
            return;
        }
        let metadata = self.meta_mut();
        metadata.annotations = None;
        if let Some(entries) = &mut metadata.managed_fields {
            entries.retain(is_our_entry);
            entries.shrink_to_fit();
            for entry in entries {
                entry.fields_v1 = None;
            }
        }
    }
}

fn is_our_entry(entry: &ManagedFieldsEntry) -> bool {
    entry.manager.as_deref() == Some(OPERATOR_NAME)
}

/// The name of a template's bindings. No part of a key can hold a colon, so no two templates share
/// one.
pub fn name(template: &Key) -> String {
    match template.namespace() {
        Some(namespace) => format!("rbt:{namespace}:{}", template.name()),
        None => format!("crbt:{}", template.name()),
    }
}

/// The labels of a template's bindings.
pub fn labels(template_uid: &str) -> BTreeMap<String, String> {
    BTreeMap::from([
        ("app.kubernetes.io/managed-by".into(), OPERATOR_NAME.into()),
        (TEMPLATE_UID.into(), template_uid.into()),
    ])
}

impl Binding for RoleBinding {
    fn new(metadata: ObjectMeta, role_ref: RoleRef, subjects: Vec<Subject>) -> Self {
        Self {
            metadata,
            role_ref,
            subjects: Some(subjects),
        }
    }

    fn role_ref(&self) -> &RoleRef {
        &self.role_ref
    }

    fn subjects(&self) -> &[Subject] {
        self.subjects.as_deref().unwrap_or_default()
    }

    fn template(&self) -> Option<Key> {
        let key = self.metadata.name.as_ref()?.strip_prefix("rbt:")?;
        let (namespace, name) = key.split_once(':')?;
        let is_valid = is_subdomain(namespace) && is_subdomain(name);
        is_valid.then(|| Key::namespaced(namespace, name))
    }
}

impl Binding for ClusterRoleBinding {
    fn new(metadata: ObjectMeta, role_ref: RoleRef, subjects: Vec<Subject>) -> Self {
        Self {
            metadata,
            role_ref,
            subjects: Some(subjects),
        }
    }

    fn role_ref(&self) -> &RoleRef {
        &self.role_ref
    }

    fn subjects(&self) -> &[Subject] {
        self.subjects.as_deref().unwrap_or_default()
    }

    fn template(&self) -> Option<Key> {
        let name = self.metadata.name.as_ref()?.strip_prefix("crbt:")?;
        is_subdomain(name).then(|| Key::cluster(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named<B: Binding + Default>(name: &str) -> B {
        let mut binding = B::default();
        binding.meta_mut().name = Some(name.to_owned());
        binding
    }

    fn managed_by(manager: &str) -> Option<Vec<ManagedFieldsEntry>> {
        let entry = ManagedFieldsEntry {
            manager: Some(manager.to_owned()),
            ..ManagedFieldsEntry::default()
        };
        Some(vec![entry])
    }

    #[test]
    fn a_name_leads_back_to_its_template() {
        let key = Key::namespaced("shop", "readers");
        assert_eq!(named::<RoleBinding>(&name(&key)).template(), Some(key));

        let key = Key::cluster("readers");
        let binding: ClusterRoleBinding = named(&name(&key));
        assert_eq!(binding.template(), Some(key));
    }

    #[test]
    fn a_name_that_no_template_can_have_leads_nowhere() {
        for name in ["readers", "rbt:shop", "rbt::a", "rbt:shop:a:b", "crbt:a"] {
            assert_eq!(named::<RoleBinding>(name).template(), None, "{name}");
        }
    }

    #[test]
    fn a_binding_without_labels_is_ours_if_we_wrote_it() {
        let mut binding: RoleBinding = named("rbt:shop:readers");
        binding.metadata.managed_fields = managed_by("kubectl");
        assert!(!binding.is_ours());

        binding.metadata.managed_fields = managed_by(OPERATOR_NAME);
        binding.shed();
        assert!(binding.is_ours());
    }

    #[test]
    fn our_labels_count_only_with_our_name() {
        for (name, is_ours) in [("rbt:shop:readers", true), ("a-copy", false)] {
            let mut binding: RoleBinding = named(name);
            binding.metadata.labels = Some(labels("1"));
            assert_eq!(binding.is_ours(), is_ours, "{name}");
        }
    }
}
