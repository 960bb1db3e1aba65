//! The two kinds of template, and what each asks for.

use crdsmith::DeepClone;
use crdsmith::controller::{
    Key, Object, OwnerError, ResourceExt, Selector, SelectorExt, set_controller_reference,
};
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, RoleBinding, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta, Time};

use super::binding::{self, Binding, RBAC_GROUP};
use super::{selector, subjects};
use crate::api::v1::{
    ClusterRoleBindingTemplate, ClusterRoleBindingTemplateSpec, RoleBindingTemplate,
    RoleBindingTemplateSpec,
};

/// Where a template wants its binding.
pub enum Reach {
    /// In one place whatever its labels: the template's own namespace, or `""` for the cluster.
    Only(String),
    Matching(Selector),
    /// The selector has this fault.
    Invalid(String),
}

impl Reach {
    pub fn selects(&self, namespace: &impl ResourceExt) -> bool {
        match self {
            Self::Only(name) => namespace.meta().name.as_ref() == Some(name),
            Self::Matching(selector) => selector.matches(namespace.labels()),
            Self::Invalid(_) => false,
        }
    }

    /// Whether a new binding belongs there: one that is being deleted would refuse it.
    pub fn admits(&self, namespace: &impl ResourceExt) -> bool {
        namespace.meta().deletion_timestamp.is_none() && self.selects(namespace)
    }
}

/// The fields of a status that a pass writes.
pub struct StatusFields<'a> {
    pub bound_namespaces: Option<&'a mut Vec<String>>,
    pub last_sync_time: &'a mut Option<Time>,
    pub conditions: &'a mut Vec<Condition>,
}

/// A RoleBindingTemplate or a ClusterRoleBindingTemplate.
pub trait Template: Object + DeepClone {
    type Binding: Binding;
    type Spec: PartialEq;

    fn spec(&self) -> &Self::Spec;
    fn role(&self) -> &str;
    fn subjects_mut(&mut self) -> &mut Vec<Subject>;
    fn reach(&self) -> Reach;
    /// Whether a binding goes when its namespace is no longer selected.
    fn cleans_up(&self) -> bool;
    fn status_fields(&mut self) -> StatusFields<'_>;

    /// Whether two states of a template ask for the same. `generation` can't tell: conversion changes a spec without it.
    fn asks_the_same(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.meta(), other.meta());
        ours.uid == theirs.uid
            && ours.deletion_timestamp == theirs.deletion_timestamp
            && self.spec() == other.spec()
    }

    /// The binding that it asks for, with no namespace yet.
    fn wanted(&self) -> Result<Self::Binding, OwnerError> {
        // The cache shares its templates, so only a copy can be changed.
        let mut copy = self.deep_clone();
        subjects::normalise(copy.subjects_mut());
        let key = Key::of(self);
        let labels = binding::labels(&self.uid().unwrap_or_default());
        let metadata = ObjectMeta {
            name: Some(binding::name(&key)),
            labels: Some(labels),
            ..ObjectMeta::default()
        };
        let role = RoleRef {
            api_group: Some(RBAC_GROUP.into()),
            kind: "ClusterRole".into(),
            name: self.role().into(),
        };
        let mut wanted = Self::Binding::new(metadata, role, std::mem::take(copy.subjects_mut()));
        // An owner reference can't cross namespaces, so a namespaced template has a finalizer in its place.
        if key.namespace().is_none() {
            set_controller_reference(self, &mut wanted)?;
        }
        Ok(wanted)
    }
}

impl Template for RoleBindingTemplate {
    type Binding = RoleBinding;
    type Spec = RoleBindingTemplateSpec;

    fn spec(&self) -> &Self::Spec {
        &self.spec
    }

    fn role(&self) -> &str {
        &self.spec.cluster_role_name
    }

    fn subjects_mut(&mut self) -> &mut Vec<Subject> {
        &mut self.spec.subjects
    }

    fn reach(&self) -> Reach {
        // The guard asks less of a template with no selector, so that must never mean what `{}` means.
        match &self.spec.target_namespaces {
            None => Reach::Only(self.namespace().unwrap_or_default()),
            Some(labels) => selector::parse(labels).map_or_else(Reach::Invalid, Reach::Matching),
        }
    }

    fn cleans_up(&self) -> bool {
        self.spec.auto_cleanup
    }

    fn status_fields(&mut self) -> StatusFields<'_> {
        let status = self.status.get_or_insert_default();
        StatusFields {
            bound_namespaces: Some(&mut status.bound_namespaces),
            last_sync_time: &mut status.last_sync_time,
            conditions: &mut status.conditions,
        }
    }
}

impl Template for ClusterRoleBindingTemplate {
    type Binding = ClusterRoleBinding;
    type Spec = ClusterRoleBindingTemplateSpec;

    fn spec(&self) -> &Self::Spec {
        &self.spec
    }

    fn role(&self) -> &str {
        &self.spec.cluster_role_name
    }

    fn subjects_mut(&mut self) -> &mut Vec<Subject> {
        &mut self.spec.subjects
    }

    fn reach(&self) -> Reach {
        Reach::Only(String::new())
    }

    fn cleans_up(&self) -> bool {
        false
    }

    fn status_fields(&mut self) -> StatusFields<'_> {
        let status = self.status.get_or_insert_default();
        StatusFields {
            bound_namespaces: None,
            last_sync_time: &mut status.last_sync_time,
            conditions: &mut status.conditions,
        }
    }
}
