//! Decides which key runs when. kube's scheduler merges the requests and keeps the timers.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::BoxStream;
use kube::runtime::scheduler::{ScheduleRequest, scheduler};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval};
use tokio_util::sync::CancellationToken;

use super::pass::Worker;
use super::{Action, Reconciler};
use crate::context::Memory;
use crate::error::Result;
use crate::object::Key;
use crate::support::Backoff;

/// As far ahead as the scheduler's timers reach.
const LONGEST_DELAY: Duration = Duration::from_hours(24 * 180);

/// A reason to run.
pub(super) enum Wake {
    Key(Key),
    /// The object got this version, perhaps by our own status write.
    Updated(Key, String),
    /// A watch may have missed something.
    All,
}

struct Running {
    since: Instant,
    /// Versions that arrived during the pass. The watch can be quicker than the answer to our own write, so they are
    /// judged when the pass has ended.
    updates: Vec<String>,
}

struct Queue<R: Reconciler> {
    worker: Arc<Worker<R>>,
    backoff: Backoff,
    requests: UnboundedSender<ScheduleRequest<Key>>,
    /// When each scheduled key is due.
    due: HashMap<Key, Instant>,
    running: HashMap<Key, Running>,
    passes: JoinSet<(Key, Result<Action>, Memory)>,
    failures: HashMap<Key, u32>,
    memories: HashMap<Key, Memory>,
}

/// Runs passes until `stop`, and then waits for those that have begun.
pub(super) async fn run<R: Reconciler>(
    worker: Arc<Worker<R>>,
    mut wakes: BoxStream<'static, Wake>,
    workers: usize,
    backoff: Backoff,
    stop: CancellationToken,
) -> Result<()> {
    worker.metrics.workers.set(gauge(workers));
    let (requests, receiver) = unbounded();
    let mut scheduler = pin!(scheduler(receiver));
    let mut queue = Queue {
        worker,
        backoff,
        requests,
        due: HashMap::new(),
        running: HashMap::new(),
        passes: JoinSet::new(),
        failures: HashMap::new(),
        memories: HashMap::new(),
    };
    let mut chores = interval(Duration::from_secs(1));
    chores.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let next = poll_fn(|cx| {
            if queue.running.len() < workers {
                scheduler
                    .as_mut()
                    .hold_unless(|key| !queue.running.contains_key(key))
                    .poll_next_unpin(cx)
            } else {
                scheduler.as_mut().hold().poll_next_unpin(cx)
            }
        });
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some(ended) = queue.passes.join_next() => {
                // A pass catches its reconciler's panic, so a lost worker is no routine matter.
                let (key, result, memory) = ended?;
                queue.finish(key, &result, memory);
            }
            _ = chores.tick() => queue.do_chores(),
            Some(key) = next => queue.start(key),
            Some(wake) = wakes.next() => queue.wake(wake),
        }
    }
    while queue.passes.join_next().await.is_some() {}
    Ok(())
}

impl<R: Reconciler> Queue<R> {
    fn wake(&mut self, wake: Wake) {
        match wake {
            Wake::Key(key) => self.schedule(key, Duration::ZERO),
            Wake::Updated(key, version) => {
                if let Some(running) = self.running.get_mut(&key) {
                    running.updates.push(version);
                } else if !self
                    .memories
                    .get_mut(&key)
                    .is_some_and(|memory| memory.take_echo(&version))
                {
                    self.schedule(key, Duration::ZERO);
                }
            }
            Wake::All => self
                .worker
                .lister
                .keys()
                .into_iter()
                .for_each(|key| self.schedule(key, Duration::ZERO)),
        }
    }

    fn schedule(&mut self, key: Key, delay: Duration) {
        let run_at = Instant::now() + delay.min(LONGEST_DELAY);
        if self.due.get(&key).is_none_or(|due| run_at < *due) {
            self.due.insert(key.clone(), run_at);
            // The scheduler outlives the queue, so it is there to receive.
            let _ = self.requests.unbounded_send(ScheduleRequest {
                message: key,
                run_at,
            });
        }
    }

    fn start(&mut self, key: Key) {
        let (since, metrics) = (Instant::now(), &self.worker.metrics);
        metrics.adds.inc();
        metrics.active_workers.inc();
        metrics.queue_time.observe(
            self.due
                .remove(&key)
                .map_or(0.0, |due| (since - due).as_secs_f64()),
        );
        self.running.insert(
            key.clone(),
            Running {
                since,
                updates: Vec::new(),
            },
        );
        let (worker, memory) = (
            self.worker.clone(),
            self.memories.remove(&key).unwrap_or_default(),
        );
        self.passes.spawn(async move {
            let (result, memory) = worker.pass(&key, memory).await;
            (key, result, memory)
        });
    }

    fn finish(&mut self, key: Key, result: &Result<Action>, memory: Memory) {
        self.memories.insert(key.clone(), memory);
        if let Some(Running { since, updates }) = self.running.remove(&key) {
            self.worker.metrics.active_workers.dec();
            self.worker
                .metrics
                .work_time
                .observe(since.elapsed().as_secs_f64());
            updates
                .into_iter()
                .for_each(|version| self.wake(Wake::Updated(key.clone(), version)));
        }
        let earlier = self.failures.remove(&key).unwrap_or_default();
        let delay = match result {
            Ok(action) => action.requeue_after,
            Err(error) if error.is_terminal() => None,
            Err(_) => {
                self.failures.insert(key.clone(), earlier.saturating_add(1));
                Some(self.backoff.delay(earlier))
            }
        };
        if let Some(delay) = delay {
            self.worker.metrics.retries.inc();
            self.schedule(key, delay);
        }
    }

    fn do_chores(&mut self) {
        self.memories.retain(|_, memory| memory.tidy());
        let (now, metrics) = (Instant::now(), &self.worker.metrics);
        metrics
            .depth
            .set(gauge(self.due.values().filter(|due| **due <= now).count()));
        let ages = self
            .running
            .values()
            .map(|running| (now - running.since).as_secs_f64());
        metrics
            .unfinished_work
            .set(ages.clone().fold(0.0, |sum, age| sum + age));
        metrics.longest_running.set(ages.fold(0.0, f64::max));
    }
}

fn gauge(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
