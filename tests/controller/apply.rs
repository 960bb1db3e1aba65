//! Server-side apply of children and of a status, and pruning.

use std::time::Duration;

use crdsmith::controller::{
    Action, Context, Controller, Operation, OwnerError, ResourceExt, condition, is_controlled_by,
};
use crdsmith_tests::eventually;
use k8s_openapi::api::batch::v1::CronJob;
use k8s_openapi::api::core::v1::{ConfigMap, Service};
use serde_json::{Value, json};

use crate::cascade::going_owner;
use crate::fidelity::{Quorum, quorum};
use crate::world::{Log, Widget, World, config_map, is_sentinel, lend_context, logged, logic};

fn with_data(world: &World<'_>, name: &str, data: Value) -> ConfigMap {
    ConfigMap {
        data: serde_json::from_value(data).unwrap(),
        ..config_map(&world.namespace, name)
    }
}

fn maps(world: &World<'_>) -> String {
    world.kubectl(&["get", "configmaps", "-ojsonpath={.items[*].metadata.name}"])
}

#[tokio::test]
async fn an_apply_sets_and_drops_its_own_fields_and_leaves_the_others() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let owner = world.widget("owner").await;
    let apply = async |data| {
        let (child, operation) = ctx
            .apply(&owner, &with_data(&world, "child", data))
            .await
            .unwrap();
        (child.unwrap(), operation)
    };
    let (child, operation) = apply(json!({ "a": "1", "b": "1" })).await;
    assert!(operation == Operation::Created && is_controlled_by(&owner, &child));
    assert_eq!(child.managed_fields()[0].manager.as_deref(), Some("tester"));
    assert_eq!(
        apply(json!({ "a": "1", "b": "1" })).await.1,
        Operation::Unchanged
    );
    assert_eq!(world.writes("configmaps").await, 1);

    world
        .patch::<ConfigMap>("child", json!({ "data": { "a": "edited", "theirs": "x" } }))
        .await;
    let (child, operation) = apply(json!({ "a": "1" })).await;
    assert_eq!(operation, Operation::Updated);
    assert_eq!(json!(child.data), json!({ "a": "1", "theirs": "x" }));
}

#[tokio::test]
async fn at_rest_an_apply_sends_nothing_and_drift_is_undone() {
    let Some(world) = World::new().await else {
        return;
    };
    let operations = Log::<Operation>::new();
    let keeper = logic(move |widget, ctx| async move {
        let metadata = json!({ "namespace": widget.namespace(), "name": "web" });
        let spec =
            json!({ "clusterIP": "None", "selector": { "app": "web" }, "ports": [{ "port": 80 }] });
        let service = json!({ "metadata": metadata, "spec": spec });
        operations.push(ctx.apply::<Service>(&*widget, service).await?.1);
        ctx.prune::<Service>(&*widget).await?;
        ctx.apply_status(&*widget, json!({ "phase": "Up" })).await?;
        Ok(Action::requeue_after(Duration::from_millis(20)))
    });
    world.widget("a").await;
    let _running = world.run(Controller::new("keeper", keeper).owns::<Service>());
    assert_eq!(operations.first(5).await[1..], [Operation::Unchanged; 4]);
    let requests = async || {
        let all = [
            world.requests("services").await,
            world.requests("widgets").await,
        ]
        .concat();
        Vec::from_iter(
            all.into_iter()
                .map(|request| request.verb)
                .filter(|verb| verb != "watch"),
        )
    };
    let at_rest = requests().await;
    operations.first(operations.all().len() + 5).await;
    assert_eq!(requests().await, at_rest);
    assert_eq!(at_rest.iter().filter(|verb| *verb == "patch").count(), 2);

    world
        .patch::<Service>("web", json!({ "spec": { "selector": { "app": "other" } } }))
        .await;
    eventually("it is undone", async || {
        operations.all().contains(&Operation::Updated)
    })
    .await;
    assert_eq!(
        world.kubectl(&["get", "service/web", "-ojsonpath={.spec.selector.app}"]),
        "web"
    );
}

#[tokio::test]
async fn json_claims_a_few_fields_of_a_type_that_requires_others() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    world.kubectl(&[
        "create",
        "cronjob",
        "dump",
        "--image=theirs",
        "--schedule=@daily",
    ]);
    let metadata = json!({ "namespace": world.namespace, "name": "dump" });
    let claim = json!({ "metadata": metadata, "spec": { "suspend": true } });
    let owner = world.widget("owner").await;

    let (child, _) = ctx.apply::<CronJob>(&owner, claim).await.unwrap();
    let spec = child.unwrap().spec;
    assert_eq!((spec.suspend, &*spec.schedule), (Some(true), "@daily"));
    for nameless in [json!({}), json!([]), json!({ "metadata": { "name": 7 } })] {
        let error = ctx.apply::<CronJob>(&owner, nameless).await.unwrap_err();
        assert!(error.to_string().contains("with a name"), "{error}");
    }
}

