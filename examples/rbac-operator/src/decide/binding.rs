//! The two kinds of binding, and how ours are told from other people's.

use std::collections::BTreeMap;

use crdsmith::controller::{Key, Object, ResourceExt};
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, RoleBinding, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::selector::is_subdomain;
use crate::NAME;

pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
/// The label that holds the UID of a binding's template.
pub const TEMPLATE_UID: &str = "rbac.crdsmith.io/template-uid";

/// A RoleBinding or a ClusterRoleBinding.
///
/// Its name spells out its template's. Unlike a label, that can't be edited, so no edit hides a binding from its template.
pub trait Binding: Object {
    fn new(metadata: ObjectMeta, role_ref: RoleRef, subjects: Vec<Subject>) -> Self;
    fn role_ref(&self) -> &RoleRef;
    fn subjects(&self) -> &[Subject];
    /// The template whose binding would have this name, whoever made this one.
    fn template(&self) -> Option<Key>;

    /// Its namespace, or `""` for the cluster.
    fn place(&self) -> &str {
        self.meta().namespace.as_deref().unwrap_or_default()
    }

    /// Whether the operator made it. If an edit has removed the labels, the server still remembers who set the role.
    fn is_ours(&self) -> bool {
        let made_by_us = || {
            self.managed_fields()
                .iter()
                .any(|entry| entry.manager.as_deref() == Some(NAME))
        };
        self.template().is_some() && (self.labels().contains_key(TEMPLATE_UID) || made_by_us())
    }

    /// Whether it has been revoked, and only waits for someone's finalizer.
    fn is_spent(&self) -> bool {
        self.meta().deletion_timestamp.is_some() && self.subjects().is_empty()
    }

    /// Drops what no decision reads, since every binding in the cluster is cached.
    fn shed(&mut self) {
        if self.template().is_none() {
            *self = Self::new(ObjectMeta::default(), RoleRef::default(), Vec::new());
            return;
        }
        let meta = self.meta_mut();
        meta.annotations = None;
        if let Some(entries) = &mut meta.managed_fields {
            entries.retain(|entry| entry.manager.as_deref() == Some(NAME));
            entries.iter_mut().for_each(|entry| entry.fields_v1 = None);
            entries.shrink_to_fit();
        }
    }
}

/// The name of a template's bindings. No part of a key can hold a colon, so no two templates share one.
pub fn name(template: &Key) -> String {
    match template.namespace() {
        Some(namespace) => format!("rbt:{namespace}:{}", template.name()),
        None => format!("crbt:{}", template.name()),
    }
}

pub fn labels(template_uid: &str) -> BTreeMap<String, String> {
    [
        ("app.kubernetes.io/managed-by", NAME),
        (TEMPLATE_UID, template_uid),
    ]
    .map(|(k, v)| (k.to_owned(), v.to_owned()))
    .into()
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
        let (namespace, name) = self
            .metadata
            .name
            .as_ref()?
            .strip_prefix("rbt:")?
            .split_once(':')?;
        (is_subdomain(namespace) && is_subdomain(name)).then(|| Key::namespaced(namespace, name))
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
        self.metadata
            .name
            .as_ref()?
            .strip_prefix("crbt:")
            .filter(|name| is_subdomain(name))
            .map(Key::cluster)
    }
}
