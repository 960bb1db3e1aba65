//! The manager's flags, probes, tasks and failures.

use std::future::pending;
use std::time::Duration;

use clap::Parser;
use crdsmith::controller::prometheus_client::metrics::counter::Counter;
use crdsmith::controller::{Controller, Error, Manager, Options};
use crdsmith_tests::eventually;
use k8s_openapi::api::core::v1::ConfigMap;

use crate::world::{Log, Running, World, idle, logged, logic};

/// An operator's own description.
#[derive(Debug, Parser)]
pub struct Flags {
    #[command(flatten)]
    pub manager: Options,
    #[arg(long)]
    own: Option<String>,
}

pub fn parse(line: &str) -> Result<Flags, clap::Error> {
    Flags::try_parse_from(["operator"].into_iter().chain(line.split_whitespace()))
}

#[test]
fn flags_flatten_into_an_operator_s_own() {
    let Options {
        leader_elect,
        leader_elect_lease_duration: lease,
        leader_elect_renew_deadline: renew,
        ..
    } = Options::default();
    let retry = Options::default().leader_elect_retry_period;
    assert_eq!(
        (
            leader_elect,
            [lease, renew, retry].map(|time| time.as_secs())
        ),
        (false, [15, 10, 2])
    );

    let flags =
        parse("--leader-elect --own x --http-addr :8080 --webhook-addr 127.0.0.1:9443").unwrap();
    assert!(
        flags.manager.leader_elect
            && flags.own.is_some()
            && flags.manager.webhook.addr.ip().is_loopback()
    );
    assert_eq!(flags.manager.http_addr.unwrap().to_string(), "0.0.0.0:8080");
    assert!(!parse("--leader-elect=false").unwrap().manager.leader_elect);
    assert!(
        parse("--graceful-shutdown-timeout 30")
            .unwrap_err()
            .to_string()
            .contains("as in 15s")
    );
    assert!(
        parse("--help")
            .unwrap_err()
            .to_string()
            .starts_with("An operator's own description")
    );
}

#[test]
fn an_operator_s_own_flag_wins_over_one_that_the_manager_got_later() {
    #[derive(Parser)]
    struct Older {
        #[arg(long)]
        watch_namespace: Option<String>,
        #[command(flatten)]
        manager: Options,
        #[arg(long, alias = "log-encoding")]
        log: Option<String>,
        #[arg(long)]
        conversion_service: bool,
    }
    let line = "operator --conversion-service --watch-namespace a --log-encoding xml --kube-api-timeout 9s \
                --crdsmith-watch-namespace b";
    let flags = Older::try_parse_from(line.split_whitespace()).unwrap();
    assert_eq!(flags.watch_namespace.unwrap(), "a");
    assert_eq!(flags.log.unwrap(), "xml");
    assert!(flags.conversion_service && flags.manager.conversion_service.is_none());
    assert_eq!(flags.manager.watch_namespaces, ["b"]);
    assert_eq!(flags.manager.kube_api_timeout, Duration::from_secs(9));
}

