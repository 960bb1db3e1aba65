//! Objects that the server stores, and that Rust can't decode as they stand.

use crdsmith::controller::{InformerFactory, Operation, PartialObjectMeta, ResourceExt};
use crdsmith_envtest::__private::{nested, odd_metadata_patches};
use crdsmith_tests::eventually;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::Patch;
use serde_json::json;

use crate::world::{Running, Widget, World, config_map, idle, logged};

const API_VERSION: &str = "controller.crdsmith.io/v1";

fn deep_at(path: &str) -> String {
    format!(
        r#"[{{"op":"add","path":"{path}","value":{}}}]"#,
        nested("a", 3000)
    )
}

/// serde_json gives this key a meaning of its own.
fn reserved_key_at(path: &str) -> String {
    format!(r#"[{{"op":"add","path":"{path}","value":{{"$serde_json::private::RawValue":"["}}}}]"#)
}

#[tokio::test]
async fn no_metadata_and_no_unknown_field_keeps_an_object_out_of_a_list_or_a_watch() {
    let Some(world) = World::new().await else {
        return;
    };
    let mut patches = Vec::from(odd_metadata_patches(API_VERSION));
    patches.push(reserved_key_at("/spec/reserved"));
    let store_all = async |stage: &str| {
        for (number, patch) in patches.iter().enumerate() {
            let name = format!("{stage}-{number}");
            world.widget(&name).await;
            world.spoil(&format!("widget/{name}"), patch);
        }
    };
    store_all("listed").await;
    let far_off = ["get", "widget/listed-0", "-ojson", "--show-managed-fields"];
    assert!(world.kubectl(&far_off).contains("9999-12-31"));

    let (controller, passes) = logged("odd", idle());
    let mut manager = world.manager();
    let widgets = manager.informers().lister::<Widget>();
    let heads = manager.informers().lister::<PartialObjectMeta<Widget>>();
    manager.add(controller);
    let _running = Running::start(manager);
    passes.sees("listed-11", 1).await;
    store_all("watched").await;
    world.widget("last").await;
    passes.sees("last", 1).await;

    assert_eq!(widgets.list().len(), 2 * patches.len() + 1);
    eventually("the metadata is in", async || {
        heads.keys() == widgets.keys()
    })
    .await;
    assert!(heads.undecodable().is_empty());
}

#[tokio::test]
async fn what_is_nested_too_deep_is_reported_and_can_be_patched_and_deleted() {
    let Some(world) = World::new().await else {
        return;
    };
    let metadata = json!({ "name": "deep", "labels": { "team": "red" } });
    world.raw_widget(metadata, json!({}));
    world.spoil("widget/deep", &odd_metadata_patches(API_VERSION)[0]);
    world.spoil("widget/deep", &deep_at("/spec/mode"));
    let factory = InformerFactory::new(world.plane.client(), world.watch());
    let lister = factory.lister::<Widget>();
    factory.start();
    let deep = eventually("it is reported", async || lister.undecodable().pop()).await;
    assert_eq!(deep.name_any(), "deep");
    assert_eq!(deep.labels()["team"], "red");
    assert!(deep.uid().is_some());

    let (ctx, _running) = world.context().await;
    let relabel = Patch::Merge(json!({ "metadata": { "labels": { "team": "blue" } } }));
    let key = world.key("deep");
    let patched: PartialObjectMeta<Widget> = ctx.patch(&key, &relabel).await.unwrap();
    assert_eq!(patched.labels()["team"], "blue");
    assert!(ctx.add_finalizer(&*deep, "a.io/x").await.unwrap());
    assert!(ctx.delete(&*deep).await.unwrap());
    assert!(ctx.remove_finalizer(&*deep, "a.io/x").await.unwrap());
    eventually("it is gone", async || lister.keys().is_empty()).await;
}

#[tokio::test]
async fn reads_and_the_answers_to_writes_get_past_odd_parts() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    world.spoil("widget/a", &odd_metadata_patches(API_VERSION)[4]);
    world.spoil("widget/a", &deep_at("/spec/unknown"));
    world.spoil("widget/a", &reserved_key_at("/spec/reserved"));
    let deep_status = format!(r#"{{"status":{{"unknown":{}}}}}"#, nested("b", 3000));
    world.patch_status("widget/a", &deep_status);
    world.kubectl(&["create", "configmap", "child", "--from-literal=k=old"]);
    world.spoil("configmap/child", &odd_metadata_patches("v1")[0]);

    let (ctx, _running) = world.context().await;
    let widget: Widget = ctx.get(&world.key("a")).await.unwrap().unwrap();
    let finish =
        |copy: &mut Widget| copy.status.get_or_insert_default().phase = Some("Done".into());
    assert!(ctx.update_status(&widget, finish).await.unwrap());
    let fill = |map: &mut ConfigMap| map.data = Some([("k".into(), "v".into())].into());
    let initial = config_map(&world.namespace, "child");
    let (child, operation) = ctx.create_or_update(&widget, initial, fill).await.unwrap();
    assert_eq!(operation, Operation::Updated);
    ctx.replace(&child).await.unwrap();

    let status = world.kubectl(&["get", "widget/a", "-ojsonpath={.status}"]);
    assert!(status == format!(r#"{{"phase":"Done","unknown":{}}}"#, nested("b", 3000)));
}

#[tokio::test]
async fn an_odd_lease_is_taken_renewed_and_released() {
    let Some(world) = World::new().await else {
        return;
    };
    let far_off = "9999-12-31T00:00:00.000000Z";
    let spec = json!({ "holderIdentity": "other", "leaseDurationSeconds": 1, "acquireTime": far_off, "renewTime": far_off });
    let lease = json!({ "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": { "name": "tester" }, "spec": spec });
    world.create_raw(&lease);
    world.spoil(
        "lease/tester",
        &odd_metadata_patches("coordination.k8s.io/v1")[4],
    );

    let mut options = world.options();
    options.leader_elect = true;
    let running = Running::start(world.manager_with(options));
    running
        .shows_metric(r#"leader_election_master_status{name="tester"} 1"#)
        .await;
    let shown = |field: &str| {
        world.kubectl(&[
            "get",
            "lease/tester",
            &format!("-ojsonpath={{.spec.{field}}}"),
        ])
    };
    let taken = shown("renewTime");
    eventually("it is renewed", async || shown("renewTime") != taken).await;
    running.stop().await.unwrap();
    assert_eq!(shown("holderIdentity"), "");
}
