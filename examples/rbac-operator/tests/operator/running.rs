//! The manifests, and several replicas.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Pod, Service};

use crate::objects::spec;
use crate::world::*;

const SYSTEM: &str = "rbac-operator-system";

async fn deployment(w: &World) -> Value {
    w.api::<Deployment>(SYSTEM)
        .get("rbac-operator")
        .await
        .unwrap()
        .data["spec"]
        .take()
}

#[tokio::test]
async fn the_deployment_is_admitted_and_is_what_the_crd_calls() {
    let Some(w) = World::shared().await else {
        return;
    };
    let mut deployment = deployment(&w).await;
    assert_eq!(deployment["replicas"], 2);
    let mut pod = deployment["template"].take();
    let container = &pod["spec"]["containers"][0];
    assert_eq!(container["readinessProbe"]["httpGet"]["path"], "/readyz");
    assert_eq!(container["livenessProbe"]["httpGet"]["path"], "/healthz");

    let mut crds = crdsmith::crds().into_iter();
    let called = crds
        .find_map(|crd| crd.spec.conversion?.webhook?.client_config?.service)
        .unwrap();
    let service = w
        .api::<Service>(&called.namespace)
        .get(&called.name)
        .await
        .unwrap()
        .data["spec"]
        .take();
    assert_eq!(
        (&*called.namespace, &service["selector"]),
        (SYSTEM, &pod["metadata"]["labels"])
    );
    assert_eq!(service["ports"][0]["port"], called.port.unwrap_or(443));

    // The namespace enforces the restricted Pod Security level, which takes a non-root user among other things.
    pod["metadata"]["name"] = json!("replica");
    w.create::<Pod>(SYSTEM, pod).await;
}

#[tokio::test]
async fn the_samples_grant_what_they_say() {
    let Some(w) = World::shared().await else {
        return;
    };
    w.plane
        .kubectl(
            &["apply", "--server-side", "-f", &format!("{CONFIG}/samples")],
            "",
        )
        .unwrap();
    for (group, scope) in [
        ("shop-developers", "--namespace=shop-prod"),
        ("auditors", "--all-namespaces"),
    ] {
        let can_i = [
            "auth",
            "can-i",
            "list",
            "pods",
            scope,
            "--as=somebody",
            "--as-group",
            group,
        ];
        eventually("the group can view", async || w.plane.kubectl(&can_i, "")).await;
    }
}

#[tokio::test]
async fn a_standby_takes_over_from_a_killed_leader() {
    let Some(w) = World::alone().await else {
        return;
    };
    w.kill_operator();
    let flags = [
        "--leader-elect",
        "--leader-elect-lease-duration=11s",
        "--leader-elect-renew-deadline=10s",
        "--leader-elect-retry-period=500ms",
    ];
    assert_eq!(
        deployment(&w).await["template"]["spec"]["containers"][0]["args"][0],
        flags[0]
    );
    let leader = w.spawn_operator(&flags).await;
    let home = w.namespace("home", None).await;
    let ada = w.name("ada");
    let template = w
        .template(&home, "t", spec("pods", &[&ada], Value::Null))
        .await;
    template.binds(&[&home]).await;
    let holder = async || {
        w.api::<Lease>(SYSTEM)
            .get("rbac-operator")
            .await
            .unwrap()
            .data["spec"]["holderIdentity"]
            .take()
    };
    let first = holder().await;

    let _standby = w.spawn_operator(&flags).await;
    drop(leader);
    template.delete().await;
    template.gone().await;
    w.loses(&ada, "pods", &home).await;
    assert_ne!(holder().await, first);
}
