//! The walk of `docs/versions.md`, by server-side apply and with the operator running.

use std::marker::PhantomData;
use std::process::ExitCode;
use std::sync::Arc;

use crdsmith::controller::{
    Action, Context, Controller, Manager, Object, Options, Reconciler, Result,
};
use crdsmith_tests::eventually;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::{Patch, PatchParams};
use serde_json::json;
use tokio::task::JoinSet;

use super::meaning::contents;
use super::{WORKERS, v1, v1beta1};
use crate::migrate::{migrate, stored_versions};
use crate::support::{Cluster, crd, local_options, stored_as};

const OLD: &str = "v1beta1";
const NEW: &str = "v1";

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Step {
    Alone,
    Added,
    Switched,
    Deprecated,
    Unserved,
    Removed,
}

impl Step {
    /// What `gen-crds` writes at this step.
    fn crd(self) -> Crd {
        let storage = if self < Self::Switched { OLD } else { NEW };
        let mut crd = stored_as(crd(WORKERS), storage);
        crd.spec.versions.retain(|version| match &*version.name {
            OLD => self != Self::Removed,
            NEW => self != Self::Alone,
            _ => false,
        });
        for old in crd
            .spec
            .versions
            .iter_mut()
            .filter(|version| version.name == OLD)
        {
            old.deprecated = (self >= Self::Deprecated).then_some(true);
            old.served = self < Self::Unserved;
        }
        if crd.spec.versions.len() == 1 {
            crd.spec.conversion = None;
        }
        crd
    }
}

/// Says which generation it has seen.
struct Observer<K>(PhantomData<K>);

impl<K: Object> Reconciler for Observer<K> {
    type Object = K;

    async fn reconcile(&self, worker: Arc<K>, ctx: &Context) -> Result<Action> {
        let status = json!({ "observedGeneration": worker.meta().generation });
        ctx.apply_status(&*worker, status).await?;
        Ok(Action::done())
    }
}

struct Team {
    cluster: Cluster,
    operator: JoinSet<Result<()>>,
    replicas: u8,
}

impl Team {
    /// Replaces the operator with one that reconciles `K`, and serves the webhook.
    async fn deploy<K: Object>(&mut self) {
        self.operator.shutdown().await;
        let mut options = Options::default();
        options.http_addr = None;
        options.system_namespace = Some(self.cluster.namespace.clone());
        options.webhook = local_options();
        let mut manager =
            Manager::with_client("operator", options, self.cluster.plane.client()).unwrap();
        manager.add(Controller::new("worker", Observer::<K>(PhantomData)));
        self.operator
            .spawn(manager.run_until(std::future::pending()));
    }

    async fn kubectl(&self, args: &'static [&'static str], step: Step) -> Result<String, String> {
        let file = json!(step.crd()).to_string();
        let args = [args, &["-f", "-"]].concat();
        let run = move |plane: &crdsmith_tests::ControlPlane| {
            plane
                .kubectl(&args, &file)
                .map_err(|error| error.to_string())
        };
        self.cluster.blocking(run).await
    }

    async fn try_install(&self, step: Step) -> Result<String, String> {
        self.kubectl(&["apply", "--server-side"], step).await
    }

    /// Installs the step's CRD, and sees that a change made in `version` is reconciled and that
    /// each served version shows all of the worker.
    async fn reach(&mut self, step: Step, version: &str) {
        self.try_install(step).await.unwrap();
        self.replicas += 1;
        let spec_in = |version: &str| {
            let (mut spec, _) = contents(version);
            let replicas = if version == OLD {
                "/replicas"
            } else {
                "/scaling/replicas"
            };
            *spec.pointer_mut(replicas).unwrap() = self.replicas.into();
            spec
        };
        // Only this manager's part is applied, so that the rest has to last by itself.
        let own = match version {
            OLD => json!({ "replicas": self.replicas }),
            _ => json!({ "scaling": { "replicas": self.replicas } }),
        };
        let patch = Patch::Apply(self.cluster.object(version, own));
        let params = PatchParams::apply("gitops").force();
        let api = self.cluster.api(version);
        eventually("the change is taken", async || {
            api.patch("front", &params, &patch).await
        })
        .await;
        for served in step
            .crd()
            .spec
            .versions
            .iter()
            .filter(|version| version.served)
        {
            let api = self.cluster.api(&served.name);
            let is_reconciled = async || {
                let worker = json!(api.get("front").await.ok()?);
                (worker["status"]["observedGeneration"] == worker["metadata"]["generation"])
                    .then_some(worker)
            };
            let worker = eventually("the change is reconciled", is_reconciled).await;
            // It was created in the old version, which has no more than this.
            if served.name == OLD {
                assert_eq!(worker["spec"], spec_in(OLD), "{step:?}");
            } else {
                assert_eq!(
                    worker["spec"]["scaling"],
                    json!({ "replicas": self.replicas, "surge": 255 })
                );
                assert_eq!(
                    worker["spec"]["deletion"],
                    spec_in(NEW)["deletion"],
                    "{step:?}"
                );
            }
        }
        // The operator has given up the bundle, so the next apply may take it away.
        let owns_no_bundle = async || {
            let installed = self.cluster.installed().await;
            !json!(installed.metadata.managed_fields)
                .to_string()
                .contains("f:caBundle")
        };
        eventually("nobody owns the bundle", owns_no_bundle).await;
    }

    async fn migrate_to(&self, version: &str) {
        assert_eq!(migrate(&self.cluster, &[WORKERS]).await, ExitCode::SUCCESS);
        assert_eq!(stored_versions(&self.cluster).await, [version]);
    }
}

