//! Decides which key runs when.
//!
//! One loop owns all of a controller's state, so none of it is locked. kube's scheduler merges the
//! requests and keeps the timers. It is told to hold back a key that is running, and all keys while
//! every worker is busy. Each pass is a task of its own.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use crdsmith_net::Backoff;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::BoxStream;
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval};
use tokio_util::sync::CancellationToken;

use super::pass::{Finished, Worker};
use super::reconciler::{Action, Reconciler};
use super::wakes::Wake;
use crate::context::Memory;
use crate::error::Result;
use crate::object::Key;

/// As far ahead as the scheduler's timers reach.
const LONGEST_DELAY: Duration = Duration::from_hours(24 * 180);
/// How often memories are tidied and the gauges are set.
const CHORES_PERIOD: Duration = Duration::from_secs(1);

/// Runs passes until `stop`, and then waits for those that have begun.
pub(super) async fn run<R: Reconciler>(
    worker: Arc<Worker<R>>,
    mut wakes: BoxStream<'static, Wake>,
    workers: usize,
    backoff: Backoff,
    stop: CancellationToken,
) -> Result<()> {
    worker.metrics.workers.set(gauge_value(workers));
    let (requests, receiver) = unbounded();
    let mut scheduler = pin!(scheduler(receiver));
    let mut queue = Queue::new(worker, backoff, requests);
    let mut chores = interval(CHORES_PERIOD);
    chores.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let next_due = poll_fn(|cx| {
            let scheduler = scheduler.as_mut();
            if queue.running.len() < workers {
                let is_idle = |key: &Key| !queue.running.contains_key(key);
                scheduler.hold_unless(is_idle).poll_next_unpin(cx)
            } else {
                // It yields nothing, but still takes in requests.
                scheduler.hold().poll_next_unpin(cx)
            }
        });
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            // A pass catches its reconciler's panic, so a lost worker is no routine matter.
            Some(finished) = queue.passes.join_next() => queue.finish(finished?),
            _ = chores.tick() => queue.do_chores(),
            Some(key) = next_due => queue.start(key),
            Some(wake) = wakes.next() => queue.wake(wake),
        }
    }
    while queue.passes.join_next().await.is_some() {}
    Ok(())
}

struct Queue<R: Reconciler> {
    worker: Arc<Worker<R>>,
    backoff: Backoff,
    requests: UnboundedSender<ScheduleRequest<Key>>,
    /// When each scheduled key is due.
    due: HashMap<Key, Instant>,
    running: HashMap<Key, Running>,
    passes: JoinSet<Finished>,
    /// How many passes in a row have failed, for the keys whose last did.
    failures: HashMap<Key, u32>,
    /// What the last pass left, for the keys that aren't running.
    memories: HashMap<Key, Memory>,
}

/// A pass that has begun.
struct Running {
    since: Instant,
    /// Versions that arrived during the pass. The watch can be quicker than the answer to our own
    /// write, so they are judged when the pass has ended.
    updates: Vec<String>,
}

impl<R: Reconciler> Queue<R> {
    fn new(
        worker: Arc<Worker<R>>,
        backoff: Backoff,
        requests: UnboundedSender<ScheduleRequest<Key>>,
    ) -> Self {
        Self {
            worker,
            backoff,
            requests,
            due: HashMap::new(),
            running: HashMap::new(),
            passes: JoinSet::new(),
            failures: HashMap::new(),
            memories: HashMap::new(),
        }
    }

    fn wake(&mut self, wake: Wake) {
        match wake {
            Wake::Key(key) => self.schedule(key, Duration::ZERO),
            Wake::Updated { key, version } => self.wake_unless_echo(key, version),
            Wake::All => {
                for key in self.worker.lister.keys() {
                    self.schedule(key, Duration::ZERO);
                }
            }
        }
    }

    /// Schedules `key`, unless our own status write made `version`.
    fn wake_unless_echo(&mut self, key: Key, version: String) {
        if let Some(running) = self.running.get_mut(&key) {
            running.updates.push(version);
            return;
        }
        let memory = self.memories.get_mut(&key);
        let is_echo = memory.is_some_and(|memory| memory.take_echo(&version));
        if !is_echo {
            self.schedule(key, Duration::ZERO);
        }
    }

    /// Makes `key` due after `delay`, unless it is due by then anyway.
    fn schedule(&mut self, key: Key, delay: Duration) {
        let run_at = Instant::now() + delay.min(LONGEST_DELAY);
        if self.due.get(&key).is_some_and(|due| *due <= run_at) {
            return;
        }
        self.due.insert(key.clone(), run_at);
        // The scheduler outlives the queue, so it is there to receive.
        let _ = self.requests.unbounded_send(ScheduleRequest {
            message: key,
            run_at,
        });
    }

    fn start(&mut self, key: Key) {
        let now = Instant::now();
        let due = self.due.remove(&key).unwrap_or(now);
        let metrics = &self.worker.metrics;
        metrics.adds.inc();
        metrics.active_workers.inc();
        metrics.queue_time.observe((now - due).as_secs_f64());

        let running = Running {
            since: now,
            updates: Vec::new(),
        };
        self.running.insert(key.clone(), running);

        let worker = self.worker.clone();
        let memory = self.memories.remove(&key).unwrap_or_default();
        self.passes
            .spawn(async move { worker.pass(key, memory).await });
    }

    fn finish(&mut self, finished: Finished) {
        let key = finished.key;
        self.memories.insert(key.clone(), finished.memory);
        if let Some(Running { since, updates }) = self.running.remove(&key) {
            let metrics = &self.worker.metrics;
            metrics.active_workers.dec();
            metrics.work_time.observe(since.elapsed().as_secs_f64());
            for version in updates {
                self.wake_unless_echo(key.clone(), version);
            }
        }
        if let Some(delay) = self.delay_after(&key, &finished.result) {
            self.worker.metrics.retries.inc();
            self.schedule(key, delay);
        }
    }

    /// Counts or resets the key's failures, and tells when it runs again if nothing wakes it.
    fn delay_after(&mut self, key: &Key, result: &Result<Action>) -> Option<Duration> {
        let earlier_failures = self.failures.remove(key).unwrap_or_default();
        match result {
            Ok(action) => action.requeue_after,
            Err(error) if error.is_terminal() => None,
            Err(_) => {
                let failures = earlier_failures.saturating_add(1);
                self.failures.insert(key.clone(), failures);
                Some(self.backoff.delay(earlier_failures))
            }
        }
    }

    fn do_chores(&mut self) {
        self.memories.retain(|_, memory| {
            memory.tidy();
            !memory.is_empty()
        });
        self.set_gauges();
    }

    fn set_gauges(&self) {
        let now = Instant::now();
        let metrics = &self.worker.metrics;
        let waiting = self.due.values().filter(|due| **due <= now).count();
        metrics.depth.set(gauge_value(waiting));

        let mut total_age = 0.0;
        let mut greatest_age = 0.0;
        for running in self.running.values() {
            let age = (now - running.since).as_secs_f64();
            total_age += age;
            greatest_age = age.max(greatest_age);
        }
        metrics.unfinished_work.set(total_age);
        metrics.longest_running.set(greatest_age);
    }
}

fn gauge_value(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
