//! A network that stalls, breaks or throttles, and a Lease that is refused.

use std::time::Duration;

use crdsmith::controller::{Client, Context, Error, Manager, Options};
use crdsmith_envtest::Proxy;
use crdsmith_tests::eventually;

use crate::world::{Running, Widget, World, idle, lend_context, logged};

const WIDGETS: &str = r#"{resource="widgets.controller.crdsmith.io"}"#;

fn behind(proxy: &Proxy, world: &World<'_>, options: Options) -> Manager {
    let operator = proxy.through(&world.operator).unwrap();
    Manager::with_client("tester", options, operator.client()).unwrap()
}

fn impatient(world: &World<'_>) -> Options {
    let mut options = world.options();
    options.kube_api_timeout = Duration::from_secs(4);
    options
}

#[tokio::test]
async fn a_stalled_watch_is_noticed_and_shown_and_the_operator_converges() {
    let Some(world) = World::new().await else {
        return;
    };
    let proxy = world.plane.proxy().unwrap();
    let (controller, passes) = logged("stalled", idle());
    let mut manager = behind(&proxy, &world, impatient(&world));
    manager.add(controller);
    let running = Running::start(manager);
    world.widget("before").await;
    passes.sees("before", 1).await;

    proxy.stall();
    world.widget("during").await;
    proxy.resume();
    passes.sees("during", 1).await;

    proxy.stall();
    let age = format!("crdsmith_watch_age_seconds{WIDGETS}");
    running.measures(&age, |seconds| seconds > 4.0).await;
    running
        .measures("crdsmith_client_stalls_total", |count| count >= 2.0)
        .await;
    world.widget("after").await;
    proxy.resume();
    proxy.cut();
    passes.sees("after", 1).await;
    running.measures(&age, |seconds| seconds < 4.0).await;
    let failures = format!("crdsmith_watch_failures_total{WIDGETS}");
    running.measures(&failures, |count| count >= 2.0).await;
}

#[tokio::test]
async fn every_request_has_a_deadline() {
    let Some(world) = World::new().await else {
        return;
    };
    let proxy = world.plane.proxy().unwrap();
    let (ctx, _running) = lend_context(behind(&proxy, &world, impatient(&world))).await;
    let key = world.key("a");
    // One of the two requests then has a connection already, and the other must make one.
    ctx.get::<Widget>(&key).await.unwrap();
    proxy.stall();
    let both = async || {
        let (ours, own) = tokio::join!(ctx.get::<Widget>(&key), ctx.client().apiserver_version());
        ours.err().zip(own.err())
    };
    let (ours, own) = eventually("both give up", both).await;
    for error in [ours, own] {
        assert!(error.to_string().contains("has been silent"), "{error}");
    }
}

#[tokio::test]
async fn a_request_that_stays_throttled_fails_after_ten_retries() {
    let Some(world) = World::new().await else {
        return;
    };
    let proxy = world.plane.proxy().unwrap();
    let mut config = proxy.through(&world.operator).unwrap().config();
    config.default_retry = false;
    let ctx = Context::for_test("tester", Client::try_from(config).unwrap());

    proxy.throttle(Duration::ZERO);
    let error = Error::from(ctx.get::<Widget>(&world.key("a")).await.unwrap_err());
    assert_eq!(error.api_status().unwrap().code, 429);
    assert_eq!(proxy.throttled(), 11);
}

#[tokio::test]
async fn a_lease_that_stays_refused_shows_in_readiness() {
    let Some(world) = World::new().await else {
        return;
    };
    let user = format!("{}-elsewhere", world.namespace);
    let mut options = world.options();
    options.leader_elect = true;
    options.leader_elect_renew_deadline = Duration::from_secs(5);
    options.leader_elect_retry_period = Duration::from_millis(200);
    let client = world.plane.user(&user, &[]).unwrap().client();
    let running = Running::start(Manager::with_client("tester", options, client).unwrap());
    let says_why = async || {
        let (code, text) = running.get("/readyz").await;
        code == 503 && text.contains("[-]lease failed") && text.contains("forbidden")
    };
    eventually("it is not ready", says_why).await;

    world.grant_all(&user);
    eventually("it is ready", async || {
        running.get("/readyz").await.0 == 200
    })
    .await;
}
