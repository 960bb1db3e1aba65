//! What wakes a controller, and what doesn't.

use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Action, Context, Key, PartialObjectMeta, Reconciler, ResourceExt, Result,
    set_controller_reference, set_owner_reference,
};
use crdsmith_tests::eventually;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{Patch, PatchParams};
use serde_json::json;

use crate::world::{
    Gate, Log, Running, Widget, World, config_map, idle, is_sentinel, logged, logic,
};

#[tokio::test]
async fn only_a_controller_reference_wakes_the_owner() {
    let Some(world) = World::new().await else {
        return;
    };
    let boss = world.widget("boss").await;
    let friend = world.widget("friend").await;
    let (controller, passes) = logged("owner", idle());
    let _running = world.run(controller.owns::<ConfigMap>());
    world.settle(passes).await;

    let mut child = config_map(&world.namespace, "child");
    set_owner_reference(&friend, &mut child).unwrap();
    set_controller_reference(&boss, &mut child).unwrap();
    child.owner_references_mut()[1].api_version = "controller.crdsmith.io/v1alpha1".into();
    child.owner_references_mut()[1].block_owner_deletion = None;
    world.create(&child).await;
    passes.sees("boss", 2).await;
    // The old state names the owner, so it hears that it has lost its child.
    world
        .patch::<ConfigMap>("child", json!({ "metadata": { "ownerReferences": null } }))
        .await;
    passes.sees("boss", 3).await;
    world.settle(passes).await;
    assert_eq!(passes.count("friend"), 1);
}

#[tokio::test]
async fn a_watched_object_wakes_every_key_that_it_maps_to() {
    let Some(world) = World::new().await else {
        return;
    };
    let (controller, passes) = logged("mapper", idle());
    let (outside, keys) = futures::channel::mpsc::unbounded();
    let named = |map: &ConfigMap| -> Vec<Key> {
        map.labels()
            .keys()
            .map(|name| Key::namespaced(map.namespace().unwrap(), name))
            .collect()
    };
    let _running = world.run(controller.watches(named).watches_stream(keys));
    let mut map = config_map(&world.namespace, "map");
    map.labels_mut()
        .extend(["a", "b"].map(|name| (name.into(), String::new())));
    world.create(&map).await;
    passes.first(2).await;
    world
        .patch::<ConfigMap>(
            "map",
            json!({ "metadata": { "labels": { "a": null, "b": null, "c": "" } } }),
        )
        .await;
    passes.first(5).await;
    world.delete::<ConfigMap>("map").await;
    passes.sees("c", 2).await;
    outside.unbounded_send(world.key("d")).unwrap();
    passes.sees("d", 1).await;
    assert_eq!(["a", "b", "c"].map(|name| passes.count(name)), [2; 3]);
}