#[tokio::test]
async fn a_version_is_added_retired_and_removed_and_each_step_rolls_back() {
    let Some(cluster) = Cluster::with(Step::Alone.crd()).await else {
        return;
    };
    let mut team = Team {
        cluster,
        operator: JoinSet::new(),
        replicas: 0,
    };
    team.kubectl(&["delete"], Step::Alone).await.unwrap();
    team.try_install(Step::Alone).await.unwrap();
    let create = async || team.cluster.try_apply("owner", OLD, contents(OLD).0).await;
    eventually("the worker is created", create).await;
    team.deploy::<v1beta1::Worker>().await;
    team.reach(Step::Alone, OLD).await;

    team.reach(Step::Added, NEW).await;
    team.migrate_to(OLD).await;
    team.reach(Step::Alone, OLD).await;
    team.reach(Step::Added, OLD).await;

    team.deploy::<v1::Worker>().await;
    team.reach(Step::Switched, NEW).await;
    team.reach(Step::Added, OLD).await;
    let refusal = team.try_install(Step::Alone).await.unwrap_err();
    assert!(refusal.contains("status.storedVersions"), "{refusal}");
    team.deploy::<v1beta1::Worker>().await;
    team.reach(Step::Added, OLD).await;
    team.migrate_to(OLD).await;
    team.reach(Step::Alone, OLD).await;
    team.reach(Step::Added, OLD).await;
    team.deploy::<v1::Worker>().await;
    team.reach(Step::Switched, OLD).await;

    team.reach(Step::Deprecated, OLD).await;
    team.reach(Step::Switched, OLD).await;
    team.reach(Step::Deprecated, OLD).await;

    team.reach(Step::Unserved, NEW).await;
    let refusal = team.try_install(Step::Removed).await.unwrap_err();
    assert!(refusal.contains("status.storedVersions"), "{refusal}");
    team.migrate_to(NEW).await;
    team.reach(Step::Deprecated, OLD).await;
    team.reach(Step::Unserved, NEW).await;
    team.migrate_to(NEW).await;

    team.reach(Step::Removed, NEW).await;
    team.reach(Step::Deprecated, NEW).await;
    team.reach(Step::Removed, NEW).await;
    assert_eq!(
        team.cluster
            .installed()
            .await
            .spec
            .conversion
            .unwrap()
            .webhook,
        None
    );
    let taken = team
        .cluster
        .try_apply(
            "intruder",
            NEW,
            json!({ "deletion": { "drainSeconds": 9 } }),
        )
        .await;
    let conflict = taken.unwrap_err().to_string();
    assert!(
        conflict.contains(r#""owner": .spec.deletion.drainSeconds"#),
        "{conflict}"
    );
}
