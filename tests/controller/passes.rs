//! Workers, hooks, retries, and passes that go wrong.

use std::future::pending;
use std::time::{Duration, Instant};

use crdsmith::controller::{Action, Controller, Error, ResourceExt};

use crate::world::{Gate, Log, World, logged, logic};

#[tokio::test]
async fn workers_share_the_keys_and_no_key_runs_twice_at_once() {
    let Some(world) = World::new().await else {
        return;
    };
    let gate = Gate::closed();
    let log = Log::<String>::new();
    let held = logic(move |_, _| async move {
        gate.wait().await;
        Ok(Action::done())
    });
    let controller = Controller::new("pool", held)
        .workers(3)
        .before_reconcile(|key| log.push(format!("before {}", key.name())))
        .after_reconcile(|key, result| {
            log.push(format!("after {} {}", key.name(), result.is_ok()))
        });
    let running = world.run(controller);
    world.widget("a").await;
    log.sees("before a", 1).await;
    for _ in 0..3 {
        world.touch("a").await;
    }
    for name in ["b", "c"] {
        world.widget(name).await;
        log.sees(&format!("before {name}"), 1).await;
    }
    world.widget("d").await;
    running
        .shows_metric(r#"workqueue_depth{controller="pool",name="pool"} 1"#)
        .await;
    running
        .shows_metric(r#"controller_runtime_active_workers{controller="pool"} 3"#)
        .await;
    assert_eq!(log.all(), ["before a", "before b", "before c"]);

    gate.open();
    running
        .shows_metric(r#"controller_runtime_reconcile_total{controller="pool",result="success"} 5"#)
        .await;
    running.stop().await.unwrap();
    let of_a: Vec<_> = log
        .all()
        .into_iter()
        .filter(|entry| entry.contains(" a"))
        .collect();
    assert_eq!(
        of_a,
        ["before a", "after a true", "before a", "after a true"]
    );
}

#[tokio::test]
async fn backoff_doubles_for_each_object_up_to_its_limit() {
    let Some(world) = World::new().await else {
        return;
    };
    let times = Log::<Instant>::new();
    let failing = logic(move |_, _| async move {
        times.push(Instant::now());
        Err(Error::new("always"))
    });
    world.widget("a").await;
    let first = Duration::from_millis(20);
    let _running = world.run(Controller::new("failing", failing).backoff(first, first * 8));
    // Without the limit, this many would take a day.
    let times = times.first(24).await;
    for (earlier, pair) in times.windows(2).enumerate() {
        assert!(
            pair[1] - pair[0] >= first * (1 << earlier.min(3)),
            "retry {earlier} came early"
        );
    }
}

#[tokio::test]
async fn backoff_belongs_to_one_object_and_a_success_resets_it() {
    let Some(world) = World::new().await else {
        return;
    };
    let tries = Log::<String>::new();
    let flaky = logic(move |widget, _| async move {
        let name = widget.name_any();
        tries.push(&name);
        match (&*name, tries.count(&name)) {
            ("a", 1..=30 | 32) | ("b", 1) => Err(Error::new("not yet")),
            _ => Ok(Action::done()),
        }
    });
    world.widget("a").await;
    let (controller, passes) = logged("flaky", flaky);
    let _running =
        world.run(controller.backoff(Duration::from_millis(5), Duration::from_hours(24)));
    // Changes cut the waits short, until the next retry is a day away.
    while passes.count("a") < 25 {
        world.touch("a").await;
    }
    world.widget("b").await;
    passes.sees("b", 2).await;
    for next in passes.count("a") + 1..=32 {
        world.touch("a").await;
        passes.sees("a", next).await;
    }
    passes.sees("a", 33).await;
}

#[tokio::test]
async fn a_terminal_error_waits_for_a_change() {
    let Some(world) = World::new().await else {
        return;
    };
    let (controller, passes) = logged(
        "stuck",
        logic(async |widget, _| match &*widget.name_any() {
            "hopeless" => Err(Error::new("no such disk").terminal()),
            _ => Err(Error::new("try again")),
        }),
    );
    world.widget("hopeless").await;
    world.widget("retried").await;
    let running = world.run(controller);
    passes.sees("retried", 5).await;
    assert_eq!(passes.count("hopeless"), 1);
    world.touch("hopeless").await;
    running
        .shows_metric(r#"controller_runtime_terminal_reconcile_errors_total{controller="stuck"} 2"#)
        .await;
}

#[tokio::test]
async fn a_panic_and_a_timeout_are_errors_that_are_retried() {
    let Some(world) = World::new().await else {
        return;
    };
    let results = Log::<String>::new();
    let unlucky = logic(move |_, _| async move {
        match results.all().len() {
            0 => panic!("index out of bounds"),
            1 => pending().await,
            2 => Ok(Action::requeue_after(Duration::from_millis(10))),
            _ => Ok(Action::requeue_after(Duration::MAX)),
        }
    });
    let controller = Controller::new("unlucky", unlucky)
        .timeout(Duration::from_millis(100))
        .before_reconcile(|_| panic!("a hook's own fault"))
        .after_reconcile(|_, result| {
            results.push(
                result
                    .as_ref()
                    .map_or_else(Error::to_string, |_| "ok".into()),
            )
        });
    world.widget("a").await;
    let running = world.run(controller);
    assert_eq!(
        results.first(4).await,
        [
            "panicked: index out of bounds",
            "timed out after 100ms",
            "ok",
            "ok"
        ]
    );
    for line in [
        r#"controller_runtime_reconcile_panics_total{controller="unlucky"} 1"#,
        r#"controller_runtime_reconcile_timeouts_total{controller="unlucky"} 1"#,
        r#"controller_runtime_reconcile_total{controller="unlucky",result="error"} 2"#,
        r#"controller_runtime_reconcile_total{controller="unlucky",result="requeue_after"} 2"#,
        r#"controller_runtime_reconcile_time_seconds_count{controller="unlucky"} 4"#,
        r#"controller_runtime_max_concurrent_reconciles{controller="unlucky"} 1"#,
        r#"workqueue_adds_total{controller="unlucky",name="unlucky"} 4"#,
    ] {
        running.shows_metric(line).await;
    }
    running.stop().await.unwrap();
}
