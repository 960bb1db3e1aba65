//! One pass over one key.
//!
//! It waits for the caches to show the last pass's writes, and only then reads the object. The
//! reconciler runs under a time limit and with its panic caught, so a pass always has a result for
//! the metrics, the log and the hooks.

use std::sync::Arc;
use std::time::Duration;

use kube::Resource;
use kube::core::Status;
use tokio::time::Instant;
use tracing::Instrument;

use super::reconciler::{Action, Reconciler};
use crate::cache::{Entry, Lister, with_synced_caches};
use crate::context::{Context, Memory, Services};
use crate::error::{Error, Result};
use crate::log::LOG_TARGET;
use crate::metrics::Metrics;
use crate::object::Key;
use crate::support::{Interrupted, contain, supervise};

type Before = Box<dyn Fn(&Key) + Send + Sync>;
type After = Box<dyn Fn(&Key, &Result<Action>) + Send + Sync>;

/// The user's functions that run around every pass.
#[derive(Default)]
pub(super) struct Hooks {
    pub before: Vec<Before>,
    pub after: Vec<After>,
}

/// What a controller's passes share.
pub(super) struct Worker<R: Reconciler> {
    pub name: String,
    pub reconciler: R,
    pub lister: Lister<R::Object>,
    pub timeout: Duration,
    pub hooks: Hooks,
    pub services: Arc<Services>,
    pub metrics: Metrics,
}

/// What a pass hands back to the queue.
pub(super) struct Finished {
    pub key: Key,
    pub result: Result<Action>,
    pub memory: Memory,
}

impl<R: Reconciler> Worker<R> {
    /// Runs a pass. `memory` is what the last one over this key left.
    pub async fn pass(&self, key: Key, memory: Memory) -> Finished {
        let span = tracing::info_span!(
            target: LOG_TARGET,
            "reconcile",
            controller = self.name,
            kind = %R::Object::kind(&()),
            %key
        );
        self.run(key, memory).instrument(span).await
    }

    async fn run(&self, key: Key, memory: Memory) -> Finished {
        let ctx = Context::new(self.services.clone());
        ctx.begin(memory).await;
        for hook in &self.hooks.before {
            contain("`before_reconcile`", || hook(&key));
        }

        let started = Instant::now();
        let entry = self.lister.entry(&key);
        let is_gone = entry.is_none();
        let result = supervise(self.timeout, dispatch(&self.reconciler, &key, entry, &ctx)).await;
        let seconds = started.elapsed().as_secs_f64();
        self.metrics.reconcile_time.observe(seconds);

        match &result {
            Ok(action) => self.report_success(*action),
            Err(error) => self.report_failure(error),
        }
        for hook in &self.hooks.after {
            contain("`after_reconcile`", || hook(&key, &result));
        }

        let mut memory = ctx.end();
        if is_gone {
            memory.forget_children();
        }
        Finished {
            key,
            result,
            memory,
        }
    }

    fn report_success(&self, Action { requeue_after }: Action) {
        tracing::debug!(target: LOG_TARGET, ?requeue_after, "reconciled");
        if requeue_after.is_some() {
            self.metrics.requeued.inc();
        } else {
            self.metrics.succeeded.inc();
        }
    }

    fn report_failure(&self, error: &Error) {
        let metrics = &self.metrics;
        metrics.failed.inc();
        metrics.errors.inc();
        if let Some(interrupted) = error.downcast_ref() {
            let counter = match interrupted {
                Interrupted::Panicked(_) => &metrics.panics,
                Interrupted::TimedOut(_) => &metrics.timeouts,
            };
            counter.inc();
        }
        if error.is_terminal() {
            metrics.terminal_errors.inc();
            tracing::error!(target: LOG_TARGET, "failed, and waits for a change: {error}");
        } else if error.api_status().is_some_and(Status::is_conflict) {
            tracing::info!(target: LOG_TARGET, "lost a race, and will try again: {error}");
        } else {
            tracing::error!(target: LOG_TARGET, "failed, and will try again: {error}");
        }
    }
}

/// Calls the method of the reconciler that fits what is known of the object.
pub(crate) async fn dispatch<R: Reconciler>(
    reconciler: &R,
    key: &Key,
    entry: Option<Entry<R::Object>>,
    ctx: &Context,
) -> Result<Action> {
    if let Some(Entry::Undecodable { object, error }) = &entry {
        let note = format!("the controller can't read this object: {error}");
        ctx.warning(&**object, "Undecodable", note);
    }
    with_synced_caches(|| async {
        match entry.clone() {
            Some(Entry::Decoded(object)) => reconciler.reconcile(object, ctx).await,
            Some(Entry::Undecodable { object, .. }) => reconciler.undecodable(object, ctx).await,
            None => reconciler.deleted(key, ctx).await,
        }
    })
    .await
}
