//! The conversion webhook in a manager, with no rights but those that `#[rbac(manager)]` generates.

use crdsmith::controller::{Api, Key, Manager};
use crdsmith_envtest::free_port;
use crdsmith_tests::eventually;
use k8s_openapi::api::coordination::v1::Lease;
use kube::CustomResourceExt;
use kube::api::PostParams;
use rbac_operator::api::{v1, v1alpha1};
use serde_json::json;

use crate::roles::generated;
use crate::world::{Running, World};

#[crdsmith::rbac(manager = "converter", role_name = "converter")]
#[crdsmith::rbac(resource = v1::RoleBindingTemplate, role_name = "converter", verbs(list, watch))]
#[tokio::test]
async fn a_standby_serves_conversions_before_its_caches_can_sync() {
    let Some(world) = World::new().await else {
        return;
    };
    let plane = world.plane;
    let system = "converter-system";
    let _ = plane.kubectl(&["create", "namespace", system], "");
    let roles = generated(module_path!());
    let name = v1::RoleBindingTemplate::crd_name();
    assert_eq!(
        roles[0]["rules"][0]["resourceNames"],
        json!([name]),
        "it may patch no other CRD"
    );
    for role in roles {
        plane
            .kubectl(&["create", "-f", "-"], &role.to_string())
            .unwrap();
    }
    for binding in [
        ["clusterrolebinding", "--clusterrole=converter"],
        ["rolebinding", "--role=converter"],
    ] {
        plane
            .kubectl(
                &[
                    "create",
                    binding[0],
                    "converter",
                    binding[1],
                    "--user=converter",
                    "-n",
                    system,
                ],
                "",
            )
            .unwrap();
    }
    let crd = crdsmith::crds()
        .into_iter()
        .find(|crd| crd.metadata.name.as_deref() == Some(name))
        .unwrap();
    plane.install_crds(&[crd]).await.unwrap();
    let spec =
        serde_json::from_value(json!({ "clusterRoleName": "view", "subjects": [] })).unwrap();
    world
        .api()
        .create(
            &PostParams::default(),
            &v1::RoleBindingTemplate::new("a", spec),
        )
        .await
        .unwrap();
    let held = json!({ "holderIdentity": "other", "leaseDurationSeconds": 3600 });
    let lease: Lease =
        serde_json::from_value(json!({ "metadata": { "name": "converter" }, "spec": held }))
            .unwrap();
    Api::namespaced(plane.client(), system)
        .create(&PostParams::default(), &lease)
        .await
        .unwrap();

    let mut options = world.options();
    options.leader_elect = true;
    options.no_webhook = false;
    options.system_namespace = None;
    options.webhook.addr = ([127, 0, 0, 1], free_port().unwrap()).into();
    options.webhook.url = Some(format!("https://{}/convert", options.webhook.addr));
    let manager = Manager::with_client(
        "converter",
        options,
        plane.user("converter", &[]).unwrap().client(),
    )
    .unwrap();
    // The object is stored as v1, so this list needs the webhook.
    let old = manager
        .informers()
        .lister::<v1alpha1::RoleBindingTemplate>();
    let running = Running::start(manager);
    eventually("it is ready", async || {
        running.get("/readyz").await.0 == 200
    })
    .await;
    assert_eq!(
        old.get(&Key::namespaced(&world.namespace, "a"))
            .unwrap()
            .spec
            .role_name,
        "view"
    );
    running
        .shows_metric(r#"leader_election_master_status{name="converter"} 0"#)
        .await;
    for series in [
        r#"controller_runtime_webhook_requests_total{webhook="/convert",code="200"}"#,
        r#"controller_runtime_webhook_latency_seconds_count{webhook="/convert"}"#,
    ] {
        running.measures(series, |count| count >= 1.0).await;
    }
    running
        .shows_metric(r#"controller_runtime_webhook_requests_in_flight{webhook="/convert"} 0"#)
        .await;
    plane
        .kubectl(
            &["get", "secret", "conversion-webhook-cert", "-n", system],
            "",
        )
        .unwrap();
    running.stop().await.unwrap();
}
