//! How the webhook keeps its configurations, among others who write them.

use std::fs;

use crdsmith::admission::{Defaulter, Request, Result, Validator, Verdict};
use crdsmith::controller::Manager;
use crdsmith_gen::__private::crds::hook_documents;
use crdsmith_tests::eventually;
use serde_json::{Value, json};

use crate::kinds::Widget;
use crate::world::{Running, World, refuse_if, widget};

macro_rules! hooks {
    ($($handler:ident: $manager:literal $selector:literal,)*) => {$(
        struct $handler;

        #[crdsmith::defaulter(manager = $manager, namespace_selector = $selector)]
        impl Defaulter for $handler {
            type Object = Widget;

            async fn set_defaults(&self, widget: &mut Widget, _: &Request<Widget>) -> Result<()> {
                widget.spec.size = Some(5);
                Ok(())
            }
        }

        #[crdsmith::validator(manager = $manager, namespace_selector = $selector)]
        impl Validator for $handler {
            type Object = Widget;

            async fn validate(&self, widget: &Widget, _: &Request<Widget>) -> Result<Verdict> {
                refuse_if(widget.spec.size == Some(5), "both were called")
            }
        }
    )*};
}

hooks! {
    Reinstalled: "reinstalled" "test=reinstalled",
    Reapplied: "reapplied" "test=reapplied",
    Mounted: "mounted" "test=mounted",
}

const BOTH: &str = "mutatingwebhookconfiguration,validatingwebhookconfiguration";

async fn both_are_called(world: &World<'_>, configuration: &str) {
    world.plane.await_webhooks(configuration).await.unwrap();
    world
        .create(&widget("a", &json!({})))
        .refused_with("both were called");
}

/// The webhook sets the bundle in one write, and gives up its ownership in the next.
async fn bundle_is_given_up(world: &World<'_>, objects: &str) {
    let get = format!("get {objects} -o json --show-managed-fields");
    let has_no_owner = async || !world.run(&get).ok().out.contains("f:caBundle");
    eventually("the bundle is given up", has_no_owner).await;
}

/// The first entry of each of the two configurations.
fn entries(world: &World<'_>, configuration: &str) -> Vec<Value> {
    let list = world.get(&format!("{BOTH} {configuration}"));
    let items = list["items"].as_array().unwrap().iter();
    items.map(|item| item["webhooks"][0].clone()).collect()
}

#[crdsmith::rbac(manager = "reinstalled", role_name = "reinstalled")]
#[tokio::test(flavor = "multi_thread")]
async fn replicas_put_the_bundle_back_and_touch_nothing_else() {
    let Some(world) = World::new("reinstalled").await else {
        return;
    };
    let account = world.account();
    let replica = |port: u16| {
        let mut options = world.options();
        options.webhook.addr.set_port(port);
        let mut manager = Manager::with_client(world.name, options, account.client()).unwrap();
        manager
            .add_defaulter(Reinstalled)
            .add_validator(Reinstalled);
        Running::start(manager)
    };
    let ports = [world.port, crdsmith_envtest::free_port().unwrap()];
    world
        .plane
        .install_webhooks(world.name, ports[0])
        .await
        .unwrap();
    let _replicas = ports.map(replica);
    both_are_called(&world, world.name).await;
    let bundle = entries(&world, world.name)[0]["clientConfig"]["caBundle"].clone();

    world.run(&format!("delete {BOTH} reinstalled")).ok();
    world
        .plane
        .install_webhooks(world.name, ports[1])
        .await
        .unwrap();
    both_are_called(&world, world.name).await;
    for entry in entries(&world, world.name) {
        assert_eq!(entry["clientConfig"]["caBundle"], bundle);
    }

    // A provider adds a selector and an entry of its own, and someone spoils our bundle.
    let theirs = json!({ "key": "control-plane", "operator": "DoesNotExist" });
    let foreign = json!({
        "name": "theirs.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": { "service": { "namespace": "theirs", "name": "theirs" } },
    });
    let edits = json!([
        { "op": "add", "path": "/webhooks/0/namespaceSelector/matchExpressions/-", "value": theirs },
        { "op": "remove", "path": "/webhooks/0/clientConfig/caBundle" },
        { "op": "add", "path": "/webhooks/0", "value": foreign },
    ]);
    let object = "validatingwebhookconfiguration reinstalled";
    let patch = format!("patch {object} --type=json -o json --patch-file=/dev/stdin");
    let mut expected = world.run_with(&patch, &edits.to_string()).json();
    expected["webhooks"][1]["clientConfig"]["caBundle"] = bundle;
    let mended = async || world.get(object)["webhooks"] == expected["webhooks"];
    eventually("the bundle is back", mended).await;

    // An edit that leaves our settings alone draws no write.
    bundle_is_given_up(&world, object).await;
    world.run(&format!("label {object} edited=yes")).ok();
    let labelled = world.get(object);
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert_eq!(world.get(object)["metadata"], labelled["metadata"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_url_points_each_hook_at_its_own_path_and_the_files_can_be_applied_again() {
    let Some(world) = World::new("reapplied").await else {
        return;
    };
    let renamed = "  name: blue-reapplied\n";
    let files = hook_documents(world.name).replace("  name: reapplied\n", renamed);
    let mut options = world.options_with_url();
    options.webhook_configuration = Some("blue-reapplied".into());
    let mut manager = world.manager(options);
    manager.add_defaulter(Reapplied).add_validator(Reapplied);
    let _running = Running::start(manager);

    for apply in ["apply -f -", "apply --server-side -f -"] {
        for _ in 0..2 {
            world.run_with(apply, &files).ok();
            both_are_called(&world, "blue-reapplied").await;
        }
        let entries = entries(&world, "blue-reapplied");
        for (entry, verb) in entries.iter().zip(["default", "validate"]) {
            let port = world.port;
            let url = format!("https://127.0.0.1:{port}/{verb}/widgets.v1.admission.example.com");
            assert_eq!(entry["clientConfig"]["url"], url);
        }
        bundle_is_given_up(&world, &format!("{BOTH} blue-reapplied")).await;
        // A later release has another hook in the place of each.
        let later = files
            .replace("name: default.", "name: a.")
            .replace("name: validate.", "name: b.");
        world.run_with(apply, &later).ok();
        let left = world
            .run(&format!("get {BOTH} blue-reapplied -o json"))
            .ok();
        assert!(!left.out.contains("caBundle"), "{}", left.out);
        world.run(&format!("delete {BOTH} blue-reapplied")).ok();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn with_a_certificate_folder_it_needs_no_rights() {
    let Some(world) = World::new("mounted").await else {
        return;
    };
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tls.crt"), issued.cert.pem()).unwrap();
    fs::write(
        folder.path().join("tls.key"),
        issued.signing_key.serialize_pem(),
    )
    .unwrap();
    let mut options = world.options();
    options.webhook.cert_dir = Some(folder.path().into());
    let nobody = world.plane.user("mounted", &[]).unwrap();
    let mut manager = Manager::with_client(world.name, options, nobody.client()).unwrap();
    manager.add_defaulter(Mounted).add_validator(Mounted);
    let _running = Running::start(manager);

    // As cert-manager's injector does.
    world
        .plane
        .install_webhooks(world.name, world.port)
        .await
        .unwrap();
    let bundle = k8s_openapi::ByteString(issued.cert.pem().into_bytes());
    let inject =
        json!([{ "op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": bundle }]);
    world
        .run(&format!("patch {BOTH} mounted --type=json -p {inject}"))
        .ok();

    both_are_called(&world, world.name).await;
    assert!(world.plane.requests("mounted").unwrap().is_empty());
}
