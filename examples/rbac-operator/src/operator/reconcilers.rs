//! Where the two kinds differ: how a template's bindings end.
//!
//! A cluster-wide template owns its binding, so the garbage collector removes that, unless a
//! finalizer holds the template. An owner reference can't cross namespaces, so a namespaced
//! template has a finalizer, which holds it until the operator has removed its bindings. While a
//! template lives, both kinds make the same pass.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdsmith::controller::{
    Action, Context, Controller, Key, Object, PartialObjectMeta, Reconciler, ResourceExt, Result,
    is_controlled_by,
};
use crdsmith::kube::api::{ListParams, Patch};
use serde_json::json;

use super::caches::Caches;
use super::pass::{LOOK_AGAIN, announce, converge, next_action};
use super::{steps, wakes};
use crate::api::v1::{ClusterRoleBindingTemplate, RoleBindingTemplate};
use crate::decide::binding::{self, Binding, ClusterRoleBinding, RoleBinding};
use crate::decide::plan::{Plan, Standing};
use crate::decide::report::{Hold, Report};

const FINALIZER: &str = "rbac.crdsmith.io/bindings";
/// What `--cascade=orphan` puts on an owner.
const ORPHAN: &str = "orphan";

type TemplateMeta = PartialObjectMeta<RoleBindingTemplate>;

/// Reconciles RoleBindingTemplates, whose bindings a finalizer removes.
pub struct Templates {
    caches: Caches<RoleBindingTemplate>,
}

impl Reconciler for Templates {
    type Object = RoleBindingTemplate;

    #[crdsmith::rbac(resource = RoleBindingTemplate, verbs(get, list, watch, patch))]
    #[crdsmith::rbac(resource = RoleBindingTemplate, subresource = "status", verbs(patch))]
    #[crdsmith::rbac(resource = RoleBinding, verbs(list, watch, create, patch, delete))]
    async fn reconcile(&self, template: Arc<RoleBindingTemplate>, ctx: &Context) -> Result<Action> {
        if template.metadata.deletion_timestamp.is_some() {
            return self.finalize(&*template, ctx).await;
        }
        // Nothing is granted that might not be cleaned up, but a template that refuses the
        // finalizer still revokes.
        let added = ctx.add_finalizer(&*template, FINALIZER).await;
        let hold = added.as_ref().err().map(|error| {
            let message = format!("the finalizer can't be added: {error}");
            Hold::new("NoFinalizer", message)
        });
        let action = converge(&self.caches, &template, hold, ctx).await;
        added?;
        action
    }

    /// Sweeps what a template left when its finalizer was taken off by hand.
    async fn deleted(&self, key: &Key, ctx: &Context) -> Result<Action> {
        let orphans = self.caches.bindings(key);
        let has_work = orphans
            .iter()
            .any(|binding| binding.is_ours() && !binding.is_spent());
        if !has_work {
            return Ok(Action::done());
        }
        // The cache may show a new template's bindings before it shows the template.
        if ctx.get::<TemplateMeta>(key).await?.is_some() {
            return Ok(LOOK_AGAIN);
        }
        let mut report = Report::default();
        remove(orphans, &mut report, ctx).await;
        if let Some(changes) = report.changes() {
            tracing::info!("the template is gone: {changes}");
        }
        next_action(&report)
    }

    async fn undecodable(&self, template: Arc<TemplateMeta>, ctx: &Context) -> Result<Action> {
        if template.metadata.deletion_timestamp.is_some() {
            return self.finalize(&*template, ctx).await;
        }
        drop_status(&*template, ctx).await
    }
}

impl Templates {
    /// The controller of this kind.
    pub fn controller(caches: Caches<RoleBindingTemplate>) -> Controller<Self> {
        let reconciler = Self {
            caches: caches.clone(),
        };
        wakes::controller("rolebindingtemplate", &caches, reconciler)
    }

    /// Removes the template's bindings and, once all are gone, its finalizer.
    async fn finalize(&self, template: &impl Object, ctx: &Context) -> Result<Action> {
        let key = Key::of(template);
        // A cache that still shows this template may already show the bindings of the next of its
        // name.
        let live = ctx.get::<TemplateMeta>(&key).await?;
        if live.is_none_or(|live| live.uid() != template.uid()) {
            return Ok(Action::done());
        }

        let mut report = Report::default();
        remove(self.caches.bindings(&key), &mut report, ctx).await;
        // The cache may lack what an earlier leader made last.
        let listing = remove_uncached(&key, &mut report, ctx).await;
        announce(template, &report, ctx);
        listing?;

        if let Some(failures) = report.failures() {
            ctx.warning(template, "CleanupFailed", failures);
        } else if report.overtaken.is_empty() {
            ctx.remove_finalizer(template, FINALIZER).await?;
        }
        next_action(&report)
    }
}

