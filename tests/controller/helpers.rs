//! What a context does for a pass: children, finalizers, status and Events.

use std::time::Duration;

use crdsmith::controller::{
    Action, Operation, OwnerError, ResourceExt, condition, is_controlled_by, set_condition,
    set_controller_reference,
};
use crdsmith_tests::eventually;
use futures::future::try_join_all;
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Service};
use kube::api::{Api, ListParams, Patch, PatchParams};
use serde_json::json;

use crate::world::{Log, Widget, World, config_map, logged, logic};

#[tokio::test]
async fn create_or_update_says_what_it_did_and_keeps_what_it_was_not_asked_to_change() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let owner = world.widget("owner").await;
    let keep = async |value: &str| {
        let edit = |map: &mut ConfigMap| map.data = Some([("key".into(), value.into())].into());
        ctx.create_or_update(&owner, config_map(&world.namespace, "child"), edit)
            .await
            .unwrap()
    };
    let (child, operation) = keep("1").await;
    assert!(operation == Operation::Created && is_controlled_by(&owner, &child));
    assert_eq!(keep("1").await.1, Operation::Unchanged);
    assert_eq!(world.writes("configmaps").await, 1);

    let foreign = json!({ "metadata": { "labels": { "theirs": "yes" }, "ownerReferences": null }, "data": { "x": "y" } });
    world.patch::<ConfigMap>("child", foreign).await;
    let (child, operation) = keep("2").await;
    assert!(operation == Operation::Updated && is_controlled_by(&owner, &child));
    assert_eq!(
        (json!(child.data), json!(child.labels())),
        (json!({ "key": "2" }), json!({ "theirs": "yes" }))
    );
}

#[tokio::test]
async fn create_or_update_never_takes_over() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let mut theirs = config_map(&world.namespace, "child");
    set_controller_reference(&world.widget("other").await, &mut theirs).unwrap();
    world.create(&theirs).await;
    let owner = world.widget("owner").await;
    let initial = config_map(&world.namespace, "child");
    let overwrite = |map: &mut ConfigMap| *map = initial.clone();
    let error = ctx
        .create_or_update(&owner, initial.clone(), overwrite)
        .await
        .unwrap_err();
    assert!(
        matches!(error.downcast_ref(), Some(OwnerError::AlreadyOwned { .. })),
        "{error}"
    );
    assert_eq!(world.writes("configmaps").await, 0);
}

#[tokio::test]
async fn the_server_s_defaults_are_no_reason_to_write_again() {
    let Some(world) = World::new().await else {
        return;
    };
    let operations = Log::<Operation>::new();
    let keeper = logic(move |widget, ctx| async move {
        let service = Service {
            metadata: config_map(&widget.namespace().unwrap(), "web").metadata,
            ..Service::default()
        };
        let spec = serde_json::from_value(
            json!({ "clusterIP": "None", "selector": { "app": "web" }, "ports": [{ "port": 80 }] }),
        )?;
        let edit = |service: &mut Service| service.spec = Option::clone(&spec);
        operations.push(ctx.create_or_update(&*widget, service, edit).await?.1);
        Ok(Action::requeue_after(Duration::from_millis(20)))
    });
    world.widget("a").await;
    let _running = world.run(logged("keeper", keeper).0.owns::<Service>());
    assert_eq!(
        operations.first(3).await,
        [
            Operation::Created,
            Operation::Unchanged,
            Operation::Unchanged
        ]
    );
    assert_eq!(world.writes("services").await, 1);

    // An added field is an edit too, although all that we asked for is still there.
    world
        .patch::<Service>(
            "web",
            json!({ "spec": { "publishNotReadyAddresses": true } }),
        )
        .await;
    eventually("the edit is undone", async || {
        operations.all().contains(&Operation::Updated)
    })
    .await;
    operations.first(operations.all().len() + 3).await;
    assert_eq!(
        world
            .api::<Service>()
            .get("web")
            .await
            .unwrap()
            .spec
            .unwrap()
            .publish_not_ready_addresses,
        None
    );
    assert_eq!(world.writes("services").await, 2);
}

#[tokio::test]
async fn racing_controllers_change_only_their_own_finalizers() {
    let Some(world) = World::new().await else {
        return;
    };
    let (one, _first) = world.context().await;
    let (two, _second) = world.context().await;
    let names = ["a.io/x", "b.io/x", "c.io/x", "d.io/x"];
    let racers = || [&one, &two].into_iter().cycle().zip(names);
    // Each racer starts from the same copy, which all but one find to be stale.
    let stale = world.widget("a").await;
    try_join_all(racers().map(|(ctx, name)| ctx.add_finalizer(&stale, name)))
        .await
        .unwrap();
    let stale = world.api::<Widget>().get("a").await.unwrap();
    let mut held = stale.finalizers().to_vec();
    held.sort();
    assert_eq!(held, names);
    assert!(!one.add_finalizer(&stale, "a.io/x").await.unwrap());

    world.delete::<Widget>("a").await;
    assert!(
        one.add_finalizer(&stale, "late.io/x")
            .await
            .unwrap_err()
            .api_status()
            .unwrap()
            .is_conflict()
    );
    try_join_all(
        racers()
            .skip(1)
            .map(|(ctx, name)| ctx.remove_finalizer(&stale, name)),
    )
    .await
    .unwrap();
    assert_eq!(
        world.api::<Widget>().get("a").await.unwrap().finalizers(),
        ["a.io/x"]
    );
    assert!(one.remove_finalizer(&stale, "a.io/x").await.unwrap());
    assert!(!two.remove_finalizer(&stale, "a.io/x").await.unwrap());
}