#[tokio::test]
async fn an_apply_never_takes_over_even_what_its_cache_does_not_show() {
    let Some(world) = World::new().await else {
        return;
    };
    let manager = world.manager();
    let blind = world.watch().fields("metadata.name=other");
    manager
        .informers()
        .informer_with::<ConfigMap>(blind)
        .unwrap();
    let (ctx, _running) = lend_context(manager).await;
    let first = world.widget("first").await;
    let child = config_map(&world.namespace, "child");
    ctx.apply(&first, &child).await.unwrap();

    let error = ctx
        .apply(&world.widget("second").await, &child)
        .await
        .unwrap_err();
    assert!(
        matches!(error.downcast_ref(), Some(OwnerError::AlreadyOwned { .. })),
        "{error}"
    );
    assert!(is_controlled_by(
        &first,
        &world.api::<ConfigMap>().get("child").await.unwrap()
    ));
    let elsewhere = ctx
        .apply(&first, &config_map("default", "child"))
        .await
        .unwrap_err();
    assert!(matches!(
        elsewhere.downcast_ref(),
        Some(OwnerError::CrossNamespace { .. })
    ));
}

#[tokio::test]
async fn a_going_owner_applies_and_prunes_nothing_but_creates_on_request() {
    let Some(world) = World::new().await else {
        return;
    };
    let new_pass = || Context::for_test("tester", world.operator.client());
    let named = |name| config_map(&world.namespace, name);
    world.create(&named("orphan")).await;
    for owner in going_owner(&world).await {
        let ctx = new_pass();
        assert_eq!(
            ctx.apply(&owner, &named("missing")).await.unwrap(),
            (None, Operation::Unchanged)
        );
        let finalizing = ctx.even_while_deleting();
        assert_eq!(
            finalizing.apply(&owner, &named("orphan")).await.unwrap().1,
            Operation::Unchanged
        );
        finalizing.apply(&owner, &named("applied")).await.unwrap();
        finalizing
            .create_or_update(&owner, named("created"), |_| {})
            .await
            .unwrap();
        assert_eq!(new_pass().prune::<ConfigMap>(&owner).await.unwrap(), []);
    }
    assert_eq!(maps(&world), "applied created orphan");
}

#[tokio::test]
async fn pruning_takes_only_this_owner_s_children_that_the_pass_left_out() {
    let Some(world) = World::new().await else {
        return;
    };
    let pruner = logic(async |widget, ctx| {
        let child = |number| {
            config_map(
                &widget.namespace().unwrap(),
                &format!("{}{number}", widget.name_any()),
            )
        };
        ctx.create_or_update(&*widget, child(0), |_| {}).await?;
        for number in 1..widget.spec.interval {
            ctx.apply(&*widget, &child(number)).await?;
        }
        ctx.prune::<ConfigMap>(&*widget).await?;
        Ok(Action::done())
    });
    world.create(&config_map(&world.namespace, "free")).await;
    for name in ["a", "b"] {
        world.raw_widget(json!({ "name": name }), json!({ "interval": 3 }));
    }
    let _running = world.run(Controller::new("pruner", pruner).owns::<ConfigMap>());
    eventually("all are there", async || {
        maps(&world) == "a0 a1 a2 b0 b1 b2 free"
    })
    .await;

    world
        .patch::<Widget>("a", json!({ "spec": { "interval": 2 } }))
        .await;
    eventually("one is pruned", async || {
        maps(&world) == "a0 a1 b0 b1 b2 free"
    })
    .await;
    let requests = world.requests("configmaps").await;
    assert_eq!(
        requests
            .iter()
            .filter(|request| request.verb == "delete")
            .count(),
        1
    );
    assert_eq!(
        requests
            .iter()
            .filter(|request| request.verb == "list")
            .count(),
        1
    );
}

#[tokio::test]
async fn an_applied_status_keeps_its_times_and_other_writers_fields() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let quorum = quorum(&world, json!({})).await;
    let theirs = json!({ "status": { "leader": "a" } }).to_string();
    world.patch_status("quorum/q", &theirs);
    let report = async |reason: &str, time: &str| {
        let mut ready = json!(condition(&quorum, "Ready", true, reason, ""));
        ready["lastTransitionTime"] = time.into();
        ctx.apply_status(&quorum, json!({ "conditions": [ready] }))
            .await
    };
    assert!(report("Elected", "2020-01-01T00:00:00Z").await.unwrap());
    assert!(!report("Elected", "2021-01-01T00:00:00Z").await.unwrap());
    assert!(report("Not elected", "2021-01-01T00:00:00Z").await.is_err());
    assert_eq!(world.writes("quorums").await, 1);
    assert!(report("Reelected", "2022-01-01T00:00:00Z").await.unwrap());

    let status = world
        .api::<Quorum>()
        .get("q")
        .await
        .unwrap()
        .status
        .unwrap();
    assert_eq!(status.leader.as_deref(), Some("a"));
    assert_eq!(
        json!(status.conditions[0].last_transition_time),
        "2020-01-01T00:00:00Z"
    );
    world.delete::<Quorum>("q").await;
    assert!(!report("Gone", "2023-01-01T00:00:00Z").await.unwrap());
}

#[tokio::test]
async fn an_applied_status_does_not_wake_its_controller() {
    let Some(world) = World::new().await else {
        return;
    };
    let reporter = logic(async |widget, ctx| {
        if !is_sentinel(&widget) {
            ctx.apply_status(&*widget, json!({ "phase": "Up" })).await?;
        }
        Ok(Action::done())
    });
    let (controller, passes) = logged("reporter", reporter);
    let _running = world.run(controller);
    world.widget("a").await;
    passes.sees("a", 1).await;
    world.settle(passes).await;
    assert_eq!(passes.count("a"), 1);
    assert_eq!(world.stored_widget("a")["status"]["phase"], "Up");
}
