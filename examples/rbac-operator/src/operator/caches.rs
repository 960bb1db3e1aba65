//! What the operator watches, and which templates each change wakes.

use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Controller, Index, InformerFactory, Key, Lister, Object, PartialObjectMeta, Reconciler, Result,
    WatchOptions,
};
use k8s_openapi::api::admissionregistration::v1::{
    ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::ClusterRole;

use crate::decide::binding::Binding;
use crate::decide::guard;
use crate::decide::template::Template;

pub type NamespaceMeta = PartialObjectMeta<Namespace>;
type RoleMeta = PartialObjectMeta<ClusterRole>;

/// The caches that both kinds of template read.
#[derive(Clone)]
pub struct Shared {
    pub namespaces: Lister<NamespaceMeta>,
    pub roles: Lister<RoleMeta>,
    /// `None` under `--allow-unguarded`.
    guard: Option<(
        Lister<ValidatingAdmissionPolicy>,
        Lister<ValidatingAdmissionPolicyBinding>,
    )>,
}

impl Shared {
    #[crdsmith::rbac(resource = Namespace, verbs(list, watch))]
    #[crdsmith::rbac(resource = ClusterRole, verbs(list, watch))]
    #[crdsmith::rbac(
        group = "admissionregistration.k8s.io",
        resources = ["validatingadmissionpolicies", "validatingadmissionpolicybindings"],
        resource_names = ["no-escalation.rbac.crdsmith.io"],
        verbs(get, list, watch)
    )]
    pub fn new(informers: &InformerFactory, guarded: bool) -> Result<Self> {
        let by_name = || WatchOptions::default().fields(format!("metadata.name={}", guard::NAME));
        let guard = if guarded {
            Some((
                informers.informer_with(by_name())?.lister(),
                informers.informer_with(by_name())?.lister(),
            ))
        } else {
            None
        };
        Ok(Self {
            namespaces: without_annotations(informers),
            roles: without_annotations(informers),
            guard,
        })
    }

    pub fn is_guarded(&self) -> bool {
        self.guard.is_some()
    }

    /// Why nothing may be granted, as far as the caches know.
    pub fn guard_gap(&self) -> Option<String> {
        let (policies, bindings) = self.guard.as_ref()?;
        let key = Key::cluster(guard::NAME);
        guard::gap(policies.get(&key).as_deref(), bindings.get(&key).as_deref())
    }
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
    pub shared: Shared,
    pub templates: Lister<T>,
    bindings: Index<T::Binding>,
}

impl<T: Template> Caches<T> {
    pub fn new(informers: &InformerFactory, shared: Shared) -> Result<Self> {
        // Every binding, not only the labelled: one that loses its labels must still be revoked.
        let bindings =
            informers.informer_with::<T::Binding>(WatchOptions::default().keep_managed_fields())?;
        let bindings = bindings
            .transform(Binding::shed)
            .index(|binding| binding.template().map(|key| key.to_string()));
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

    pub fn controller<R: Reconciler<Object = T>>(
        self,
        name: &str,
        reconciler: fn(Self) -> R,
    ) -> Controller<R> {
        let (templates, guarded) = (self.templates.clone(), self.shared.is_guarded());
        let keys_where = move |wanted: &dyn Fn(&T) -> bool| -> Vec<Key> {
            templates
                .list()
                .iter()
                .filter(|template| wanted(template))
                .map(|template| Key::of(&**template))
                .collect()
        };
        let [for_namespace, for_role, for_policy, for_policy_binding] =
            std::array::from_fn(|_| keys_where.clone());
        let controller = Controller::new(name, reconciler(self))
            .workers(4)
            // A revocation that failed can't wait the usual quarter of an hour.
            .backoff(Duration::from_millis(100), Duration::from_secs(30))
            // This also wakes the key of a template that is gone, which is how orphans are swept.
            .watches(T::Binding::template)
            .watches_changes(move |old: Option<&NamespaceMeta>, new| {
                for_namespace(&|template| {
                    let reach = template.reach();
                    let view = |namespace: Option<&NamespaceMeta>| {
                        namespace.map_or((false, false), |namespace| {
                            (reach.selects(namespace), reach.admits(namespace))
                        })
                    };
                    view(old) != view(new)
                })
            })
            .watches(move |role: &RoleMeta| {
                for_role(&|template| role.metadata.name.as_deref() == Some(template.role()))
            });
        if !guarded {
            return controller;
        }
        controller
            .watches(move |_: &ValidatingAdmissionPolicy| for_policy(&|_| true))
            .watches(move |_: &ValidatingAdmissionPolicyBinding| for_policy_binding(&|_| true))
    }
}
