//! Handlers that fail, caches that are late, and input past the limits.

use std::time::Duration;

use axum::body::Body;
use axum::http::Request as HttpRequest;
use crdsmith::admission::{Request, Result, Validator, Verdict};
use crdsmith::controller::{InformerFactory, Key, Lister, Manager};
use crdsmith_envtest::__private::nested;
use crdsmith_tests::eventually;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use kube::{Client, Config, ResourceExt};
use serde_json::{Value, json};

use crate::kinds::Widget;
use crate::world::{World, refuse_if, widget};

struct Faulty(InformerFactory);

// A fault is a refusal even so, as it is no outage.
#[crdsmith::validator(
    manager = "faulty",
    namespace_selector = "test=faulty",
    failure_policy = "Ignore",
    timeout_seconds = 5
)]
impl Validator for Faulty {
    type Object = Widget;

    async fn validate(&self, widget: &Widget, _: &Request<Widget>) -> Result<Verdict> {
        match widget.name_any().as_str() {
            "panics" => panic!("out of range"),
            "fails" => return Err("no store".into()),
            "waits" => std::future::pending().await,
            "blocks" => std::thread::sleep(Duration::from_secs(7)),
            "reads-late" => {
                let late = self.0.lister::<ConfigMap>();
                return refuse_if(
                    late.get(&Key::namespaced("faulty", "there")).is_none(),
                    "empty",
                );
            }
            _ => {}
        }
        Ok(Verdict::default())
    }
}

/// Posts `body` to the world's webhook as the API server would, and gives the status and the text.
async fn post(world: &World<'_>, path: &str, body: Vec<u8>) -> (u16, String) {
    let configuration = world.get(&format!("validatingwebhookconfiguration {}", world.name));
    let bundle = configuration["webhooks"][0]["clientConfig"]["caBundle"].clone();
    let ByteString(bundle) = serde_json::from_value(bundle).unwrap();
    let mut config = Config::new(format!("https://127.0.0.1:{}", world.port).parse().unwrap());
    let authorities = rustls::pki_types::pem::PemObject::pem_slice_iter(&bundle);
    let der = |it: Result<rustls::pki_types::CertificateDer<'_>, _>| it.unwrap().to_vec();
    config.root_cert = Some(authorities.map(der).collect());
    config.default_retry = false;

    let request = HttpRequest::post(path).header("expect", "100-continue");
    let request = request.body(body.into()).unwrap();
    let response = Client::try_from(config).unwrap().send(request).await;
    let Ok(response) = response else {
        return (0, String::new());
    };
    let status = response.status().as_u16();
    let text = axum::body::to_bytes(Body::new(response.into_body()), usize::MAX).await;
    (status, String::from_utf8(text.unwrap().into()).unwrap())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_fault_in_a_handler_or_in_its_input_is_a_clear_refusal() {
    let Some(world) = World::new("faulty").await else {
        return;
    };
    world.run("create configmap there").ok();
    let deep: Value = serde_json::from_str(&nested("a", 120)).unwrap();
    let too_deep = widget("deep", &json!({ "free": "DEEP" })).to_string();
    let too_deep = too_deep.replace(r#""DEEP""#, &nested("a", 500));
    let _running = world
        .serve(|manager| {
            let informers = manager.informers().clone();
            manager.add_validator(Faulty(informers))
        })
        .await;
    let create = |name: &str| world.create(&widget(name, &json!({})));

    create("panics").refused_with("denied the request: the validator panicked: out of range");
    create("fails").refused_with("denied the request: the validator failed: no store");
    for name in ["waits", "blocks"] {
        // On a loaded machine the answer may miss the server's deadline, which is 0.5 s later.
        let object = widget(name, &json!({})).to_string();
        let attempt = async || {
            let created = world.run_with("create --dry-run=server -f -", &object);
            (!created.is_ok).then_some(created)
        };
        let refusal = eventually("it is refused in time", attempt).await;
        refusal.refused_with("denied the request: the validator timed out after 4.5s");
    }
    create("reads-late").ok();

    world
        .create(&widget("nested", &json!({ "free": deep })))
        .ok();
    let skipped = world.run_with("create -f -", &too_deep).ok().err;
    assert!(skipped.contains("was skipped: spec.free"), "{skipped}");
    assert!(skipped.contains("recursion limit exceeded"), "{skipped}");
    let large = "<".repeat(200 << 10);
    world
        .create(&widget("large", &json!({ "note": large })))
        .ok();

    let path = "/validate/widgets.v1.admission.example.com";
    let (status, text) = post(&world, path, b"{}".into()).await;
    assert_eq!(status, 400);
    assert!(
        text.starts_with("not an AdmissionReview: missing field `request`"),
        "{text}"
    );
    let mut largest = b"{}".to_vec();
    largest.resize(16 << 20, b' ');
    assert_eq!(post(&world, path, largest.clone()).await.0, 400);
    largest.push(b' ');
    // The answer comes before the body is sent, which the client may take for a broken pipe.
    assert!(matches!(post(&world, path, largest).await.0, 413 | 0));
}

struct Patient(Lister<Node>);

#[crdsmith::validator(
    manager = "patient",
    namespace_selector = "test=patient",
    timeout_seconds = 1
)]
impl Validator for Patient {
    type Object = Widget;

    async fn validate(&self, _: &Widget, _: &Request<Widget>) -> Result<Verdict> {
        refuse_if(
            self.0.get(&Key::cluster("patient")).is_none(),
            "the cache is empty",
        )
    }
}

#[crdsmith::rbac(manager = "patient", role_name = "patient")]
#[tokio::test(flavor = "multi_thread")]
async fn conversion_answers_at_once_and_admission_waits_for_the_caches() {
    let Some(world) = World::new("patient").await else {
        return;
    };
    let node = json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "patient" } });
    world.create(&node).ok();
    let manager = Manager::with_client("patient", world.options(), world.account().client());
    let _running = world
        .serve_with(manager.unwrap(), |manager| {
            let nodes = manager.informers().lister();
            manager.add_validator(Patient(nodes))
        })
        .await;

    // It may not list nodes yet. That is an outage, for the failure policy to judge.
    let create = || world.create(&widget("a", &json!({})));
    create().refused_with("failed calling webhook");
    let request = json!({ "uid": "1", "desiredAPIVersion": "a/v1", "objects": [] });
    let review = json!({ "apiVersion": "apiextensions.k8s.io/v1", "request": request });
    assert_eq!(
        post(&world, "/convert", review.to_string().into()).await.0,
        200
    );

    world
        .run("create clusterrolebinding patient-nodes --clusterrole=cluster-admin --user=patient")
        .ok();
    eventually("the hook has its cache", async || {
        let created = create();
        assert!(!created.err.contains("the cache is empty"));
        created.is_ok
    })
    .await;
}
