//! What a defaulter's patch does to the request, and what it leaves alone.

use std::borrow::Cow;

use crdsmith::admission::{Defaulter, Operation, Request, Result};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::kinds::Widget;
use crate::world::{World, pod, widget};

/// A Pod as a library far older than the server has it. It also writes zeros that nobody sent.
#[derive(Deserialize, Serialize)]
struct OldPod {
    metadata: ObjectMeta,
    spec: OldSpec,
}

#[derive(Deserialize, Serialize)]
struct OldSpec {
    containers: Vec<OldContainer>,
    #[serde(default, rename = "activeDeadlineSeconds")]
    deadline: u8,
}

#[derive(Deserialize, Serialize)]
struct OldContainer {
    name: String,
    image: String,
}

impl Resource for OldPod {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "Pod".into()
    }
    fn group((): &()) -> Cow<'_, str> {
        "".into()
    }
    fn version((): &()) -> Cow<'_, str> {
        "v1".into()
    }
    fn plural((): &()) -> Cow<'_, str> {
        "pods".into()
    }
    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }
    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

struct Sidecars;

#[crdsmith::defaulter(manager = "sidecars", namespace_selector = "test=sidecars")]
impl Defaulter for Sidecars {
    type Object = OldPod;

    async fn set_defaults(&self, pod: &mut OldPod, _: &Request<OldPod>) -> Result<()> {
        // The benchmark's objects have them for this reason.
        assert!(!pod.managed_fields().is_empty());
        if pod.name_any() == "injected" {
            let name = "sidecar".to_owned();
            let image = "proxy".to_owned();
            pod.spec.containers.insert(0, OldContainer { name, image });
        }
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_patch_holds_only_what_the_defaulter_changed() {
    let Some(world) = World::new("sidecars").await else {
        return;
    };
    let spec_of = |name: &str| {
        let mut pod = pod(name);
        pod["spec"]["hostname"] = json!("unknown-to-rust");
        pod["spec"]["containers"][0]["workingDir"] = json!("/unknown/to/rust");
        world.create(&pod).json()["spec"].take()
    };
    let unhooked = spec_of("unhooked");
    let _running = world.serve(|manager| manager.add_defaulter(Sidecars)).await;
    assert_eq!(spec_of("untouched"), unhooked);

    let mut injected = spec_of("injected");
    let sidecar = injected["containers"].as_array_mut().unwrap().remove(0);
    assert_eq!(injected, unhooked);
    assert_eq!(sidecar["image"], "proxy");
    assert_eq!(sidecar["workingDir"], Value::Null);

    // Nothing after the hook would refuse this one, which would be stored without its defaults.
    let mut too_long = pod("too-long");
    too_long["spec"]["activeDeadlineSeconds"] = json!(300);
    let refusal = "spec.activeDeadlineSeconds: Invalid value: the operator can't read it";
    world.create(&too_long).refused_with(refusal);
}

struct Sizes;

#[crdsmith::defaulter(manager = "sizes", namespace_selector = "test=sizes")]
impl Defaulter for Sizes {
    type Object = Widget;

    async fn set_defaults(&self, widget: &mut Widget, _: &Request<Widget>) -> Result<()> {
        widget.spec.size.get_or_insert(3);
        widget.spec.note = Some(format!("{:?}", widget.metadata.name));
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_defaulter_needs_no_parent_no_name_and_no_valid_object() {
    let Some(world) = World::new("sizes").await else {
        return;
    };
    let _running = world.serve(|manager| manager.add_defaulter(Sizes)).await;

    let mut bare = widget("", &Value::Null);
    bare.as_object_mut().unwrap().remove("spec");
    bare["metadata"] = json!({ "generateName": "bare-" });
    let created = world.create(&bare).json();
    assert_eq!(created["spec"], json!({ "size": 3, "note": "None" }));

    // The schema has the word, and no webhook is named.
    let with_listener = |listener| world.create(&widget("odd", &json!({ "listener": listener })));
    let too_high = with_listener(json!({ "port": 99_999_999_999_u64 }));
    too_high.refused_with("spec.listener.port in body should be less than or equal to 65535");
    with_listener(json!({})).refused_with(r#"The Widget "odd" is invalid: "#);
    with_listener(json!({})).refused_with("spec.listener.port: Required value");
}

/// A later release's default, for a field inside an immutable one.
struct Timeouts;

#[crdsmith::defaulter(manager = "timeouts", namespace_selector = "test=timeouts")]
impl Defaulter for Timeouts {
    type Object = Widget;

    async fn set_defaults(&self, widget: &mut Widget, request: &Request<Widget>) -> Result<()> {
        let is_careless = widget.labels().contains_key("careless");
        if let Some(limits) = &mut widget.spec.limits
            && (request.operation == Operation::Create || is_careless)
        {
            limits.timeout.get_or_insert(30);
        }
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_defaulter_can_spare_stored_objects_whose_rules_would_blame_the_user() {
    let Some(world) = World::new("timeouts").await else {
        return;
    };
    let spec = json!({ "limits": {} });
    world.create(&widget("old", &spec)).ok();
    let _running = world.serve(|manager| manager.add_defaulter(Timeouts)).await;

    let new = world.create(&widget("new", &spec)).json();
    assert_eq!(new["spec"]["limits"]["timeout"], 30);
    world.run("label widget old team=shop").ok();
    assert_eq!(world.get("widget old")["spec"], spec);
    world
        .run("label widget old careless=yes")
        .refused_with("immutable");
}