#[tokio::test]
async fn helpers_leave_a_namesake_alone_and_a_deleted_object_is_no_error() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let mut old = world.widget("a").await;
    old.finalizers_mut().push("a.io/x".into());
    let set_phase =
        |copy: &mut Widget| copy.status.get_or_insert_default().phase = Some("Done".into());
    world.delete::<Widget>("a").await;
    for reborn in [false, true] {
        if reborn {
            world.raw_widget(json!({ "name": "a", "finalizers": ["a.io/x"] }), json!({}));
        }
        assert!(!ctx.update_status(&old, set_phase).await.unwrap());
        assert!(!ctx.remove_finalizer(&old, "a.io/x").await.unwrap());
        assert!(!ctx.delete(&old).await.unwrap());
    }
    let new = world.api::<Widget>().get("a").await.unwrap();
    assert!(
        new.status.is_none()
            && new.metadata.deletion_timestamp.is_none()
            && new.finalizers() == ["a.io/x"]
    );
}

#[tokio::test]
async fn status_and_finalizer_writes_never_send_the_decoded_object() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    world.raw_widget(json!({ "name": "a" }), json!({ "newer": true }));
    let widget = world.api::<Widget>().get("a").await.unwrap();
    assert_eq!(widget.spec.interval, 5);
    // Meanwhile the spec changes, and another controller reports.
    world
        .patch::<Widget>("a", json!({ "spec": { "mode": "Slow" } }))
        .await;
    let theirs = json!({ "status": { "newer": 1, "conditions": [condition(&widget, "Theirs", true, "Yes", "")] } });
    world
        .api::<Widget>()
        .patch_status("a", &PatchParams::default(), &Patch::Merge(theirs))
        .await
        .unwrap();

    assert!(ctx.add_finalizer(&widget, "a.io/x").await.unwrap());
    for (phase, written) in [(Some("Busy"), true), (Some("Busy"), false), (None, true)] {
        let edit = |copy: &mut Widget| {
            copy.spec.interval = 9;
            let ready = condition(copy, "Ready", true, "Fine", "");
            let status = copy.status.get_or_insert_default();
            status.phase = phase.map(Into::into);
            set_condition(&mut status.conditions, ready);
        };
        assert_eq!(ctx.update_status(&widget, edit).await.unwrap(), written);
    }
    let stored = world.stored_widget("a");
    let status = &stored["status"];
    let conditions = &stored["status"]["conditions"];
    assert_eq!(stored["spec"], json!({ "newer": true, "mode": "Slow" }));
    assert_eq!(
        (
            &status["newer"],
            status.get("phase"),
            &conditions[0]["type"]
        ),
        (&json!(1), None, &json!("Theirs"))
    );
    assert_eq!(
        (
            &stored["metadata"]["generation"],
            &conditions[1]["observedGeneration"]
        ),
        (&json!(2), &json!(1))
    );
}

#[tokio::test]
async fn events_keep_their_notes_and_a_refused_one_holds_nothing_up() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, running) = world.context().await;
    let widget = world.widget(&"w".repeat(253)).await;
    ctx.event(&config_map("no-such-namespace", "a"), "Lost", "");
    for note in ["one", "two", &"ç".repeat(2000)] {
        ctx.event(&widget, "Changed", note);
        ctx.warning(&widget, "Failed", "the same");
    }
    let global = Api::<Namespace>::all(world.plane.client())
        .get(&world.namespace)
        .await
        .unwrap();
    ctx.event(&global, "Seen", "");
    running.stop().await.unwrap();

    let summary = |event: k8s_openapi::api::events::v1::Event| {
        (
            event.note.unwrap().chars().take(8).collect::<String>(),
            event.series.map_or(1, |series| series.count),
        )
    };
    let events: Vec<_> = world.events().await.into_iter().map(summary).collect();
    assert_eq!(
        events,
        [
            ("one".into(), 1),
            ("the same".into(), 3),
            ("two".into(), 1),
            ("ç".repeat(8), 1)
        ]
    );
    let about = ListParams::default().fields(&format!("regarding.name={}", world.namespace));
    let defaults =
        Api::<k8s_openapi::api::events::v1::Event>::namespaced(world.plane.client(), "default");
    assert_eq!(defaults.list(&about).await.unwrap().items.len(), 1);
}

#[tokio::test]
async fn a_refusal_reads_as_the_server_s_own_sentence() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let refusal = ctx
        .create(&config_map("no-such-namespace", "a"))
        .await
        .unwrap_err();
    let error = crdsmith::controller::Error::from(refusal).context("making a map");
    assert_eq!(
        error.to_string(),
        r#"making a map: namespaces "no-such-namespace" not found"#
    );
}
