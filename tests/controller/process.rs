//! What every replica does: the user's routes and tasks, and the process's TLS provider.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use crdsmith::controller::axum::Router;
use crdsmith::controller::axum::routing::get;
use crdsmith::controller::rustls::crypto::{CryptoProvider, GetRandomFailed, SecureRandom, ring};
use crdsmith::controller::{Error, Manager, Options};
use serde_json::json;

use crate::world::{Gate, Log, Running, Widget, World};

#[tokio::test]
async fn a_standby_serves_routes_and_runs_its_own_tasks_after_the_caches() {
    let Some(world) = World::new().await else {
        return;
    };
    let spec = json!({ "holderIdentity": "other", "leaseDurationSeconds": 3600 });
    let lease = json!({ "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": { "name": "tester" }, "spec": spec });
    world.create_raw(&lease);
    world.widget("a").await;
    world.raw_widget(json!({ "name": "odd" }), json!({ "mode": "Turbo" }));

    let mut options = world.options();
    options.leader_elect = true;
    let mut manager = world.manager_with(options);
    let (log, gate) = (Log::<String>::new(), Gate::closed());
    let widgets = manager.informers().lister::<Widget>();
    manager.add_routes(Router::new().route("/version", get("1.2.3")));
    manager.add_routes(Router::new().route("/healthz", get("theirs")));
    manager.add_task("lead", async {
        log.push("leader's");
        Ok(())
    });
    manager.add_replica_task("count", async move {
        log.push(format!("{} widget", widgets.list().len()));
        gate.wait().await;
        Err(Error::new("out of disk"))
    });
    let running = Running::start(manager);
    assert_eq!(log.first(1).await, ["1 widget"]);
    assert_eq!(running.get("/version").await, (200, "1.2.3".into()));
    assert_eq!(running.get("/healthz").await, (200, "ok".into()));
    assert_eq!(running.get("/other").await.0, 404);
    let undecodable =
        r#"crdsmith_undecodable_objects{resource="widgets.controller.crdsmith.io"} 1"#;
    running.shows_metric(undecodable).await;

    gate.open();
    assert_eq!(
        running.ended().await.unwrap_err().to_string(),
        "task count: out of disk"
    );
    assert_eq!(log.all(), ["1 widget"]);
}

/// Counts its uses, and leaves the work to ring.
#[derive(Debug)]
struct CountedRandom(AtomicUsize);

#[allow(deprecated, reason = "it is the one provider that is built")]
fn usual_provider() -> CryptoProvider {
    ring::default_provider()
}

impl SecureRandom for CountedRandom {
    fn fill(&self, bytes: &mut [u8]) -> Result<(), GetRandomFailed> {
        self.0.fetch_add(1, Ordering::Relaxed);
        usual_provider().secure_random.fill(bytes)
    }
}

/// A process has one provider, so the test runs itself again in a new one.
#[tokio::test]
async fn the_program_s_own_tls_provider_is_the_one_in_use() {
    const AGAIN: &str = "CRDSMITH_TEST_OWN_PROVIDER";
    static RANDOM: CountedRandom = CountedRandom(AtomicUsize::new(0));

    if std::env::var_os(AGAIN).is_some() {
        let provider = CryptoProvider {
            secure_random: &RANDOM,
            ..usual_provider()
        };
        provider.install_default().unwrap();
        let manager = Manager::new("tester", Options::default()).await.unwrap();
        manager.client().apiserver_version().await.unwrap();
        assert!(RANDOM.0.load(Ordering::Relaxed) > 0);
        return;
    }
    let Some(world) = World::new().await else {
        return;
    };
    let mut again = Command::new(std::env::current_exe().unwrap());
    again
        .arg("own_tls_provider")
        .env(AGAIN, "1")
        .env("KUBECONFIG", world.plane.kubeconfig());
    let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}
