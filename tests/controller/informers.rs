//! The shared informer factory.

use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Expression, Informer, InformerFactory, Object, PartialObjectMeta, ResourceExt, WatchOptions,
};
use crdsmith_tests::{ControlPlane, eventually, new_namespace};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::api::{Api, PostParams};
use serde_json::json;

use crate::world::{Gate, Log, Running, Widget, World, config_map, idle, logged};

fn heard<K: Object>(informer: &Informer<K>) -> &'static Log<String> {
    let log = Log::new();
    informer
        .on_add(|new| log.push(format!("add {}", new.name_any())))
        .on_update(|old, new| {
            let verb = if Arc::ptr_eq(old, new) {
                "resync"
            } else {
                "update"
            };
            log.push(format!("{verb} {}", new.name_any()));
        })
        .on_delete(|old| log.push(format!("delete {}", old.name_any())));
    log
}

fn names<K: Object>(objects: Vec<Arc<K>>) -> Vec<String> {
    objects.iter().map(|object| object.name_any()).collect()
}

async fn started(factory: &InformerFactory) {
    factory.start();
    assert!(factory.wait_for_sync().await);
}

#[tokio::test]
async fn two_controllers_share_one_watch() {
    let Some(world) = World::new().await else {
        return;
    };
    let (one, first) = logged("one", idle());
    let (two, second) = logged("two", idle());
    let mut manager = world.manager();
    let listers = [
        manager.informers().lister::<Widget>(),
        manager.informers().lister(),
    ];
    manager.informers().start();
    manager.add(one.owns::<Widget>()).add(two);
    let _running = Running::start(manager);
    for name in ["a", "b"] {
        world.widget(name).await;
        first.sees(name, 1).await;
        second.sees(name, 1).await;
    }
    let verbs: Vec<_> = world
        .requests("widgets")
        .await
        .into_iter()
        .map(|request| request.verb)
        .collect();
    assert_eq!(verbs, ["list", "watch"]);
    let [one, two] = listers.map(|lister| lister.get(&world.key("a")).unwrap());
    assert!(Arc::ptr_eq(&one, &two));
}

#[tokio::test]
async fn handlers_hear_of_each_change_and_outlive_a_panic() {
    let Some(world) = World::new().await else {
        return;
    };
    let factory = InformerFactory::new(world.plane.client(), world.watch());
    world.widget("early").await;
    started(&factory).await;
    // Made after the start, and listened to after its first list.
    let informer = factory.informer::<Widget>();
    assert!(factory.wait_for_sync().await && informer.has_synced());
    informer.on_add(|_| panic!("a handler's own fault"));
    let log = heard(&informer);
    world.widget("late").await;
    world.touch("late").await;
    world.delete::<Widget>("early").await;
    assert_eq!(
        log.first(4).await,
        ["add early", "add late", "update late", "delete early"]
    );
    assert!(
        factory
            .informer_with::<Widget>(WatchOptions::default())
            .is_err()
    );
}

#[tokio::test]
async fn a_resync_repeats_cached_objects_without_asking_the_server() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    let factory = InformerFactory::new(
        world.operator.client(),
        world.watch().resync(Duration::from_millis(50)),
    );
    let log = heard(&factory.informer::<Widget>());
    started(&factory).await;
    assert_eq!(log.first(3).await, ["add a", "resync a", "resync a"]);
    assert_eq!(
        world
            .requests("widgets")
            .await
            .iter()
            .filter(|request| request.verb == "list")
            .count(),
        1
    );
}

#[tokio::test]
async fn selectors_and_indexes_follow_changes() {
    let Some(world) = World::new().await else {
        return;
    };
    let here = &world.namespace;
    let there = &new_namespace(world.plane, &world.namespace).await;
    for (namespace, name, team) in [
        (here, "a", "red"),
        (here, "b", "blue"),
        (there, "c", "red"),
        (here, "not", "red"),
    ] {
        let mut map = config_map(namespace, name);
        map.labels_mut().insert(here.clone(), team.into());
        Api::namespaced(world.plane.client(), namespace)
            .create(&PostParams::default(), &map)
            .await
            .unwrap();
    }
    world.create(&config_map(here, "unlabelled")).await;
    let factory = InformerFactory::new(world.plane.client(), world.watch());
    let options = WatchOptions::default()
        .labels(Expression::Exists(here.clone()))
        .fields("metadata.name!=not");
    let informer = factory.informer_with::<ConfigMap>(options).unwrap();
    let namespaces = factory.lister::<Namespace>();
    started(&factory).await;
    let lister = informer.lister();
    let label = here.clone();
    let by_team = informer.index(move |map| map.labels().get(&label).cloned());
    assert_eq!(names(lister.list()), ["a", "b", "c"]);
    assert_eq!(names(lister.in_namespace(here)), ["a", "b"]);
    assert_eq!(names(lister.in_namespace(there)), ["c"]);
    assert_eq!(names(by_team.get("red")), ["a", "c"]);
    assert!(
        names(namespaces.list()).contains(there),
        "a cluster-scoped type ignores the namespace"
    );

    let log = heard(&informer);
    world
        .patch::<ConfigMap>("b", json!({ "metadata": { "labels": { here: "red" } } }))
        .await;
    world
        .patch::<ConfigMap>("a", json!({ "metadata": { "labels": { here: null } } }))
        .await;
    log.sees("delete a", 1).await;
    assert_eq!(names(by_team.get("red")), ["b", "c"]);
    assert_eq!(by_team.values(), ["red"]);
}

