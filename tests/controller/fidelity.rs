//! Helpers write what the edit meant, lose nothing that is stored, and go by no partial view.

use crdsmith::controller::{
    Action, Context, Controller, Operation, ResourceExt, WatchOptions, condition, set_condition,
};
use crdsmith::custom_resource;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};
use kube::CustomResourceExt;
use serde_json::{Value, json};

use crate::world::{Log, Widget, World, config_map, lend_context, logic};

#[custom_resource(
    root,
    group = "controller.crdsmith.io",
    version = "v1",
    subresource(status)
)]
pub struct Quorum {
    pub metadata: ObjectMeta,
    pub spec: Members,
    pub status: Option<QuorumStatus>,
}

#[custom_resource]
#[derive(Default)]
pub struct Members {
    #[cr(optional)]
    pub members: Vec<Member>,
    #[cr(optional)]
    pub tuning: Tuning,
}

#[custom_resource]
pub struct Member {
    pub host: String,
    pub votes: i32,
}

#[custom_resource]
#[derive(Default)]
pub struct Tuning {
    pub ticks: Option<i32>,
}

#[custom_resource]
#[derive(Default)]
pub struct QuorumStatus {
    #[cr(required, nullable)]
    pub leader: Option<String>,
    #[cr(optional)]
    pub conditions: Vec<Condition>,
}

/// Stores a Quorum, under the CRD of a later release that has more fields in its spec.
pub async fn quorum(world: &World<'_>, spec: Value) -> Quorum {
    let mut crd = json!(Quorum::crd());
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
        json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
    let crd = serde_json::from_value(crd).unwrap();
    world.plane.install_crds(&[crd]).await.unwrap();
    let object = json!({ "apiVersion": "controller.crdsmith.io/v1", "kind": "Quorum", "metadata": { "name": "q" }, "spec": spec });
    world.create_raw(&object);
    world.api().get("q").await.unwrap()
}

fn stored(world: &World<'_>, part: &str) -> Value {
    let text = world.kubectl(&["get", "quorum/q", "-ojson"]);
    serde_json::from_str::<Value>(&text).unwrap()[part].take()
}

#[tokio::test]
async fn a_required_nullable_field_is_stored_as_null() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let quorum = quorum(&world, json!({})).await;
    for leader in [None, Some("a"), None] {
        let elect =
            |copy: &mut Quorum| copy.status.get_or_insert_default().leader = leader.map(Into::into);
        assert!(ctx.update_status(&quorum, elect).await.unwrap());
        assert_eq!(stored(&world, "status"), json!({ "leader": leader }));
    }
}

#[tokio::test]
async fn a_status_keeps_the_unknown_fields_in_its_lists() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let widget = world.widget("a").await;
    let marked = |type_: &str| {
        let mut marked = json!(condition(&widget, type_, true, "Yes", ""));
        marked["severity"] = type_.into();
        marked
    };
    let status = json!({ "status": { "conditions": [marked("Ours"), marked("Theirs")] } });
    world.patch_status("widget/a", &status.to_string());

    let flip = |copy: &mut Widget| {
        let ours = condition(copy, "Ours", false, "No", "");
        set_condition(&mut copy.status.get_or_insert_default().conditions, ours);
    };
    assert!(ctx.update_status(&widget, flip).await.unwrap());
    let conditions = world.stored_widget("a")["status"]["conditions"].take();
    assert_eq!(conditions[0]["status"], "False");
    assert_eq!(conditions[0]["severity"], "Ours");
    assert_eq!(conditions[1]["severity"], "Theirs");
}

#[tokio::test]
async fn a_child_keeps_its_unknown_fields_while_its_items_move_and_its_structs_empty() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let owner = world.widget("owner").await;
    let member =
        |host: &str, votes: i32| json!({ "host": host, "votes": votes, "zone": { "of": host } });
    let members = [member("a", 1), member("b", 1), member("c", 1)];
    let child = quorum(
        &world,
        json!({ "members": members, "tuning": { "ticks": 3, "newer": 1 } }),
    )
    .await;

    let edit = |copy: &mut Quorum| {
        let member = |host: &str, votes| Member {
            host: host.into(),
            votes,
        };
        copy.spec.members = vec![member("c", 2), member("b", 1)];
        copy.spec.tuning.ticks = None;
    };
    ctx.create_or_update(&owner, child, edit).await.unwrap();
    let expected = json!({ "members": [member("c", 2), member("b", 1)], "tuning": { "newer": 1 } });
    assert_eq!(stored(&world, "spec"), expected);
}

