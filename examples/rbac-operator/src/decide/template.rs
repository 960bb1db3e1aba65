//! The two kinds of template, and what each asks for.
//!
//! [`Template`] hides how the kinds differ, so that one pass serves both. A template asks for one
//! binding, in every scope within its [`Reach`].

use std::mem;

use crdsmith::DeepClone;
use crdsmith::controller::{
    Key, Object, OwnerError, ResourceExt, Selector, SelectorExt, set_controller_reference,
};
use k8s_openapi::api::rbac::v1::{RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta, Time};

use super::binding::{self, Binding, ClusterRoleBinding, RBAC_GROUP, RoleBinding};
use super::{selector, subjects};
use crate::api::v1::{
    ClusterRoleBindingTemplate, ClusterRoleBindingTemplateSpec, RoleBindingTemplate,
    RoleBindingTemplateSpec,
};

/// Where a template wants its binding.
pub enum Reach {
    /// In one scope whatever its labels: the template's own namespace, or `""` for the cluster.
    Only(String),
    /// In each namespace whose labels match.
    Matching(Selector),
    /// Nowhere, as the selector has this fault.
    Invalid(String),
}

impl Reach {
    /// Whether the namespace is within reach.
    pub fn selects(&self, namespace: &impl ResourceExt) -> bool {
        match self {
            Self::Only(name) => namespace.meta().name.as_ref() == Some(name),
            Self::Matching(selector) => selector.matches(namespace.labels()),
            Self::Invalid(_) => false,
        }
    }

    /// Whether a new binding belongs there: a namespace that is being deleted would refuse it.
    pub fn admits(&self, namespace: &impl ResourceExt) -> bool {
        namespace.meta().deletion_timestamp.is_none() && self.selects(namespace)
    }
}

/// The fields of a status that a pass writes.
pub struct StatusFields<'a> {
    /// `None` for the cluster-wide kind, which has no such list.
    pub bound_namespaces: Option<&'a mut Vec<String>>,
    /// When a binding was last changed.
    pub last_sync_time: &'a mut Option<Time>,
    /// Where `Ready` goes.
    pub conditions: &'a mut Vec<Condition>,
}

/// A RoleBindingTemplate or a ClusterRoleBindingTemplate.
pub trait Template: Object + DeepClone {
    /// The kind of binding that it asks for.
    type Binding: Binding;
    /// The type of its spec.
    type Spec: PartialEq;

    /// All that it asks for.
    fn spec(&self) -> &Self::Spec;

    /// The name of the ClusterRole to bind.
    fn role(&self) -> &str;

    /// Who gets the role.
    fn subjects_mut(&mut self) -> &mut Vec<Subject>;

    /// Where it wants its binding.
    fn reach(&self) -> Reach;

    /// Whether a binding goes when its namespace is no longer selected.
    fn cleans_up(&self) -> bool;

    /// Its status, which is made if there is none yet.
    fn status_fields(&mut self) -> StatusFields<'_>;

    /// Whether two states of a template ask for the same. `generation` can't tell: conversion
    /// changes a spec without it.
    fn asks_the_same(&self, other: &Self) -> bool {
        self.meta().uid == other.meta().uid
            && self.meta().deletion_timestamp == other.meta().deletion_timestamp
            && self.spec() == other.spec()
    }

    /// The binding that it asks for, with no namespace yet.
    fn wanted(&self) -> Result<Self::Binding, OwnerError> {
        // The cache shares its templates, so only a copy can be changed.
        let mut copy = self.deep_clone();
        let mut subjects = mem::take(copy.subjects_mut());
        subjects::normalise(&mut subjects);

        let key = Key::of(self);
        let metadata = ObjectMeta {
            name: Some(binding::name(&key)),
            labels: Some(binding::labels(&self.uid().unwrap_or_default())),
            ..ObjectMeta::default()
        };
        let role = RoleRef {
            api_group: Some(RBAC_GROUP.into()),
            kind: "ClusterRole".into(),
            name: self.role().into(),
        };
        let mut wanted = Self::Binding::new(metadata, role, subjects);
        // An owner reference can't cross namespaces, so a namespaced template has a finalizer
        // instead.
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
        // The guard asks less of a template with no selector, so that must never mean what `{}`
        // means.
        let Some(labels) = &self.spec.target_namespaces else {
            return Reach::Only(self.namespace().unwrap_or_default());
        };
        match selector::parse(labels) {
            Ok(selector) => Reach::Matching(selector),
            Err(fault) => Reach::Invalid(fault),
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

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Namespace;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

    use super::*;

    fn namespace(name: &str) -> Namespace {
        let mut namespace = Namespace::default();
        namespace.metadata.name = Some(name.to_owned());
        namespace
    }

    fn template_in(namespace: &str) -> RoleBindingTemplate {
        let mut template = RoleBindingTemplate::new("readers", Default::default());
        template.metadata.namespace = Some(namespace.to_owned());
        template
    }

    #[test]
    fn no_selector_means_its_own_namespace_and_an_empty_one_means_all() {
        let mut template = template_in("home");
        assert!(template.reach().selects(&namespace("home")));
        assert!(!template.reach().selects(&namespace("shop")));

        template.spec.target_namespaces = Some(LabelSelector::default());
        assert!(template.reach().selects(&namespace("shop")));
    }

    #[test]
    fn a_namespace_that_is_going_is_selected_but_not_admitted() {
        let mut going = namespace("home");
        going.metadata.deletion_timestamp = Some(crdsmith::controller::now());
        let reach = template_in("home").reach();
        assert!(reach.selects(&going));
        assert!(!reach.admits(&going));
    }

    #[test]
    fn only_a_cluster_wide_template_owns_its_binding() {
        let wanted = template_in("home").wanted().unwrap();
        assert_eq!(wanted.owner_references(), []);

        let mut template = ClusterRoleBindingTemplate::new("readers", Default::default());
        template.metadata.uid = Some("1".to_owned());
        assert_eq!(template.wanted().unwrap().owner_references()[0].uid, "1");
    }
}