#[tokio::test]
async fn its_own_status_write_does_not_wake_a_controller_however_slow_the_pass() {
    let Some(world) = World::new().await else {
        return;
    };
    let (controller, passes) = logged(
        "stamper",
        logic(async |widget, ctx| {
            if !is_sentinel(&widget) {
                let phase = Some(Timestamp::now().as_nanosecond().to_string());
                ctx.update_status(&*widget, |copy| {
                    copy.status.get_or_insert_default().phase = phase.clone()
                })
                .await?;
            }
            if widget.name_any() == "slow" {
                // The watch reports the write before the pass ends.
                let cache = ctx.informers().lister::<Widget>();
                while cache
                    .get(&Key::of(&*widget))
                    .is_some_and(|cached| cached.status == widget.status)
                {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            }
            Ok(Action::requeue_after(Duration::from_hours(1)))
        }),
    );
    let _running = world.run(controller);
    for name in ["slow", "quick"] {
        world.widget(name).await;
        world.settle(passes).await;
        assert_eq!(passes.count(name), 1);

        // Somebody else's status write does, and so does a change that leaves the generation alone.
        let forged = Patch::Merge(json!({ "status": { "phase": "forged" } }));
        world
            .api::<Widget>()
            .patch_status(name, &PatchParams::default(), &forged)
            .await
            .unwrap();
        passes.sees(name, 2).await;
        world.touch(name).await;
        world.settle(passes).await;
        assert_eq!(passes.count(name), 3);
    }
}

#[tokio::test]
async fn a_time_that_every_pass_sets_is_written_only_with_another_change() {
    let Some(world) = World::new().await else {
        return;
    };
    let ticks = Log::<()>::new();
    let (controller, passes) = logged(
        "clock",
        logic(move |widget, ctx| async move {
            ticks.push(());
            let time = Time(Timestamp::from_second(ticks.all().len().try_into()?)?);
            ctx.update_status_ignoring(&*widget, &["lastSyncTime"], |copy| {
                let status = copy.status.get_or_insert_default();
                status.last_sync_time = Some(time.clone());
                status.phase = Some(widget.spec.interval.to_string());
            })
            .await?;
            Ok(Action::requeue_after(Duration::from_millis(20)))
        }),
    );
    world.widget("a").await;
    let _running = world.run(controller);
    passes.sees("a", 5).await;
    assert_eq!(world.writes("widgets").await, 1);
    let first = world.stored_widget("a")["status"]["lastSyncTime"].clone();
    world
        .patch::<Widget>("a", json!({ "spec": { "interval": 7 } }))
        .await;
    eventually("the phase follows", async || {
        world.stored_widget("a")["status"]["phase"] == "7"
    })
    .await;
    assert_ne!(world.stored_widget("a")["status"]["lastSyncTime"], first);
}

#[tokio::test]
async fn a_change_during_a_pass_is_not_lost_behind_the_status_write() {
    let Some(world) = World::new().await else {
        return;
    };
    let gate = Gate::closed();
    let seen = Log::<i32>::new();
    let (controller, _) = logged(
        "raced",
        logic(move |widget, ctx| async move {
            seen.push(widget.spec.interval);
            gate.wait().await;
            ctx.update_status(&*widget, |copy| {
                copy.status.get_or_insert_default().phase = Some("Done".into())
            })
            .await?;
            Ok(Action::done())
        }),
    );
    world.widget("a").await;
    let _running = world.run(controller);
    seen.first(1).await;
    world
        .patch::<Widget>("a", json!({ "spec": { "interval": 7 } }))
        .await;
    gate.open();
    assert_eq!(seen.first(2).await, [5, 7]);
}

/// Logs which of its methods is called, and lets go of an object that is being deleted.
struct Witness(&'static Log<String>);

const FINALIZER: &str = "controller.crdsmith.io/test";

impl Reconciler for Witness {
    type Object = Widget;

    async fn reconcile(&self, widget: Arc<Widget>, _: &Context) -> Result<Action> {
        let verb = if widget.metadata.deletion_timestamp.is_some() {
            "deleting"
        } else {
            "reconcile"
        };
        self.0.push(format!("{verb} {}", widget.name_any()));
        Ok(Action::done())
    }

    async fn deleted(&self, key: &Key, _: &Context) -> Result<Action> {
        self.0.push(format!("deleted {}", key.name()));
        Ok(Action::done())
    }

    async fn undecodable(
        &self,
        widget: Arc<PartialObjectMeta<Widget>>,
        ctx: &Context,
    ) -> Result<Action> {
        self.0.push(format!("undecodable {}", widget.name_any()));
        if widget.metadata.deletion_timestamp.is_some() {
            ctx.remove_finalizer(&*widget, FINALIZER).await?;
        }
        Ok(Action::done())
    }
}

#[tokio::test]
async fn deletions_pass_any_filter() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("plain").await;
    world.raw_widget(
        json!({ "name": "held", "finalizers": [FINALIZER] }),
        json!({}),
    );
    let log = Log::new();
    let (controller, passes) = logged("filtered", Witness(log));
    let running = world.run(controller.filter(|_, _| false));
    world.settle(passes).await;
    world.touch("plain").await;
    world.settle(passes).await;
    world.delete::<Widget>("plain").await;
    world.delete::<Widget>("held").await;
    log.sees("deleted plain", 1).await;
    log.sees("deleting held", 1).await;
    assert_eq!(log.count("reconcile plain"), 1);
    running
        .shows_metric(r#"controller_runtime_reconcile_errors_total{controller="filtered"} 0"#)
        .await;
}

#[tokio::test]
async fn an_undecodable_object_is_reported_and_can_be_cleaned_up() {
    let Some(world) = World::new().await else {
        return;
    };
    world.raw_widget(
        json!({ "name": "bad", "finalizers": [FINALIZER] }),
        json!({ "mode": "Turbo" }),
    );
    world.widget("good").await;
    let log = Log::new();
    let _running = world.run(logged("tolerant", Witness(log)).0);
    log.sees("undecodable bad", 1).await;
    log.sees("reconcile good", 1).await;
    let event = eventually("there is an Event", async || world.events().await.pop()).await;
    assert_eq!(
        (event.type_.unwrap(), event.reason.unwrap()),
        ("Warning".into(), "Undecodable".into())
    );
    assert!(event.note.unwrap().contains("Turbo"));
    world.delete::<Widget>("bad").await;
    log.sees("deleted bad", 1).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pass_never_reads_a_cache_that_lacks_the_last_one_s_writes() {
    let Some(world) = World::new().await else {
        return;
    };
    let seen = Log::<Option<usize>>::new();
    let (controller, _) = logged(
        "hasty",
        logic(move |widget, ctx| async move {
            let key = Key::namespaced(widget.namespace().unwrap(), "child");
            let child = ctx
                .informers()
                .lister::<PartialObjectMeta<ConfigMap>>()
                .get(&key);
            seen.push(child.as_ref().map(|child| child.labels().len()));
            let label = Patch::Merge(json!({ "metadata": { "labels": { "a": "b" } } }));
            match (seen.all().len(), child) {
                (1, _) => {
                    let child = config_map(key.namespace().unwrap(), key.name());
                    ctx.create(&child).await?;
                }
                (2, _) => drop(ctx.patch::<ConfigMap>(&key, &label).await?),
                (3, Some(child)) => assert!(ctx.delete(&*child).await?),
                _ => return Ok(Action::done()),
            }
            Ok(Action::requeue_after(Duration::ZERO))
        }),
    );
    let mut manager = world.manager();
    let lag =
        |_: &mut _| tokio::task::block_in_place(|| std::thread::sleep(Duration::from_millis(300)));
    manager
        .informers()
        .informer::<PartialObjectMeta<ConfigMap>>()
        .transform(lag);
    manager.add(controller);
    world.widget("a").await;
    let _running = Running::start(manager);
    assert_eq!(seen.first(4).await, [None, Some(0), Some(1), None]);
}