#[tokio::test]
async fn caches_can_hold_less_than_the_object() {
    let Some(world) = World::new().await else {
        return;
    };
    let data = Some([("key".into(), "value".into())].into());
    world
        .create(&ConfigMap {
            data,
            ..config_map(&world.namespace, "a")
        })
        .await;
    let factory = InformerFactory::new(world.plane.client(), world.watch());
    let stripped = factory
        .informer::<ConfigMap>()
        .transform(|map| *map = ConfigMap::default())
        .lister();
    let partial = factory
        .informer_with::<PartialObjectMeta<ConfigMap>>(world.watch().keep_managed_fields())
        .unwrap();
    let plain = factory.lister::<Widget>();
    world.widget("w").await;
    started(&factory).await;
    assert_eq!(stripped.get(&world.key("a")).unwrap().data, None);
    assert!(
        plain
            .get(&world.key("w"))
            .unwrap()
            .managed_fields()
            .is_empty()
    );
    let partial = partial.lister().get(&world.key("a")).unwrap();
    assert_eq!(
        partial.types.as_ref().unwrap().kind,
        "PartialObjectMetadata"
    );
    assert!(!partial.managed_fields().is_empty());
}

#[tokio::test]
async fn an_undecodable_object_is_skipped_until_it_is_mended() {
    let Some(world) = World::new().await else {
        return;
    };
    world.raw_widget(json!({ "name": "bad" }), json!({ "mode": "Turbo" }));
    world.widget("good").await;
    let factory = InformerFactory::new(world.plane.client(), world.watch());
    let log = heard(&factory.informer::<Widget>());
    let lister = factory.lister::<Widget>();
    started(&factory).await;
    assert_eq!(names(lister.list()), ["good"]);
    assert_eq!(names(lister.undecodable()), ["bad"]);
    world
        .patch::<Widget>("good", json!({ "spec": { "interval": 1_u64 << 40 } }))
        .await;
    world
        .patch::<Widget>("bad", json!({ "spec": { "mode": "Fast" } }))
        .await;
    assert_eq!(log.first(3).await, ["add good", "delete good", "add bad"]);
}

#[tokio::test]
async fn waiting_for_a_cache_that_cannot_sync_ends_at_shutdown() {
    let Some(world) = World::new().await else {
        return;
    };
    let factory = InformerFactory::new(
        world.plane.user("no-rights", &[]).unwrap().client(),
        world.watch(),
    );
    let informer = factory.informer::<Widget>();
    factory.start();
    let refused = async {
        eventually("the list is tried again", async || {
            world.plane.requests("no-rights").unwrap().len() > 1
        })
        .await;
        factory.shutdown();
    };
    assert_eq!(tokio::join!(factory.wait_for_sync(), refused), (false, ()));
    assert!(!informer.has_synced());
}

#[tokio::test(flavor = "multi_thread")]
async fn watches_outlive_a_restart_and_make_up_for_what_they_missed() {
    let Some(plane) = ControlPlane::start_or_skip() else {
        return;
    };
    let world = World::on(&plane).await;
    for name in ["gone", "reborn", "steady"] {
        world.widget(name).await;
    }
    let (controller, passes) = logged("restart", idle());
    let mut manager = world.manager();
    let informer = manager.informers().informer::<Widget>();
    let gate = Gate::closed();
    let log = heard(&informer);
    // The watch is held here, so that it can't be back before the changes are made.
    informer.on_update(|_, _| gate.block());
    manager.add(controller);
    let _running = Running::start(manager);
    passes.sees("steady", 1).await;
    world.touch("gone").await;
    log.sees("update gone", 1).await;

    for restart in 0..2 {
        plane.kill_api_server();
        plane.start_api_server().unwrap();
        eventually("widgets are served", async || {
            world.api::<Widget>().get("steady").await
        })
        .await;
        // The second restart wipes these from the server's memory of changes.
        if restart == 0 {
            world.delete::<Widget>("gone").await;
            world.delete::<Widget>("reborn").await;
            world.widget("reborn").await;
        }
    }
    gate.open();
    assert_eq!(
        log.first(7).await[4..],
        ["delete gone", "delete reborn", "add reborn"]
    );
    // One of its children may have come and gone unseen.
    passes.sees("steady", 2).await;
    world.widget("new").await;
    passes.sees("new", 1).await;
}
