//! What a validator is told, whom it is asked about, and what kubectl makes of its answer.

use crdsmith::admission::{FieldError, Request, Result, Validator, Verdict};
use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::{Api, Client, ResourceExt};
use serde_json::json;

use crate::kinds::Widget;
use crate::world::{World, pod, refuse_if, widget};

/// Says in a warning all that it was told.
struct Echo(Client);

#[crdsmith::validator(
    manager = "echo",
    namespace_selector = "test=echo",
    subresources(status)
)]
impl Validator for Echo {
    type Object = Widget;

    async fn validate(&self, widget: &Widget, request: &Request<Widget>) -> Result<Verdict> {
        let mut verdict = echo(widget, request);
        if let Some(size) = widget.spec.size.filter(|size| *size < 0) {
            verdict.refuse(FieldError::invalid(
                "spec.size",
                size,
                "must not be negative",
            ));
        }
        let secrets = Api::<Secret>::namespaced(self.0.clone(), &widget.namespace().unwrap());
        if let Some(name) = &widget.spec.note
            && secrets.get_metadata_opt(name).await?.is_none()
        {
            verdict.refuse(FieldError::not_found("spec.note", name));
        }
        Ok(verdict)
    }

    async fn validate_delete(&self, stored: &Widget, request: &Request<Widget>) -> Result<Verdict> {
        Ok(echo(stored, request))
    }
}

fn echo(widget: &Widget, request: &Request<Widget>) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.warn(format!(
        "{:?} {:?}\nto {:?} by {} dry={} {:?}",
        request.operation,
        request.old.as_ref().and_then(|old| old.spec.size),
        widget.spec.size,
        request.user.username.as_ref().unwrap(),
        request.dry_run,
        request.subresource,
    ));
    verdict
}

#[tokio::test(flavor = "multi_thread")]
async fn a_validator_is_told_the_request_and_kubectl_prints_its_answer_as_the_servers() {
    let Some(world) = World::new("echo").await else {
        return;
    };
    let echo = Echo(world.plane.client());
    let _running = world.serve(|manager| manager.add_validator(echo)).await;
    let ada = "--as=ada --as-group=system:masters";
    let create = |flags: &str, spec| {
        world.run_with(
            &format!("create -f - {flags}"),
            &widget("a", &spec).to_string(),
        )
    };

    let tried = create(&format!("{ada} --dry-run=server"), json!({ "size": 1 }));
    assert_eq!(
        tried.ok().err,
        "Warning: Create None to Some(1) by ada dry=true None\n"
    );
    create(ada, json!({ "size": 1 })).ok();
    let object = format!("widget a {ada}");
    let updated = world.patch(&object, &json!({ "spec": { "size": 2 } }));
    assert_eq!(
        updated.ok().err,
        "Warning: Update Some(1) to Some(2) by ada dry=false None\n"
    );
    let status = json!({ "status": { "replicas": 1 } });
    let reported = world.patch(&format!("{object} --subresource=status"), &status);
    assert!(reported.ok().err.ends_with("dry=false Some(\"status\")\n"));
    let deleted = world.run(&format!("delete {object}"));
    assert_eq!(
        deleted.ok().err,
        "Warning: Delete Some(2) to Some(2) by ada dry=false None\n"
    );

    let one = "\nThe Widget \"a\" is invalid: spec.size: Invalid value: -1: must not be negative\n";
    create(ada, json!({ "size": -1 })).refused_with(one);
    let two = "The Widget \"a\" is invalid: \n\
        * spec.size: Invalid value: -1: must not be negative\n\
        * spec.note: Not found: \"key\"\n";
    create(ada, json!({ "size": -1, "note": "key" })).refused_with(two);
    world.run("create secret generic key").ok();
    create(ada, json!({ "note": "key" })).ok();
}

struct Choosy;

#[crdsmith::validator(
    manager = "choosy",
    namespace_selector = "test in (choosy, picky), !exempt",
    object_selector = "tier notin (free)",
    match_condition(name = "not-ada", expr = "request.userInfo.username != 'ada'"),
    match_condition(
        expr = "object.?spec.?size.orValue(0) != 7",
        name = "example.com/unlucky"
    ),
    allow(unchecked_scale)
)]
impl Validator for Choosy {
    type Object = Widget;

    async fn validate(&self, _: &Widget, _: &Request<Widget>) -> Result<Verdict> {
        refuse_if(true, "it was asked")
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn selectors_conditions_and_subresources_say_which_requests_are_checked() {
    let Some(world) = World::new("choosy").await else {
        return;
    };
    let _running = world.serve(|manager| manager.add_validator(Choosy)).await;
    let plain = widget("plain", &json!({}));
    world.create(&plain).refused_with("it was asked");

    world.create(&widget("lucky", &json!({ "size": 7 }))).ok();
    let mut free = widget("free", &json!({}));
    free["metadata"]["labels"] = json!({ "tier": "free" });
    world.create(&free).ok();
    let as_ada = "create -f - --as=ada --as-group=system:masters";
    world.run_with(as_ada, &plain.to_string()).ok();

    let status = json!({ "status": { "replicas": 1 } });
    world
        .patch("widget plain --subresource=status", &status)
        .ok();
    world
        .run("label widget plain a=b")
        .refused_with("it was asked");
    world.run("label namespace choosy exempt=").ok();
    let label = async || world.run("label widget plain a=b").is_ok;
    crdsmith_tests::eventually("the namespace is exempt", label).await;
}

struct NoPods;

#[crdsmith::validator(manager = "no-pods", object_selector = "test=no-pods")]
impl Validator for NoPods {
    type Object = Pod;

    async fn validate(&self, _: &Pod, _: &Request<Pod>) -> Result<Verdict> {
        refuse_if(true, "no pods")
    }
}

struct NoPodsAnywhere;

#[crdsmith::validator(
    manager = "no-pods",
    name = "anywhere",
    object_selector = "test=no-pods-anywhere",
    system_namespaces
)]
impl Validator for NoPodsAnywhere {
    type Object = Pod;

    async fn validate(&self, _: &Pod, _: &Request<Pod>) -> Result<Verdict> {
        refuse_if(true, "no pods anywhere")
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hook_on_a_built_in_kind_lets_its_own_pods_and_the_systems_start() {
    let Some(world) = World::new("no-pods").await else {
        return;
    };
    let running = world
        .serve(|manager| manager.add_validator(NoPods).add_validator(NoPodsAnywhere))
        .await;
    let create = |label: &str, namespace: &str| {
        let mut pod = pod(label);
        pod["metadata"]["labels"] = json!({ "test": label });
        world.run_with(&format!("create -f - -n {namespace}"), &pod.to_string())
    };
    create("no-pods", "no-pods").refused_with("Forbidden: no pods");
    create("no-pods-anywhere", "kube-system").refused_with("Forbidden: no pods anywhere");

    running.stop().await;
    create("no-pods", "no-pods").refused_with("failed calling webhook");
    create("no-pods", "no-pods-system").ok();
    create("no-pods", "kube-system").ok();
}