#[tokio::test]
async fn bad_settings_are_refused_with_their_cause() {
    let Some(world) = World::new().await else {
        return;
    };
    let make = |name, line: &str| {
        Manager::with_client(name, parse(line).unwrap().manager, world.plane.client())
    };
    assert_eq!(
        make("backup", "").unwrap().system_namespace(),
        "backup-system"
    );
    assert_eq!(
        make("backup", "--system-namespace ops")
            .unwrap()
            .system_namespace(),
        "ops"
    );
    let first = world.manager();
    let taken = format!("--http-addr {}", first.http_addr().unwrap());
    for (name, line, cause) in [
        ("My Operator", "", "must be a DNS label"),
        ("backup", "--system-namespace Ops", "--system-namespace"),
        (
            "backup",
            "--leader-elect --leader-elect-renew-deadline 20s",
            "lease duration > renew deadline",
        ),
        ("backup", "--watch-namespace a,B", "--watch-namespace \"B\""),
        ("backup", "--kube-api-timeout 1s", "at least 3s"),
        ("backup", &taken, &taken),
    ] {
        let error = make(name, line).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut manager = world.manager();
    manager
        .add(Controller::new("twin", idle()))
        .add(Controller::new("twin", idle()));
    assert_eq!(
        manager.run_until(pending()).await.unwrap_err().to_string(),
        r#"two controllers are named "twin""#
    );
}

#[tokio::test]
async fn readiness_waits_for_the_caches_and_for_checks() {
    let Some(world) = World::new().await else {
        return;
    };
    let user = format!("{}-newcomer", world.namespace);
    let client = world.plane.user(&user, &[]).unwrap().client();
    let mut manager = Manager::with_client("tester", world.options(), client).unwrap();
    let mended = Log::<()>::new();
    let counter = Counter::<u64>::default();
    manager
        .registry()
        .register("backups", "Backups made", counter.clone());
    manager.add(Controller::new("probed", idle()));
    manager.add_ready_check("disk", || {
        if mended.all().is_empty() {
            Err(Error::new("full"))
        } else {
            Ok(())
        }
    });
    let running = Running::start(manager);
    assert_eq!(running.get("/healthz").await, (200, "ok".into()));
    let both =
        "[-]disk failed: full\n[-]caches failed: waiting for widgets.controller.crdsmith.io\n";
    assert_eq!(running.get("/readyz").await, (503, both.into()));

    // A 403 is retried like anything else.
    world.grant_all(&user);
    eventually("the caches sync", async || {
        running.get("/readyz").await.1 == "[-]disk failed: full\n"
    })
    .await;
    mended.push(());
    assert_eq!(running.get("/readyz").await, (200, "ok".into()));
    counter.inc();
    running.shows_metric("backups_total 1").await;
}

#[tokio::test]
async fn a_periodic_task_survives_a_failure_and_a_plain_one_stops_the_manager() {
    let Some(world) = World::new().await else {
        return;
    };
    let runs = Log::<()>::new();
    let mut manager = world.manager();
    manager.add_periodic_task("sweep", Duration::from_millis(10), move |_| async move {
        runs.push(());
        assert_ne!(runs.all().len(), 1, "a task's own fault");
        if runs.all().len() == 2 {
            Err(Error::new("not now"))
        } else {
            Ok(())
        }
    });
    manager.add_task("vital", async move {
        while runs.all().len() < 4 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(Error::new("out of disk"))
    });
    assert_eq!(
        Running::start(manager)
            .ended()
            .await
            .unwrap_err()
            .to_string(),
        "task vital: out of disk"
    );
}

#[tokio::test]
async fn shutdown_gives_up_on_a_pass_that_never_ends() {
    let Some(world) = World::new().await else {
        return;
    };
    let mut options = world.options();
    options.graceful_shutdown_timeout = Duration::from_millis(100);
    let begun = Log::<()>::new();
    let mut manager = world.manager_with(options);
    manager.add(
        logged("hung", logic(|_, _| pending()))
            .0
            .before_reconcile(|_| begun.push(())),
    );
    world.widget("a").await;
    let running = Running::start(manager);
    begun.first(1).await;
    assert!(
        running
            .stop()
            .await
            .unwrap_err()
            .to_string()
            .contains("still running 100ms after")
    );
    assert!(
        world.requests("leases").await.is_empty(),
        "leader election is off by default"
    );
}

#[tokio::test]
async fn it_does_not_lead_with_caches_that_will_never_be_filled() {
    let Some(world) = World::new().await else {
        return;
    };
    let manager = world.manager();
    let _maps = manager.informers().lister::<ConfigMap>();
    manager.informers().shutdown();
    let error = Running::start(manager).ended().await.unwrap_err();
    assert!(error.to_string().contains("shut down before"), "{error}");
}
