//! The leader's work: controllers and users' tasks, in one form.
//!
//! A [`Task`] does nothing until it is given its token, which is when the replica begins to lead.
//! At shutdown a controller lets its passes finish, while a user's task is dropped where it stands.

use std::future::pending;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use crdsmith_net::Backoff;
use futures::FutureExt;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::cache::with_synced_caches;
use crate::context::{Context, Memory, Services};
use crate::error::{Error, Result};
use crate::log::LOG_TARGET;
use crate::support::{Task, supervise};

/// A task that runs `work` until shutdown, and puts its name on a failure or a panic.
pub(super) fn dropped_at_shutdown(
    name: &str,
    work: impl Future<Output = Result<()>> + Send + 'static,
) -> Task {
    let doing = format!("task {name}");
    let supervised = async {
        let result = supervise(Duration::MAX, work).await;
        result.map_err(|error| error.context(doing))
    };
    Box::new(|stop| {
        let until_stopped = stop.run_until_cancelled_owned(supervised);
        until_stopped.map(|ended| ended.unwrap_or(Ok(()))).boxed()
    })
}

/// What a periodic task keeps from one run to the next. Each run is like a pass: it waits for the
/// caches to show the last one's writes.
pub(super) struct Periodic {
    services: Arc<Services>,
    period: Duration,
    memory: Memory,
    failures_in_a_row: u32,
}

impl Periodic {
    pub fn new(services: Arc<Services>, period: Duration) -> Self {
        Self {
            services,
            period,
            memory: Memory::default(),
            failures_in_a_row: 0,
        }
    }

    /// Runs `work` once, and waits until the next run is due.
    pub async fn run_and_wait<F>(&mut self, work: &impl Fn(Context) -> F)
    where
        F: Future<Output = Result<()>>,
    {
        let ctx = Context::new(self.services.clone());
        ctx.begin(mem::take(&mut self.memory)).await;
        let run = with_synced_caches(|| work(ctx.clone()));
        let result = supervise(Duration::MAX, run).await;
        self.memory = ctx.end();

        let delay = self.delay_after(result);
        sleep(delay).await;
        self.memory.tidy();
    }

    /// Logs and counts a failure, which is retried sooner than the period.
    fn delay_after(&mut self, result: Result<()>) -> Duration {
        let Err(error) = result else {
            self.failures_in_a_row = 0;
            return self.period;
        };
        tracing::error!(target: LOG_TARGET, "failed, and will try again: {error}");
        let backoff = Backoff {
            first: Duration::from_secs(1),
            longest: self.period,
        };
        let delay = backoff.delay(self.failures_in_a_row);
        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        delay
    }
}

/// Runs the leader's work until `stopped` or a failure, and gives it `grace` to end. None of it is
/// running when this returns.
pub(super) async fn lead(
    tasks: Vec<Task>,
    stopped: impl Future<Output = Result<()>>,
    grace: Duration,
) -> Result<()> {
    let stop = CancellationToken::new();
    let mut running: JoinSet<_> = tasks.into_iter().map(|task| task(stop.clone())).collect();
    let result = tokio::select! {
        result = stopped => result,
        error = first_failure(&mut running) => Err(error),
    };

    tracing::info!(target: LOG_TARGET, "shutting down");
    stop.cancel();
    let drain = async { while running.join_next().await.is_some() {} };
    let drained_in_time = timeout(grace, drain).await.is_ok();
    running.shutdown().await;

    result?;
    if !drained_in_time {
        return Err(Error::new(format!(
            "reconciles were still running {grace:?} after shutdown began"
        )));
    }
    Ok(())
}

/// The error of the first task that fails or panics. If none does, it never returns.
pub(super) async fn first_failure(tasks: &mut JoinSet<Result<()>>) -> Error {
    while let Some(ended) = tasks.join_next().await {
        match ended {
            Ok(Ok(())) => {}
            Ok(Err(error)) => return error,
            Err(lost_task) => return lost_task.into(),
        }
    }
    pending().await
}
