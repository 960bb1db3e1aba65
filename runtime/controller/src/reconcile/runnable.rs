//! Starts a controller, for a manager that doesn't know its type.
//!
//! That takes two steps. Every replica makes the informers, so that a standby's caches are warm.
//! Only the leader subscribes to them, which wakes every cached object, and runs the queue.

use std::sync::Arc;

use futures::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc::unbounded_channel;

use super::builder::Controller;
use super::pass::Worker;
use super::queue;
use super::reconciler::Reconciler;
use super::wakes::{Wake, subscribe_to_reconciled};
use crate::context::Services;
use crate::log::LOG_TARGET;
use crate::metrics::Metrics;
use crate::support::Task;

/// A controller, whatever it reconciles.
pub(crate) trait Runnable: Send {
    fn name(&self) -> &str;

    /// Makes sure that each type which it watches has a cache, and gives the task that reconciles
    /// until it is stopped and the running passes have ended.
    fn prepare(self: Box<Self>, services: Arc<Services>, metrics: Metrics) -> Task;
}

impl<R: Reconciler> Runnable for Controller<R> {
    fn name(&self) -> &str {
        &self.name
    }

    fn prepare(self: Box<Self>, services: Arc<Services>, metrics: Metrics) -> Task {
        let informers = &services.informers;
        let informer = self.informer.unwrap_or_else(|| informers.informer());
        let sources = self.sources.into_iter();
        let subscriptions = Vec::from_iter(sources.map(|source| source.prepare(informers)));
        let worker = Arc::new(Worker {
            name: self.name,
            reconciler: self.reconciler,
            lister: informer.lister(),
            timeout: self.timeout,
            hooks: self.hooks,
            services,
            metrics,
        });
        let (filters, streams) = (self.filters, self.streams);
        let (workers, backoff) = (self.workers, self.backoff);

        Box::new(move |stop| {
            let (sender, mut receiver) = unbounded_channel();
            for subscribe in subscriptions {
                subscribe(sender.clone());
            }
            subscribe_to_reconciled(&informer, filters, sender);
            let from_caches = stream::poll_fn(move |cx| receiver.poll_recv(cx));
            let wakes = stream::select(from_caches, streams.map(Wake::Key)).boxed();

            tracing::info!(target: LOG_TARGET, controller = worker.name, workers, "starting");
            queue::run(worker, wakes, workers, backoff, stop).boxed()
        })
    }
}