#[tokio::test]
async fn a_reason_that_the_schema_refuses_is_named_before_any_write() {
    let Some(world) = World::new().await else {
        return;
    };
    let (ctx, _running) = world.context().await;
    let quorum = quorum(&world, json!({})).await;
    for reason in ["No leader", "", "9Lives", "Not-Ready"] {
        let report = |copy: &mut Quorum| {
            let ready = condition(copy, "Ready", false, reason, "");
            set_condition(&mut copy.status.get_or_insert_default().conditions, ready);
        };
        let error = ctx
            .update_status(&quorum, report)
            .await
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(&format!("{reason:?}")) && error.contains("Ready"),
            "{error}"
        );
    }
    assert_eq!(world.writes("quorums").await, 0);
}

#[tokio::test]
async fn helpers_neither_judge_nor_write_by_what_a_transform_removed() {
    let Some(world) = World::new().await else {
        return;
    };
    world.raw_widget(
        json!({ "name": "a", "finalizers": ["theirs.io/x"] }),
        json!({}),
    );
    let mut theirs = config_map(&world.namespace, "theirs");
    crdsmith::controller::set_controller_reference(&world.widget("other").await, &mut theirs)
        .unwrap();
    world.create(&theirs).await;
    let manager = world.manager();
    let widgets = manager.informers().informer::<Widget>();
    widgets.transform(|widget| {
        widget.metadata.finalizers = None;
        widget.status = None;
    });
    let maps = manager.informers().informer::<ConfigMap>();
    maps.transform(|map| *map = ConfigMap::default());
    let (ctx, running) = lend_context(manager).await;
    let trimmed = widgets.lister().get(&world.key("a")).unwrap();
    let finalizers = || world.stored_widget("a")["metadata"]["finalizers"].take();

    assert!(ctx.add_finalizer(&*trimmed, "ours.io/x").await.unwrap());
    assert_eq!(finalizers(), json!(["theirs.io/x", "ours.io/x"]));
    let set_phase = |phase: Option<&'static str>| {
        move |copy: &mut Widget| copy.status.get_or_insert_default().phase = phase.map(Into::into)
    };
    assert!(
        ctx.update_status(&*trimmed, set_phase(Some("Busy")))
            .await
            .unwrap()
    );
    assert!(
        ctx.create_or_update(&*trimmed, config_map(&world.namespace, "theirs"), |_| {})
            .await
            .is_err()
    );
    for expected in [Operation::Created, Operation::Unchanged] {
        let fill = |map: &mut ConfigMap| map.data = Some([("k".into(), "v".into())].into());
        let ours = config_map(&world.namespace, "ours");
        assert_eq!(
            ctx.create_or_update(&*trimmed, ours, fill).await.unwrap().1,
            expected
        );
    }
    drop(running);

    // A context that remembers none of those writes.
    let manager = world.manager();
    let widgets = manager.informers().informer::<Widget>();
    widgets.transform(|widget| *widget = Widget::new("", Default::default()));
    let (ctx, _running) = lend_context(manager).await;
    let trimmed = widgets.lister().get(&world.key("a")).unwrap();
    assert!(ctx.update_status(&*trimmed, set_phase(None)).await.unwrap());
    assert!(ctx.remove_finalizer(&*trimmed, "ours.io/x").await.unwrap());
    assert_eq!(finalizers(), json!(["theirs.io/x"]));
}

async fn a_late_lister_is_never_seen_empty() {
    let Some(world) = World::new().await else {
        return;
    };
    world.create(&config_map(&world.namespace, "there")).await;
    world.widget("a").await;
    let seen = Log::<Vec<String>>::new();
    let reader = logic(move |_, ctx| async move {
        let maps = ctx.informers().lister::<ConfigMap>().list();
        seen.push(Vec::from_iter(maps.iter().map(|map| map.name_any())));
        Ok(Action::done())
    });
    let running = world.run(Controller::new("reader", reader));
    assert_eq!(seen.first(1).await, [["there"]]);
    running
        .shows_metric(r#"controller_runtime_reconcile_errors_total{controller="reader"} 0"#)
        .await;
}

#[tokio::test]
async fn a_late_lister_is_never_seen_empty_on_one_thread() {
    a_late_lister_is_never_seen_empty().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_lister_is_never_seen_empty_on_several() {
    a_late_lister_is_never_seen_empty().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pass_fails_if_its_late_lister_never_syncs() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    let reader = logic(async |_, ctx| {
        // The server refuses this selector, every time.
        let unlistable = WatchOptions::default().fields("data.key=a");
        let maps = ctx.informers().separate_informer::<ConfigMap>(unlistable);
        panic!("it saw {} maps", maps.lister().list().len())
    });
    let ctx = Context::for_test("tester", world.plane.client());
    let error = ctx.run_pass(&reader, &world.key("a")).await.unwrap_err();
    assert_eq!(error.to_string(), "the cache of configmaps has not synced");
}
