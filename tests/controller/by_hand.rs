//! Testing a reconciler with no manager, and the user's own errors.

use std::sync::Arc;

use anyhow::Context as _;
use crdsmith::controller::{
    Action, Context, Error, Key, PartialObjectMeta, Reconciler, ResourceExt, Result,
};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;

use crate::world::{Log, Widget, World, config_map, logic};

struct Counter(&'static Log<String>);

impl Reconciler for Counter {
    type Object = Widget;

    async fn reconcile(&self, widget: Arc<Widget>, ctx: &Context) -> Result<Action> {
        let namespace = widget.namespace().unwrap();
        let count = ctx
            .informers()
            .lister::<ConfigMap>()
            .in_namespace(&namespace)
            .len();
        self.0.push(format!("found {count}"));
        ctx.create(&config_map(&namespace, &format!("map-{count}")))
            .await?;
        ctx.event(&*widget, "Counted", count.to_string());
        Ok(Action::done())
    }

    async fn deleted(&self, _: &Key, _: &Context) -> Result<Action> {
        self.0.push("deleted");
        Ok(Action::done())
    }

    async fn undecodable(&self, _: Arc<PartialObjectMeta<Widget>>, _: &Context) -> Result<Action> {
        self.0.push("undecodable");
        Ok(Action::done())
    }
}

#[tokio::test]
async fn a_pass_by_hand_takes_the_fitting_method_and_sees_the_last_one_s_writes() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    world.raw_widget(json!({ "name": "odd" }), json!({ "mode": "Turbo" }));
    let ctx = Context::for_test("tester", world.plane.client());
    let log = Log::new();
    for name in ["a", "a", "missing", "odd"] {
        ctx.run_pass(&Counter(log), &world.key(name)).await.unwrap();
    }
    assert_eq!(log.all(), ["found 0", "found 1", "deleted", "undecodable"]);

    let notes = Vec::from_iter(
        world
            .events()
            .await
            .into_iter()
            .filter_map(|event| event.note),
    );
    assert_eq!(notes[..2], ["0", "1"]);
    assert!(notes[2].contains("spec.mode: unknown variant"), "{notes:?}");
}

#[tokio::test]
async fn a_refusal_keeps_its_status_through_anyhow_and_back() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    let failing = logic(async |_, ctx| {
        let made = ctx.create(&config_map("no-such-namespace", "a")).await;
        made.context("making a map").map_err(Error::wrap)?;
        Ok(Action::done())
    });
    let ctx = Context::for_test("tester", world.plane.client());
    let error = ctx.run_pass(&failing, &world.key("a")).await.unwrap_err();
    let message = r#"making a map: namespaces "no-such-namespace" not found"#;
    assert_eq!(error.to_string(), message);

    let theirs = anyhow::Error::from(error.into_std());
    assert_eq!(theirs.to_string(), message);
    let ours = Error::wrap(theirs);
    assert!(ours.api_status().unwrap().is_not_found());
    assert!(ours.downcast_ref::<kube::Error>().is_some());
}
