//! One pass over one key.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use kube::core::Status;
use tokio::time::Instant;
use tracing::Instrument;

use super::{Action, Reconciler};
use crate::cache::{Entry, Lister};
use crate::context::{Context, Memory, Services};
use crate::error::Result;
use crate::metrics::Metrics;
use crate::object::Key;
use crate::support::{contain, panic_text};

type Before = Box<dyn Fn(&Key) + Send + Sync>;
type After = Box<dyn Fn(&Key, &Result<Action>) + Send + Sync>;

#[derive(Default)]
pub(super) struct Hooks {
    pub before: Vec<Before>,
    pub after: Vec<After>,
}

#[derive(Debug, thiserror::Error)]
enum Interrupted {
    #[error("panicked: {0}")]
    Panicked(String),
    #[error("timed out after {0:?}")]
    TimedOut(Duration),
}

/// Turns a panic in `work`, or its running past `timeout`, into an error.
pub(crate) async fn supervise<T>(
    timeout: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match tokio::time::timeout(timeout, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(panic)) => Err(Interrupted::Panicked(panic_text(&*panic).into()).into()),
        Err(_) => Err(Interrupted::TimedOut(timeout).into()),
    }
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

impl<R: Reconciler> Worker<R> {
    pub async fn pass(&self, key: &Key, memory: Memory) -> (Result<Action>, Memory) {
        let pass = async {
            let ctx = Context::begin(self.services.clone(), memory).await;
            for hook in &self.hooks.before {
                contain("`before_reconcile`", || hook(key));
            }
            let started = Instant::now();
            let entry = self.lister.entry(key);
            let gone = entry.is_none();
            let result = supervise(self.timeout, self.dispatch(key, entry, &ctx)).await;
            self.metrics
                .reconcile_time
                .observe(started.elapsed().as_secs_f64());
            self.report(&result);
            for hook in &self.hooks.after {
                contain("`after_reconcile`", || hook(key, &result));
            }
            let mut memory = ctx.end();
            if gone {
                memory.forget_children();
            }
            (result, memory)
        };
        pass.instrument(tracing::info_span!("reconcile", controller = self.name, %key))
            .await
    }

    async fn dispatch(
        &self,
        key: &Key,
        entry: Option<Entry<R::Object>>,
        ctx: &Context,
    ) -> Result<Action> {
        match entry {
            Some(Entry::Decoded(object)) => self.reconciler.reconcile(object, ctx).await,
            Some(Entry::Undecodable(object, error)) => {
                ctx.warning(
                    &*object,
                    "Undecodable",
                    format!("the controller can't read this object: {error}"),
                );
                self.reconciler.undecodable(object, ctx).await
            }
            None => self.reconciler.deleted(key, ctx).await,
        }
    }

    fn report(&self, result: &Result<Action>) {
        let metrics = &self.metrics;
        let error = match result {
            Ok(Action { requeue_after }) => {
                tracing::debug!(?requeue_after, "reconciled");
                if requeue_after.is_some() {
                    &metrics.requeued
                } else {
                    &metrics.succeeded
                }
                .inc();
                return;
            }
            Err(error) => error,
        };
        metrics.failed.inc();
        metrics.errors.inc();
        if let Some(interrupted) = error.downcast_ref() {
            match interrupted {
                Interrupted::Panicked(_) => metrics.panics.inc(),
                Interrupted::TimedOut(_) => metrics.timeouts.inc(),
            };
        }
        if error.is_terminal() {
            metrics.terminal_errors.inc();
            tracing::error!("failed, and waits for a change: {error}");
        } else if error.api_status().is_some_and(Status::is_conflict) {
            tracing::info!("lost a race, and will try again: {error}");
        } else {
            tracing::error!("failed, and will try again: {error}");
        }
    }
}
