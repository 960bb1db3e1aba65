//! Objects that are older than the hook, or than its rule.

use std::process::ExitCode;

use clap::Parser;
use crdsmith::admission::{Defaulter, Request, Result, Validator, Verdict};
use crdsmith_tests::{ControlPlane, eventually};
use kube::{CustomResourceExt, ResourceExt};
use serde_json::{Value, json};

use crate::declared::Xtask;
use crate::kinds::{Widget, other, v1, v1alpha1, v2};
use crate::world::{World, pod, refuse_if, widget};

/// It would change and then refuse every object.
struct Strict;

#[crdsmith::defaulter(manager = "strict", namespace_selector = "test=strict")]
impl Defaulter for Strict {
    type Object = Widget;

    async fn set_defaults(&self, widget: &mut Widget, _: &Request<Widget>) -> Result<()> {
        widget.spec.note = Some("defaulted".into());
        Ok(())
    }
}

#[crdsmith::validator(manager = "strict", namespace_selector = "test=strict")]
impl Validator for Strict {
    type Object = Widget;

    async fn validate(&self, _: &Widget, _: &Request<Widget>) -> Result<Verdict> {
        refuse_if(true, "too strict")
    }
}

fn finalizers(names: &[&str]) -> Value {
    json!({ "metadata": { "finalizers": names } })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stricter_validator_lets_an_object_go_and_checks_every_other_edit() {
    let Some(world) = World::new("strict").await else {
        return;
    };
    world.plane.start_controllers().unwrap();
    let owner = world.run("create configmap owner -o json").json();
    let mut old = widget("old", &json!({ "size": 1 }));
    old["metadata"]["finalizers"] = json!(["a.io/a", "a.io/b", "a.io/c"]);
    let uid = &owner["metadata"]["uid"];
    let reference = json!({ "apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid });
    old["metadata"]["ownerReferences"] = json!([reference]);
    world.create(&old).ok();
    let _running = world
        .serve(|manager| manager.add_defaulter(Strict).add_validator(Strict))
        .await;
    let patch = |patch: &Value| world.patch("widget old", patch);

    patch(&finalizers(&["a.io/a", "a.io/d"])).refused_with("too strict");
    patch(&json!({ "metadata": { "ownerReferences": null } })).refused_with("too strict");
    world
        .run("delete configmap owner --cascade=orphan --timeout=180s")
        .ok();

    world.run("delete widget old --wait=false").ok();
    patch(&json!({ "spec": { "size": 2 } })).refused_with("too strict");
    let mut smuggled = finalizers(&[]);
    smuggled["spec"] = json!({ "size": 2 });
    patch(&smuggled).refused_with("too strict");

    let mut stored = patch(&finalizers(&["a.io/a", "a.io/c"])).json();
    assert_eq!(stored["spec"], json!({ "size": 1 }));
    stored["metadata"]["finalizers"] = json!(["a.io/c"]);
    world.run_with("replace -f -", &stored.to_string()).ok();
    patch(&finalizers(&[])).ok();
    world.run("get widget old").refused_with("not found");
}

struct Keeper;

#[crdsmith::validator(manager = "keeper", namespace_selector = "test=keeper")]
impl Validator for Keeper {
    type Object = Widget;

    async fn validate(&self, _: &Widget, request: &Request<Widget>) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        verdict.warn(format!("has old: {}", request.old.is_some()));
        Ok(verdict)
    }

    async fn validate_delete(&self, stored: &Widget, _: &Request<Widget>) -> Result<Verdict> {
        refuse_if(true, &format!("{} is kept", stored.name_any()))
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stored_object_that_does_not_decode_can_be_repaired_or_deleted() {
    let Some(world) = World::new("keeper").await else {
        return;
    };
    let odd = json!({ "size": 1_u64 << 40 });
    for name in ["repaired", "deleted"] {
        world.create(&widget(name, &odd)).ok();
    }
    let _running = world.serve(|manager| manager.add_validator(Keeper)).await;

    let unreadable = "spec.size: Invalid value: the operator can't read it: \
        invalid value: integer `1099511627776`, expected i32\n";
    world.create(&widget("new", &odd)).refused_with(unreadable);
    world
        .run("label widget repaired a=b")
        .refused_with(unreadable);
    let repaired = world.patch("widget repaired", &json!({ "spec": { "size": 1 } }));
    assert_eq!(repaired.ok().err, "Warning: has old: false\n");

    world.run("delete widget deleted").ok();
    world
        .run("delete widget repaired")
        .refused_with("repaired is kept");
}

macro_rules! refusing {
    ($($handler:ident: $kind:ty,)*) => {$(
        struct $handler;

        #[crdsmith::validator(manager = "versions")]
        impl Validator for $handler {
            type Object = $kind;

            async fn validate(&self, object: &$kind, _: &Request<$kind>) -> Result<Verdict> {
                let name = stringify!($handler);
                let is_meant = object.name_any().contains(&name.to_lowercase());
                refuse_if(is_meant, &format!("{name} saw {}", json!(object)["apiVersion"]))
            }
        }
    )*};
}

refusing! {
    Pods: k8s_openapi::api::core::v1::Pod,
    First: v1::Backup,
    Second: v2::Backup,
    Foreign: other::Backup,
    Retired: v1alpha1::Backup,
}

fn backup(api_version: &str, name: &str) -> Value {
    let field = match api_version {
        "admission.example.com/v1" => "cron",
        _ => "schedule",
    };
    json!({ "apiVersion": api_version, "kind": "Backup", "metadata": { "name": name }, field: "@daily" })
}

#[tokio::test(flavor = "multi_thread")]
async fn each_version_and_group_has_its_own_hook_and_none_holds_up_a_migration() {
    // Every manager here converts this kind, so it is installed where only one runs.
    let Some(plane) = ControlPlane::start_or_skip() else {
        return;
    };
    let world = World::on(&plane, "versions");
    let name = v2::Backup::crd_name();
    let mut crds = crdsmith::crds();
    crds.retain(|crd| crd.spec.names.kind == "Backup");
    let mut earlier = crds.clone();
    for version in earlier.iter_mut().flat_map(|crd| &mut crd.spec.versions) {
        version.storage = version.name == "v1";
    }
    plane.install_crds(&earlier).await.unwrap();
    let [old, new] = ["admission.example.com/v1", "admission.example.com/v2"];
    world.create(&backup(old, "first-second-stored")).ok();

    for crd in &crds {
        let apply = "apply --server-side --force-conflicts -f -";
        world.run_with(apply, &json!(crd).to_string()).ok();
    }
    let manager = world.manager(world.options_with_url());
    let _running = world
        .serve_with(manager, |manager| {
            manager.add_validator(Pods).add_validator(Foreign);
            manager.add_validator(Retired);
            manager.add_validator(First).add_validator(Second)
        })
        .await;
    let list = async || world.run(&format!("get {name}")).is_ok;
    eventually("conversions are served", list).await;

    world.create(&pod("pods")).refused_with(r#"Pods saw "v1""#);
    let foreign = backup("other.example.com/v1", "foreign");
    world
        .create(&foreign)
        .refused_with(r#"Foreign saw "other.example.com/v1""#);
    for sent in [old, new] {
        world
            .create(&backup(sent, "first"))
            .refused_with(&format!("First saw {old:?}"));
        world
            .create(&backup(sent, "second"))
            .refused_with(&format!("Second saw {new:?}"));
    }
    world.create(&backup(new, "foreign-pods")).ok();
    // The rule names only a version that is not served, and fires all the same.
    world
        .create(&backup(new, "retired"))
        .refused_with("Retired saw");

    let kubeconfig = plane.kubeconfig().to_str().unwrap();
    let xtask = Xtask::parse_from(["xtask", "migrate-storage", name, "--kubeconfig", kubeconfig]);
    let migrate = move || crdsmith_gen::__private::run(&xtask.command);
    assert_eq!(
        tokio::task::spawn_blocking(migrate).await.unwrap(),
        ExitCode::SUCCESS
    );
    let crd = world.get(&format!("crd {name}"));
    assert_eq!(crd["status"]["storedVersions"], json!(["v2"]));
}
