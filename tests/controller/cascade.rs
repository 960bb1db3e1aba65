//! An owner that is being deleted adopts nothing, and makes nothing.

use crdsmith::controller::{Action, Controller, Operation, ResourceExt};
use crdsmith_tests::{ControlPlane, eventually};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ListParams;
use serde_json::json;

use crate::world::{Widget, World, config_map, logic};

#[tokio::test]
async fn orphans_outlive_their_owners_and_the_real_collector() {
    let Some(plane) = ControlPlane::start_or_skip() else {
        return;
    };
    let world = World::on(&plane).await;
    plane.start_controllers().unwrap();
    let keeper = logic(async |widget, ctx| {
        let child = config_map(&widget.namespace().unwrap(), &widget.name_any());
        ctx.create_or_update(&*widget, child, |_| {}).await?;
        Ok(Action::done())
    });
    let _running = world.run(
        Controller::new("keeper", keeper)
            .owns::<ConfigMap>()
            .workers(4),
    );
    for number in 0..15 {
        world.widget(&format!("w{number}")).await;
    }
    let children = async || {
        world
            .api::<ConfigMap>()
            .list(&ListParams::default())
            .await
            .unwrap()
            .items
    };
    eventually("each has its child", async || children().await.len() == 15).await;

    let mut delete = plane.kubectl_command();
    delete.args([
        "delete",
        "widgets",
        "--all",
        "--cascade=orphan",
        "-n",
        &world.namespace,
    ]);
    let deleted = tokio::task::spawn_blocking(move || delete.output().unwrap());
    assert!(deleted.await.unwrap().status.success());
    let orphans = children().await;
    assert_eq!(orphans.len(), 15);
    assert!(
        orphans
            .iter()
            .all(|orphan| orphan.owner_references().is_empty())
    );
}

/// A copy from before the deletion, as a cache that lags would give, and one from after.
pub async fn going_owner(world: &World<'_>) -> [Widget; 2] {
    world.raw_widget(
        json!({ "name": "owner", "finalizers": ["a.io/x"] }),
        json!({}),
    );
    let stale = world.api::<Widget>().get("owner").await.unwrap();
    world.kubectl(&[
        "delete",
        "widget/owner",
        "--wait=false",
        "--cascade=foreground",
    ]);
    [stale, world.api::<Widget>().get("owner").await.unwrap()]
}

#[tokio::test]
async fn a_going_owner_neither_adopts_nor_creates_even_if_its_copy_is_stale() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    world.create(&config_map(&world.namespace, "orphan")).await;
    for owner in going_owner(&world).await {
        for name in ["orphan", "missing"] {
            let initial = config_map(&world.namespace, name);
            let (_, operation) = ctx.create_or_update(&owner, initial, |_| {}).await.unwrap();
            assert_eq!(operation, Operation::Unchanged, "{name}");
        }
    }
    assert_eq!(world.writes("configmaps").await, 0);
}
