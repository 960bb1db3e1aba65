//! Leader election.

use std::time::{Duration, Instant};

use crdsmith::controller::{Action, Controller, Options};
use crdsmith_tests::eventually;
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use kube::api::PostParams;
use serde_json::json;

use crate::world::{Gate, Log, Running, World, idle, logged, logic};

const LEADING: &str = r#"leader_election_master_status{name="tester"} 1"#;

/// With a lease of an hour, a standby can take over only from a leader that lets go.
fn electing(world: &World<'_>, lease: Duration) -> Options {
    let mut options = world.options();
    options.leader_elect = true;
    options.leader_elect_lease_duration = lease;
    options.leader_elect_renew_deadline = lease * 9 / 10;
    options.leader_elect_retry_period = Duration::from_millis(200);
    options
}

/// A replica, with the passes and task runs that it has made.
fn replica(world: &World<'_>, options: Options) -> (Running, &'static Log<String>) {
    let (controller, log) = logged("replica", idle());
    let mut manager = world.manager_with(options);
    manager.add(controller).add_task("sweep", async {
        log.push("task");
        Ok(())
    });
    (Running::start(manager), log)
}

async fn record(world: &World<'_>) -> LeaseSpec {
    world
        .api::<Lease>()
        .get("tester")
        .await
        .unwrap()
        .spec
        .unwrap()
}

/// Waits for a few more renewals, in which time a standby has tried as often.
async fn renewals(world: &World<'_>) {
    for _ in 0..3 {
        let last = record(world).await.renew_time;
        eventually("the Lease is renewed", async || {
            record(world).await.renew_time != last
        })
        .await;
    }
}

#[tokio::test]
async fn a_standby_takes_over_from_a_killed_leader() {
    let Some(world) = World::new().await else {
        return;
    };
    world.widget("a").await;
    let options = electing(&world, Duration::from_secs(15));
    let (leader, first) = replica(&world, options.clone());
    first.sees("a", 1).await;
    let (standby, second) = replica(&world, options);
    eventually("the standby is ready", async || {
        standby.get("/readyz").await.0 == 200
    })
    .await;
    renewals(&world).await;
    assert!(second.all().is_empty());

    let holder = record(&world).await.holder_identity;
    drop(leader);
    world.widget("b").await;
    second.sees("b", 1).await;
    second.sees("task", 1).await;
    standby.shows_metric(LEADING).await;
    let now = record(&world).await;
    assert!(
        now.holder_identity != holder && now.lease_transitions == Some(1) && first.count("b") == 0
    );
}

#[tokio::test]
async fn expiry_goes_by_the_local_clock_and_not_by_the_record_s_times() {
    let Some(world) = World::new().await else {
        return;
    };
    let spec = json!({ "holderIdentity": "other", "leaseDurationSeconds": 2, "renewTime": "2001-01-01T00:00:00.000000Z" });
    let lease: Lease =
        serde_json::from_value(json!({ "metadata": { "name": "tester" }, "spec": spec })).unwrap();
    world
        .api()
        .create(&PostParams::default(), &lease)
        .await
        .unwrap();
    let begun = Instant::now();
    let (_running, log) = replica(&world, electing(&world, Duration::from_hours(1)));
    log.sees("task", 1).await;
    assert!(begun.elapsed() >= Duration::from_secs(2));
}

#[tokio::test]
async fn a_leader_that_shuts_down_drains_first_and_then_lets_go() {
    let Some(world) = World::new().await else {
        return;
    };
    let options = electing(&world, Duration::from_hours(1));
    let gate = Gate::closed();
    let log = Log::<String>::new();
    let slow = logic(move |_, _| async move {
        log.push("begun");
        gate.wait().await;
        log.push("ended");
        Ok(Action::done())
    });
    let mut manager = world.manager_with(options.clone());
    manager.add(Controller::new("slow", slow));
    world.widget("a").await;
    world.widget("b").await;
    let mut leader = Running::start(manager);
    log.sees("begun", 1).await;
    let (_standby, second) = replica(&world, options);

    leader.ask_to_stop();
    renewals(&world).await;
    assert!(second.all().is_empty());
    gate.open();
    leader.ended().await.unwrap();
    assert_eq!(log.all(), ["begun", "ended"]);
    second.sees("b", 1).await;
}

#[tokio::test]
async fn losing_the_lease_stops_the_manager_with_an_error() {
    let Some(world) = World::new().await else {
        return;
    };
    let (leader, _) = replica(&world, electing(&world, Duration::from_hours(1)));
    leader.shows_metric(LEADING).await;
    world
        .patch::<Lease>("tester", json!({ "spec": { "holderIdentity": "usurper" } }))
        .await;
    assert_eq!(
        leader.ended().await.unwrap_err().to_string(),
        "lost the Lease tester: usurper holds it"
    );
    assert_eq!(record(&world).await.holder_identity.unwrap(), "usurper");
}

#[tokio::test]
async fn a_leader_that_cannot_renew_stops() {
    let Some(world) = World::new().await else {
        return;
    };
    let namespace = &*world.namespace;
    let user = format!("--user={}-limited", world.namespace);
    let kubectl = |args: &[&str]| {
        world
            .plane
            .kubectl(&[args, &["-n", namespace]].concat(), "")
            .unwrap()
    };
    // It may take the Lease, and never renew it.
    kubectl(&[
        "create",
        "role",
        "once",
        "--verb=get,create",
        "--resource=leases",
    ]);
    kubectl(&["create", "rolebinding", "once", "--role=once", &user]);
    let client = world
        .plane
        .user(&format!("{namespace}-limited"), &[])
        .unwrap()
        .client();
    let manager = crdsmith::controller::Manager::with_client(
        "tester",
        electing(&world, Duration::from_secs(5)),
        client,
    );
    let error = Running::start(manager.unwrap()).ended().await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "lost the Lease tester: it wasn't renewed within 4.5s"
    );
}
