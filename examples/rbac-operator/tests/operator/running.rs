//! The manifests, and several replicas.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::coordination::v1::Lease;

use crate::world::*;

const SYSTEM: &str = "rbac-operator-system";

async fn deployment(w: &World) -> Value {
    w.api::<Deployment>(SYSTEM).get("rbac-operator").await.unwrap().data["spec"].take()
}

#[tokio::test]
async fn the_samples_grant_what_they_say() {
    let Some(w) = World::shared().await else { return };
    w.plane.kubectl(&["apply", "--server-side", "-f", &format!("{CONFIG}/samples")], "").unwrap();
    for (group, scope) in [("shop-developers", "--namespace=shop-prod"), ("auditors", "--all-namespaces")] {
        let can_i = ["auth", "can-i", "list", "pods", scope, "--as=somebody", "--as-group", group];
        eventually("the group can view", async || w.plane.kubectl(&can_i, "")).await;
    }
}

#[tokio::test]
async fn a_standby_takes_over_from_a_killed_leader() {
    let Some(w) = World::alone().await else { return };
    w.kill_operator();
    let flags = [
        "--leader-elect",
        "--leader-elect-lease-duration=11s",
        "--leader-elect-renew-deadline=10s",
        "--leader-elect-retry-period=500ms",
    ];
    assert_eq!(deployment(&w).await["template"]["spec"]["containers"][0]["args"][0], flags[0]);
    let leader = w.spawn_operator(&flags).await;
    let (home, ada) = (w.namespace("home", None).await, w.name("ada"));
    let template = w.template(&home, "t", spec("pods", &[&ada], Value::Null)).await;
    template.binds(&[&home]).await;
    let holder =
        async || w.api::<Lease>(SYSTEM).get("rbac-operator").await.unwrap().data["spec"]["holderIdentity"].take();
    let first = holder().await;

    let _standby = w.spawn_operator(&flags).await;
    drop(leader);
    template.delete().await;
    template.gone().await;
    w.loses(&ada, "pods", &home).await;
    assert_ne!(holder().await, first);
}