/// Deletes those of `bindings` that are ours.
async fn remove<B: Binding + Default>(bindings: Vec<Arc<B>>, report: &mut Report, ctx: &Context) {
    let nothing = B::default();
    let plan = Plan::new(&nothing, BTreeMap::new(), Standing::Cleared, bindings);
    steps::run(ctx, &nothing, plan.steps, |_| false, report).await;
}

/// Deletes the template's bindings that the server still lists, but for those tried already.
///
/// If the listing breaks off, what it has found is deleted all the same.
async fn remove_uncached(template: &Key, report: &mut Report, ctx: &Context) -> Result<()> {
    let mut untried = Vec::new();
    let listing = list_into::<RoleBinding>(&mut untried, template, ctx).await;
    untried.retain(|binding| !report.is_unfinished_in(binding.scope()));
    remove(untried, report, ctx).await;
    listing
}

/// Adds the bindings of the template's name, as the server has them.
async fn list_into<B: Binding>(
    bindings: &mut Vec<Arc<B>>,
    template: &Key,
    ctx: &Context,
) -> Result<()> {
    let by_name =
        ListParams::default().fields(&format!("metadata.name={}", binding::name(template)));
    let add = |listed: Result<B, _>| {
        if let Ok(mut binding) = listed {
            binding.shed();
            bindings.push(Arc::new(binding));
        }
    };
    Ok(ctx.for_each(None, &by_name, add).await?)
}

/// Reconciles ClusterRoleBindingTemplates, whose binding the garbage collector removes.
pub struct ClusterTemplates {
    caches: Caches<ClusterRoleBindingTemplate>,
}

impl Reconciler for ClusterTemplates {
    type Object = ClusterRoleBindingTemplate;

    #[crdsmith::rbac(resource = ClusterRoleBindingTemplate, verbs(get, list, watch))]
    #[crdsmith::rbac(resource = ClusterRoleBindingTemplate, subresource = "status", verbs(patch))]
    #[crdsmith::rbac(resource = ClusterRoleBindingTemplate, subresource = "finalizers", verbs(update))]
    #[crdsmith::rbac(resource = ClusterRoleBinding, verbs(list, watch, create, patch, delete))]
    async fn reconcile(
        &self,
        template: Arc<ClusterRoleBindingTemplate>,
        ctx: &Context,
    ) -> Result<Action> {
        let is_deleting = template.metadata.deletion_timestamp.is_some();
        if is_deleting && let Some(action) = revoke_unless_orphaned(&*template, ctx).await? {
            return Ok(action);
        }
        let hold = is_deleting.then(|| Hold::new("Deleting", "the template is being deleted"));
        converge(&self.caches, &template, hold, ctx).await
    }

    async fn undecodable(
        &self,
        template: Arc<PartialObjectMeta<ClusterRoleBindingTemplate>>,
        ctx: &Context,
    ) -> Result<Action> {
        if template.metadata.deletion_timestamp.is_some() {
            revoke_unless_orphaned(&*template, ctx).await?;
        }
        drop_status(&*template, ctx).await
    }
}

impl ClusterTemplates {
    /// The controller of this kind.
    pub fn controller(caches: Caches<ClusterRoleBindingTemplate>) -> Controller<Self> {
        let reconciler = Self {
            caches: caches.clone(),
        };
        wakes::controller("clusterrolebindingtemplate", &caches, reconciler)
    }
}

/// Deletes the binding of a cluster-wide template that is being deleted, which the garbage collector
/// would leave for as long as a finalizer holds the template. Says what next, if there was one.
async fn revoke_unless_orphaned(template: &impl Object, ctx: &Context) -> Result<Option<Action>> {
    // The collector takes this finalizer off only after the owner reference, so the binding is read
    // after the template, and from the server.
    if template.finalizers().iter().any(|name| name == ORPHAN) {
        return Ok(None);
    }
    let mut owned = Vec::new();
    list_into::<ClusterRoleBinding>(&mut owned, &Key::of(template), ctx).await?;
    owned.retain(|binding| is_controlled_by(template, &**binding) && !binding.is_spent());
    if owned.is_empty() {
        return Ok(None);
    }
    let mut report = Report::default();
    remove(owned, &mut report, ctx).await;
    announce(template, &report, ctx);
    next_action(&report).map(Some)
}

/// Removes the status of a template that doesn't decode.
///
/// If the fault was in the status, the template now decodes, so no forged status can stop a
/// revocation. If not, it at least stops claiming to be ready.
async fn drop_status<K: Object>(template: &K, ctx: &Context) -> Result<Action> {
    let patch = Patch::Merge(json!({
        "metadata": {"resourceVersion": template.resource_version()},
        "status": null,
    }));
    ctx.patch_status::<K>(&Key::of(template), &patch).await?;
    Ok(Action::done())
}
