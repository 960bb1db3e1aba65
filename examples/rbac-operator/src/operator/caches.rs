//! What the operator watches and keeps in memory.
//!
//! A pass plans from these alone, so at rest it sends nothing. They are kept small: of namespaces
//! and roles only the metadata, and of bindings only what a decision reads, with one copy of
//! each list of subjects.

use std::sync::Arc;

use crdsmith::controller::{
    Index, InformerFactory, Key, Lister, Object, PartialObjectMeta, Result, WatchOptions,
};
use k8s_openapi::api::admissionregistration::v1::{
    ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::ClusterRole;

use crate::decide::binding::Binding;
use crate::decide::guard;
use crate::decide::template::Template;

/// A namespace, as it is cached.
pub type NamespaceMeta = PartialObjectMeta<Namespace>;
/// A ClusterRole, as it is cached.
pub type RoleMeta = PartialObjectMeta<ClusterRole>;

/// The caches that both kinds of template read.
#[derive(Clone)]
pub struct Shared {
    /// Every namespace.
    pub namespaces: Lister<NamespaceMeta>,
    roles: Lister<RoleMeta>,
    /// `None` under `--allow-unguarded`.
    guard: Option<Guard>,
}

/// The admission policy and its binding. Each cache holds at most that one object.
#[derive(Clone)]
struct Guard {
    policies: Lister<ValidatingAdmissionPolicy>,
    bindings: Lister<ValidatingAdmissionPolicyBinding>,
}

impl Shared {
    /// Asks for the watches, which begin when the manager runs.
    #[crdsmith::rbac(resource = Namespace, verbs(list, watch))]
    #[crdsmith::rbac(resource = ClusterRole, verbs(list, watch))]
    #[crdsmith::rbac(
        group = "admissionregistration.k8s.io",
        resources = ["validatingadmissionpolicies", "validatingadmissionpolicybindings"],
        resource_names = ["no-escalation.rbac.crdsmith.io"],
        verbs(get, list, watch)
    )]
    pub fn new(informers: &InformerFactory, is_guarded: bool) -> Result<Self> {
        let guard = if is_guarded {
            Some(Guard {
                policies: only_the_guard(informers)?,
                bindings: only_the_guard(informers)?,
            })
        } else {
            None
        };
        Ok(Self {
            namespaces: without_annotations(informers),
            roles: without_annotations(informers),
            guard,
        })
    }

    /// Whether grants depend on the admission policy.
    pub fn is_guarded(&self) -> bool {
        self.guard.is_some()
    }

    /// Why nothing may be granted, as far as the caches know.
    pub fn guard_gap(&self) -> Option<String> {
        let caches = self.guard.as_ref()?;
        let key = Key::cluster(guard::NAME);
        let policy = caches.policies.get(&key);
        let binding = caches.bindings.get(&key);
        guard::gap(policy.as_deref(), binding.as_deref())
    }

    /// The namespace of this name.
    pub fn namespace(&self, name: &str) -> Option<Arc<NamespaceMeta>> {
        self.namespaces.get(&Key::cluster(name))
    }

    /// Whether there is a ClusterRole of this name.
    pub fn has_role(&self, name: &str) -> bool {
        self.roles.get(&Key::cluster(name)).is_some()
    }
}

fn only_the_guard<K: Object>(informers: &InformerFactory) -> Result<Lister<K>> {
    let by_name = WatchOptions::default().fields(format!("metadata.name={}", guard::NAME));
    Ok(informers.informer_with(by_name)?.lister())
}

fn without_annotations<K: Object>(informers: &InformerFactory) -> Lister<K> {
    informers
        .informer()
        .transform(|object: &mut K| object.meta_mut().annotations = None)
        .lister()
}

/// All that a pass over one kind of template reads.
#[derive(Clone)]
pub struct Caches<T: Template> {
    /// Those that the other kind reads too.
    pub shared: Shared,
    /// Every template of this kind.
    pub templates: Lister<T>,
    /// By the key of the template that their name spells out.
    bindings: Index<T::Binding>,
}

impl<T: Template> Caches<T> {
    /// Asks for the watches of this kind and of its bindings.
    pub fn new(informers: &InformerFactory, shared: Shared) -> Result<Self> {
        // Every binding, not only the labelled: one that loses its labels must still be revoked.
        let options = WatchOptions::default().keep_managed_fields();
        let bindings = informers
            .informer_with::<T::Binding>(options)?
            .transform(Binding::shed)
            .index(|binding| binding.template().as_ref().map(Key::to_string));
        Ok(Self {
            shared,
            templates: informers.lister(),
            bindings,
        })
    }

    /// The bindings that have the name of this template's, ours or not.
    pub fn bindings(&self, template: &Key) -> Vec<Arc<T::Binding>> {
        self.bindings.get(&template.to_string())
    }
}
