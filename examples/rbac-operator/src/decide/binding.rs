//! The two kinds of binding, and how ours are told from other people's.
//!
//! A binding's name spells out its template's. Unlike a label, that can't be edited, so no edit
//! hides a binding from its template. Anyone may take such a name, though, so a binding is not
//! ours if the server remembers that someone else made it, and it bears no mark of the operator.

use std::collections::BTreeMap;

use crdsmith::controller::{Excerpt, Key, Object, ResourceExt};
use k8s_openapi::api::rbac::v1::{self as rbac, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ManagedFieldsEntry, ObjectMeta};
use serde::{Deserialize, Serialize};

use super::names::is_subdomain;
use super::roster::Roster;
use crate::name::OPERATOR_NAME;

/// The API group of roles, users and groups.
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
/// The label that holds the UID of a binding's template.
pub const TEMPLATE_UID: &str = "rbac.crdsmith.io/template-uid";

/// Who the server says has set the fields that had no manager when someone first applied.
const NOBODY: &str = "before-first-apply";

/// A RoleBinding, with its subjects shared.
pub type RoleBinding = Excerpt<rbac::RoleBinding, Access>;
/// A ClusterRoleBinding, with its subjects shared.
pub type ClusterRoleBinding = Excerpt<rbac::ClusterRoleBinding, Access>;

/// What a binding gives, and to whom.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Access {
    pub role_ref: RoleRef,
    #[serde(default)]
    pub subjects: Roster,
}

/// What tells the two kinds apart.
pub trait Kind: Object {
    /// The template whose binding would have this name.
    fn template_of(name: &str) -> Option<Key>;
}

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

    /// Whether the operator made it, or nobody else is known to have. It must have been
    /// [`shed`](Self::shed).
    fn is_ours(&self) -> bool {
        if self.template().is_none() {
            return false;
        }
        let makers = self.managed_fields();
        self.labels().contains_key(TEMPLATE_UID)
            || makers.is_empty()
            || makers.iter().any(is_our_entry)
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
            entries.retain(|entry| is_our_entry(entry) || has_set_the_role(entry));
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

/// The role can't be changed, so whoever has set it made the binding.
fn has_set_the_role(entry: &ManagedFieldsEntry) -> bool {
    let fields = entry.fields_v1.as_ref();
    entry.manager.as_deref() != Some(NOBODY)
        && fields.is_some_and(|set| set.0.get("f:roleRef").is_some())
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

impl<K: Kind> Binding for Excerpt<K, Access> {
    fn new(metadata: ObjectMeta, role_ref: RoleRef, subjects: Vec<Subject>) -> Self {
        let subjects = subjects.into();
        Self::new(metadata, Access { role_ref, subjects })
    }

    fn role_ref(&self) -> &RoleRef {
        &self.fields.role_ref
    }

    fn subjects(&self) -> &[Subject] {
        &self.fields.subjects
    }

    fn template(&self) -> Option<Key> {
        K::template_of(self.metadata.name.as_ref()?)
    }
}

impl Kind for rbac::RoleBinding {
    fn template_of(name: &str) -> Option<Key> {
        let (namespace, name) = name.strip_prefix("rbt:")?.split_once(':')?;
        let is_valid = is_subdomain(namespace) && is_subdomain(name);
        is_valid.then(|| Key::namespaced(namespace, name))
    }
}

impl Kind for rbac::ClusterRoleBinding {
    fn template_of(name: &str) -> Option<Key> {
        let name = name.strip_prefix("crbt:")?;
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

    /// A binding with no labels, of which `manager` has set this field.
    fn managed_by(manager: &str, field: &str) -> RoleBinding {
        let entries = serde_json::json!([{"manager": manager, "fieldsV1": {field: {}}}]);
        let mut binding: RoleBinding = named("rbt:shop:readers");
        binding.metadata.managed_fields = serde_json::from_value(entries).unwrap();
        binding.shed();
        binding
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
    fn a_binding_without_labels_is_ours_unless_someone_else_made_it() {
        assert!(!managed_by("kubectl", "f:roleRef").is_ours());
        assert!(managed_by("kubectl", "f:subjects").is_ours());
        assert!(managed_by(NOBODY, "f:roleRef").is_ours());
        assert!(managed_by(OPERATOR_NAME, "f:roleRef").is_ours());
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
