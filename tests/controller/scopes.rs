//! Watching less: some namespaces, some selectors, and kinds that may be absent.

use crdsmith::controller::{
    Action, ApiResource, Controller, Expression, Key, Manager, ResourceExt, WatchOptions,
};
use crdsmith_tests::{eventually, new_namespace};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::CustomResourceExt;
use kube::api::GroupVersionKind;
use serde_json::json;

use crate::manager::parse;
use crate::world::{Running, Widget, World, config_map, idle, logged, logic};

#[tokio::test]
async fn the_flag_limits_every_informer_so_that_a_role_in_each_namespace_is_enough() {
    let Some(world) = World::new().await else {
        return;
    };
    let user = format!("{}-tenant", world.namespace);
    let second = new_namespace(world.plane, "second").await;
    let unwatched = new_namespace(world.plane, "unwatched").await;
    let kubectl = |line: String| {
        world
            .plane
            .kubectl(&Vec::from_iter(line.split(' ')), "")
            .unwrap()
    };
    for namespace in [&world.namespace, &second] {
        kubectl(format!(
            "create rolebinding all --clusterrole=cluster-admin --user={user} -n {namespace}"
        ));
        let question = [
            "auth", "can-i", "list", "secrets", "--as", &user, "-n", namespace,
        ];
        eventually("it is bound", async || world.plane.kubectl(&question, "")).await;
    }
    for namespace in [&world.namespace, &second, &unwatched] {
        kubectl(format!("create configmap before -n {namespace}"));
    }
    let flags = format!(
        "--no-webhook --http-addr=127.0.0.1:0 --watch-namespace {},{second}",
        world.namespace
    );
    let client = world.plane.user(&user, &[]).unwrap().client();
    let manager = Manager::with_client("tester", parse(&flags).unwrap().manager, client).unwrap();
    let maps = manager.informers().lister::<ConfigMap>();
    let with_own_options = WatchOptions::default().fields("type=Opaque");
    manager
        .informers()
        .informer_with::<Secret>(with_own_options)
        .unwrap();
    let running = Running::start(manager);
    eventually("it is ready", async || {
        running.get("/readyz").await.0 == 200
    })
    .await;
    assert_eq!(
        maps.keys(),
        [world.key("before"), Key::namespaced(&second, "before")]
    );

    kubectl(format!("delete configmap before -n {second}"));
    kubectl(format!("create configmap after -n {second}"));
    let expected = [world.key("before"), Key::namespaced(&second, "after")];
    eventually("both watches run", async || maps.keys() == expected).await;
    assert!(
        world
            .plane
            .requests(&user)
            .unwrap()
            .iter()
            .all(|request| request.code != 403)
    );
}

#[tokio::test]
async fn an_informer_can_opt_out_of_the_flag() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    let options = parse("--watch-namespace default").unwrap().manager;
    let manager = Manager::with_client("tester", options, world.plane.client()).unwrap();
    let informers = manager.informers();
    let limited = informers.informer::<Widget>();
    let unlimited = informers.separate_informer::<Widget>(WatchOptions::default().all_namespaces());
    informers.start();
    assert!(informers.wait_for_sync().await);

    assert!(limited.lister().get(&world.key("a")).is_none());
    assert!(unlimited.lister().get(&world.key("a")).is_some());
}

#[tokio::test]
async fn two_informers_of_one_type_feed_two_controllers() {
    let Some(world) = World::new().await else {
        return;
    };
    let mut manager = world.manager();
    let [red, blue] = ["red", "blue"].map(|team| {
        let of_team = world
            .watch()
            .labels(Expression::Equal("team".into(), team.into()));
        let widgets = manager.informers().separate_informer(of_team.clone());
        let maps = manager.informers().separate_informer::<ConfigMap>(of_team);
        let (controller, passes) = logged(team, idle());
        manager.add(
            controller
                .objects_from(&widgets)
                .watches_from(&maps, |map| [Key::of(map)]),
        );
        passes
    });
    let _running = Running::start(manager);
    for team in ["red", "blue"] {
        world.raw_widget(
            json!({ "name": team, "labels": { "team": team } }),
            json!({}),
        );
        let mut map = config_map(&world.namespace, &format!("{team}-map"));
        map.labels_mut().insert("team".into(), team.into());
        world.create(&map).await;
    }
    for (passes, team) in [(blue, "blue"), (red, "red")] {
        passes.sees(team, 1).await;
        passes.sees(&format!("{team}-map"), 1).await;
        assert!(passes.all().iter().all(|name| name.starts_with(team)));
    }
    let requests = world.requests("widgets").await;
    assert!(
        requests
            .iter()
            .all(|request| request.uri.contains("labelSelector"))
    );
}

#[tokio::test]
async fn an_optional_kind_holds_up_nothing_and_is_served_while_its_crd_is_installed() {
    let Some(world) = World::new().await else {
        return;
    };
    let kind = GroupVersionKind::gvk("controller.crdsmith.io", "v1", "Monitor");
    let resource: &'static _ = Box::leak(Box::new(ApiResource::from_gvk(&kind)));
    let mut manager = world.manager();
    let monitors = manager
        .informers()
        .dynamic_informer(resource, world.watch().optional());
    let informer = monitors.clone();
    let keeper = logic(move |widget, ctx| {
        let is_served = informer.is_served();
        async move {
            if is_served && widget.spec.mode.is_none() {
                let metadata =
                    json!({ "namespace": widget.namespace(), "name": widget.name_any() });
                ctx.apply_dynamic(&*widget, resource, json!({ "metadata": metadata }))
                    .await?;
            }
            ctx.prune_dynamic(&*widget, resource).await?;
            Ok(Action::done())
        }
    });
    let (controller, passes) = logged("monitored", keeper);
    manager.add(Controller::owns_from(controller, &monitors));
    let running = Running::start(manager);
    for name in ["a", "b"] {
        world.widget(name).await;
        passes.sees(name, 1).await;
    }
    assert!(!monitors.is_served() && running.get("/readyz").await.0 == 200);

    let mut crd = json!(Widget::crd())
        .to_string()
        .replace("Widget", "Monitor")
        .replace("widget", "monitor");
    crd = crd.replace(r#""required":["spec"],"#, "");
    world
        .plane
        .install_crds(&[serde_json::from_str(&crd).unwrap()])
        .await
        .unwrap();
    let cached = monitors.lister();
    eventually("both are made", async || cached.keys().len() == 2).await;
    let uid = |name| {
        cached
            .get(&world.key(name))
            .and_then(|monitor| monitor.uid())
    };
    let first = uid("a");
    world.kubectl(&["delete", "monitors.controller.crdsmith.io/a"]);
    eventually("it is made again", async || {
        uid("a").is_some() && uid("a") != first
    })
    .await;
    world
        .patch::<Widget>("b", json!({ "spec": { "mode": "Slow" } }))
        .await;
    eventually("it is pruned", async || uid("b").is_none()).await;

    world.kubectl(&["delete", "crd/monitors.controller.crdsmith.io"]);
    eventually("it does without", async || {
        !monitors.is_served() && cached.keys().is_empty()
    })
    .await;
    assert_eq!(running.get("/readyz").await.0, 200);
}
