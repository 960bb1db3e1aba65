//! Where the two kinds differ: how a template's bindings end.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdsmith::controller::{
    Action, Api, Context, Key, Object, PartialObjectMeta, Reconciler, ResourceExt, Result,
};
use crdsmith::kube::api::{ApiResource, DynamicObject, ListParams, Patch, PatchParams};
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, RoleBinding};
use serde_json::json;

use super::caches::Caches;
use super::pass::{LOOK_AGAIN, announce, unfinished};
use super::{confirm, steps};
use crate::api::v1::{ClusterRoleBindingTemplate, RoleBindingTemplate};
use crate::decide::binding::{self, Binding};
use crate::decide::plan::{Standing, plan};
use crate::decide::report::{Hold, Report};

const FINALIZER: &str = "rbac.crdsmith.io/bindings";

/// Reconciles RoleBindingTemplates, whose bindings a finalizer removes.
pub struct Templates(pub Caches<RoleBindingTemplate>);

impl Reconciler for Templates {
    type Object = RoleBindingTemplate;

    #[crdsmith::rbac(resource = RoleBindingTemplate, verbs(get, list, watch, patch))]
    #[crdsmith::rbac(resource = RoleBindingTemplate, subresource = "status", verbs(patch))]
    #[crdsmith::rbac(resource = RoleBinding, verbs(list, watch, create, patch, delete))]
    async fn reconcile(&self, template: Arc<RoleBindingTemplate>, ctx: &Context) -> Result<Action> {
        if template.metadata.deletion_timestamp.is_some() {
            return self.finalize(&*template, ctx).await;
        }
        // Nothing is granted that might not be cleaned up, but a template that refuses the finalizer still revokes.
        let added = ctx.add_finalizer(&*template, FINALIZER).await;
        let refused = |error| Hold {
            reason: "NoFinalizer",
            message: format!("the finalizer can't be added: {error}"),
        };
        let action = self
            .0
            .converge(&template, added.as_ref().err().map(refused), ctx)
            .await;
        added.and(action)
    }

    /// Sweeps what a template left when its finalizer was taken off by hand.
    async fn deleted(&self, key: &Key, ctx: &Context) -> Result<Action> {
        let orphans = self.0.bindings(key);
        if !orphans
            .iter()
            .any(|binding| binding.is_ours() && !binding.is_spent())
        {
            return Ok(Action::done());
        }
        if ctx
            .get::<PartialObjectMeta<RoleBindingTemplate>>(key)
            .await?
            .is_some()
        {
            return Ok(LOOK_AGAIN);
        }
        let mut report = Report::default();
        remove(orphans, &mut report, ctx).await;
        report
            .changes()
            .inspect(|changes| tracing::info!("the template is gone: {changes}"));
        unfinished(&report)
    }

    async fn undecodable(
        &self,
        template: Arc<PartialObjectMeta<RoleBindingTemplate>>,
        ctx: &Context,
    ) -> Result<Action> {
        if template.metadata.deletion_timestamp.is_some() {
            self.finalize(&*template, ctx).await
        } else {
            drop_status(&*template, ctx).await
        }
    }
}

impl Templates {
    async fn finalize(&self, template: &impl Object, ctx: &Context) -> Result<Action> {
        let key = Key::of(template);
        let mut report = Report::default();
        // A cache that still shows this template may already show the bindings of the next of its name.
        let live = ctx
            .get::<PartialObjectMeta<RoleBindingTemplate>>(&key)
            .await?;
        if live.is_none_or(|live| live.uid() != template.uid()) {
            return Ok(Action::done());
        }
        remove(self.0.bindings(&key), &mut report, ctx).await;

        // The cache may lack what an earlier leader made last.
        let mut left = Vec::new();
        let by_name =
            ListParams::default().fields(&format!("metadata.name={}", binding::name(&key)));
        let listed = confirm::for_each(ctx, by_name, |binding: RoleBinding| {
            let tried = report.failed.contains_key(binding.place())
                || report.overtaken.contains(binding.place());
            left.extend((!tried).then(|| Arc::new(binding)));
        });
        let listed = listed.await;
        remove(left, &mut report, ctx).await;

        announce(template, &report, ctx);
        listed?;
        if let Some(failures) = report.failures() {
            ctx.warning(template, "CleanupFailed", failures);
        } else if report.overtaken.is_empty() {
            ctx.remove_finalizer(template, FINALIZER).await?;
        }
        unfinished(&report)
    }
}

/// Deletes those of `bindings` that are ours.
async fn remove(bindings: Vec<Arc<RoleBinding>>, report: &mut Report, ctx: &Context) {
    let nothing = RoleBinding::default();
    let steps = plan(&nothing, BTreeMap::new(), Standing::Cleared, bindings).steps;
    steps::run(ctx, &nothing, steps, |_| false, report).await;
}

/// Reconciles ClusterRoleBindingTemplates, whose binding the garbage collector removes.
pub struct ClusterTemplates(pub Caches<ClusterRoleBindingTemplate>);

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
        let deleting = |_| Hold {
            reason: "Deleting",
            message: "the template is being deleted".to_owned(),
        };
        self.0
            .converge(
                &template,
                template.metadata.deletion_timestamp.as_ref().map(deleting),
                ctx,
            )
            .await
    }

    async fn undecodable(
        &self,
        template: Arc<PartialObjectMeta<ClusterRoleBindingTemplate>>,
        ctx: &Context,
    ) -> Result<Action> {
        drop_status(&*template, ctx).await
    }
}

/// If the fault was in the status, the template now decodes, so no forged status can stop a revocation. If not, it at
/// least stops claiming to be ready.
async fn drop_status<K: Object>(template: &K, ctx: &Context) -> Result<Action> {
    let (client, resource) = (ctx.client().clone(), ApiResource::erase::<K>(&()));
    let api = match template.namespace() {
        Some(namespace) => Api::<DynamicObject>::namespaced_with(client, &namespace, &resource),
        None => Api::all_with(client, &resource),
    };
    let patch =
        json!({"metadata": {"resourceVersion": template.resource_version()}, "status": null});
    api.patch_status(
        &template.name_any(),
        &PatchParams::default(),
        &Patch::Merge(patch),
    )
    .await?;
    Ok(Action::done())
}
