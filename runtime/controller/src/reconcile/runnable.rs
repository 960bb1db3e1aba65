//! Starts a controller, for a manager that doesn't know its type.
//!
//! That takes two steps. Every replica makes the informers, so that a standby's caches are warm.
//! Only the leader subscribes to them, which wakes every cached object, and runs the queue.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc::unbounded_channel;
use tokio_util::sync::CancellationToken;

use super::builder::Controller;
use super::pass::Worker;
use super::queue;
use super::reconciler::Reconciler;
use super::wakes::{Wake, subscribe_to_reconciled};
use crate::cache::InformerFactory;
use crate::context::Services;
use crate::error::Result;
use crate::log::LOG_TARGET;
use crate::metrics::Metrics;

/// A controller, whatever it reconciles.
pub(crate) trait Runnable: Send {
    fn name(&self) -> &str;

    /// Makes sure that each type which it watches has a cache.
    fn make_informers(&self, informers: &InformerFactory);

    /// Reconciles until `stop`, and then until the running passes have ended.
    fn run(
        self: Box<Self>,
        services: Arc<Services>,
        metrics: Metrics,
        stop: CancellationToken,
    ) -> BoxFuture<'static, Result<()>>;
}

impl<R: Reconciler> Runnable for Controller<R> {
    fn name(&self) -> &str {
        &self.name
    }

    fn make_informers(&self, informers: &InformerFactory) {
        drop(informers.informer::<R::Object>());
        for source in &self.sources {
            source.make_informer(informers);
        }
    }

    fn run(
        self: Box<Self>,
        services: Arc<Services>,
        metrics: Metrics,
        stop: CancellationToken,
    ) -> BoxFuture<'static, Result<()>> {
        let (sender, mut receiver) = unbounded_channel();
        for source in self.sources {
            source.subscribe(&services.informers, sender.clone());
        }
        let informer = services.informers.informer::<R::Object>();
        subscribe_to_reconciled(&informer, self.filters, sender);

        let from_caches = stream::poll_fn(move |cx| receiver.poll_recv(cx));
        let from_outside = self.streams.map(Wake::Key);
        let wakes = stream::select(from_caches, from_outside).boxed();

        tracing::info!(
            target: LOG_TARGET,
            controller = self.name,
            workers = self.workers,
            "starting"
        );
        let worker = Arc::new(Worker {
            name: self.name,
            reconciler: self.reconciler,
            lister: informer.lister(),
            timeout: self.timeout,
            hooks: self.hooks,
            services,
            metrics,
        });
        queue::run(worker, wakes, self.workers, self.backoff, stop).boxed()
    }
}
