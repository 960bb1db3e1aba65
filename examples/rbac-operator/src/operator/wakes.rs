//! Which templates each change wakes.
//!
//! A binding wakes the template that its name spells out, a role those that name it, and the guard
//! all of them. A namespace wakes only those for which its change makes a difference.

use std::time::Duration;

use crdsmith::controller::{Controller, Key, Lister, Reconciler};
use k8s_openapi::api::admissionregistration::v1::{
    ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
};

use super::caches::{Caches, NamespaceMeta, RoleMeta};
use crate::decide::binding::Binding;
use crate::decide::template::{Reach, Template};

/// A controller that runs `reconciler` whenever something that it reads has changed.
pub fn controller<T: Template, R: Reconciler<Object = T>>(
    name: &str,
    caches: &Caches<T>,
    reconciler: R,
) -> Controller<R> {
    let templates = &caches.templates;
    let controller = Controller::new(name, reconciler)
        .workers(4)
        // A revocation that failed can't wait the usual quarter of an hour.
        .backoff(Duration::from_millis(100), Duration::from_secs(30))
        // This also wakes the key of a template that is gone, which is how orphans are swept.
        .watches(T::Binding::template)
        .watches_changes(on_namespace(templates.clone()))
        .watches(on_role(templates.clone()));
    if !caches.shared.is_guarded() {
        return controller;
    }
    let on_policy = on_any::<T, ValidatingAdmissionPolicy>(templates.clone());
    let on_policy_binding = on_any::<T, ValidatingAdmissionPolicyBinding>(templates.clone());
    controller.watches(on_policy).watches(on_policy_binding)
}

fn on_namespace<T: Template>(
    templates: Lister<T>,
) -> impl Fn(Option<&NamespaceMeta>, Option<&NamespaceMeta>) -> Vec<Key> {
    move |old, new| {
        keys_where(&templates, |template| {
            tells_apart(&template.reach(), old, new)
        })
    }
}

fn on_role<T: Template>(templates: Lister<T>) -> impl Fn(&RoleMeta) -> Vec<Key> {
    move |role| {
        let name = role.metadata.name.as_deref();
        keys_where(&templates, |template| name == Some(template.role()))
    }
}

/// Wakes every template, for a change of any `W`.
fn on_any<T: Template, W>(templates: Lister<T>) -> impl Fn(&W) -> Vec<Key> {
    move |_| keys_where(&templates, |_| true)
}

/// Whether `reach` treats two states of a namespace differently. `None` is one that doesn't exist.
fn tells_apart(reach: &Reach, old: Option<&NamespaceMeta>, new: Option<&NamespaceMeta>) -> bool {
    let selects = |namespace: &NamespaceMeta| reach.selects(namespace);
    let admits = |namespace: &NamespaceMeta| reach.admits(namespace);
    old.is_some_and(selects) != new.is_some_and(selects)
        || old.is_some_and(admits) != new.is_some_and(admits)
}

fn keys_where<T: Template>(templates: &Lister<T>, is_affected: impl Fn(&T) -> bool) -> Vec<Key> {
    let mut keys = Vec::new();
    for template in templates.list() {
        if is_affected(&template) {
            keys.push(Key::of(&*template));
        }
    }
    keys
}
