//! `/scale`, under the rights that are generated for it.

use crdsmith::admission::{Request, Result, Validator, Verdict};
use crdsmith::controller::Manager;
use k8s_openapi::api::apps::v1::Deployment;
use serde_json::json;

use crate::kinds::Widget;
use crate::world::{World, refuse_if, widget};

struct Widgets;

#[crdsmith::validator(manager = "scaling", namespace_selector = "test=scaling")]
impl Validator for Widgets {
    type Object = Widget;

    async fn validate(&self, widget: &Widget, request: &Request<Widget>) -> Result<Verdict> {
        let was = request.old.as_ref().and_then(|old| old.spec.replicas);
        let replicas = widget.spec.replicas;
        let why = format!("{was:?} to {replicas:?} of size {:?}", widget.spec.size);
        refuse_if(matches!(replicas, Some(0 | 4)), &why)
    }
}

struct Deployments;

#[crdsmith::validator(manager = "scaling", namespace_selector = "test=scaling")]
impl Validator for Deployments {
    type Object = Deployment;

    async fn validate(&self, object: &Deployment, _: &Request<Deployment>) -> Result<Verdict> {
        refuse_if(object.spec.replicas == Some(4), "not four")
    }
}

#[crdsmith::rbac(manager = "scaling", role_name = "scaling")]
#[tokio::test(flavor = "multi_thread")]
async fn scaling_is_checked_as_a_change_to_the_object() {
    let Some(world) = World::new("scaling").await else {
        return;
    };
    let manager = Manager::with_client("scaling", world.options(), world.account().client());
    let _running = world
        .serve_with(manager.unwrap(), |manager| {
            manager.add_validator(Widgets).add_validator(Deployments)
        })
        .await;
    world
        .create(&widget("a", &json!({ "replicas": 1, "size": 9 })))
        .ok();
    let scale =
        |object: &str, replicas: u8| world.run(&format!("scale {object} --replicas={replicas}"));

    scale("widget a", 3).ok();
    scale("widget a", 4).refused_with("Some(3) to Some(4) of size Some(9)");
    scale("widget a", 0).refused_with("Some(3) to Some(0)");
    assert_eq!(world.get("widget a")["spec"]["replicas"], 3);

    world.run("create deployment web --image=busybox").ok();
    scale("deployment web", 2).ok();
    scale("deployment web", 4).refused_with("not four");
}
