//! A controller's settings, and its subscriptions.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::{BoxStream, SelectAll};
use futures::{FutureExt, Stream, StreamExt};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;

use super::pass::{Hooks, Worker};
use super::queue::{self, Wake};
use super::{Action, Reconciler};
use crate::cache::{Entry, InformerFactory, Notice};
use crate::context::Services;
use crate::error::Result;
use crate::metrics::Metrics;
use crate::object::{Key, Object};
use crate::owner::controller_key;
use crate::support::Backoff;

type Filter<K> = Box<dyn Fn(&K, &K) -> bool + Send>;
type Subscribe = Box<dyn FnOnce(&InformerFactory, UnboundedSender<Wake>) + Send>;

/// Another type whose changes wake the controller.
struct Source {
    make_informer: fn(&InformerFactory),
    subscribe: Subscribe,
}

/// Runs a [`Reconciler`] over the objects of its kind. Give it to [`Manager::add`](crate::Manager::add).
///
/// Any change to an object wakes it, apart from a status write that this controller made through its
/// [`Context`](crate::Context). Wakes of one key merge, and no key runs twice at once.
#[must_use = "a controller does nothing until it is added to a manager"]
pub struct Controller<R: Reconciler> {
    name: String,
    reconciler: R,
    workers: usize,
    timeout: Duration,
    backoff: Backoff,
    hooks: Hooks,
    filters: Vec<Filter<R::Object>>,
    sources: Vec<Source>,
    streams: SelectAll<BoxStream<'static, Key>>,
}

impl<R: Reconciler> Controller<R> {
    /// A controller with one worker. `name` labels its logs and metrics, and must be unique in its manager.
    pub fn new(name: impl Into<String>, reconciler: R) -> Self {
        Self {
            name: name.into(),
            reconciler,
            workers: 1,
            timeout: Duration::from_mins(10),
            backoff: Backoff {
                first: Duration::from_millis(5),
                longest: Duration::from_secs(1000),
            },
            hooks: Hooks::default(),
            filters: Vec::new(),
            sources: Vec::new(),
            streams: SelectAll::new(),
        }
    }

    /// How many keys may run at once; at least one.
    pub fn workers(self, workers: usize) -> Self {
        Self {
            workers: workers.max(1),
            ..self
        }
    }

    /// How long a pass may take before it is cut off and counts as failed. The default is ten minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The delay after an object's first failure, and the most that it doubles to. A success resets it. The defaults
    /// are controller-runtime's: 5 ms and 1,000 s.
    pub fn backoff(self, first: Duration, longest: Duration) -> Self {
        Self {
            backoff: Backoff { first, longest },
            ..self
        }
    }

    /// Calls `hook` before each pass.
    pub fn before_reconcile(mut self, hook: impl Fn(&Key) + Send + Sync + 'static) -> Self {
        self.hooks.before.push(Box::new(hook));
        self
    }

    /// Calls `hook` after each pass, also after one that panicked or timed out.
    pub fn after_reconcile(
        mut self,
        hook: impl Fn(&Key, &Result<Action>) + Send + Sync + 'static,
    ) -> Self {
        self.hooks.after.push(Box::new(hook));
        self
    }

    /// Lets an update of the reconciled kind through only if `wanted(old, new)`. New objects, deletions, the start of a
    /// deletion and resyncs always pass.
    ///
    /// Don't go by `generation` alone for a kind that converts: a write through another version can change the spec
    /// and leave the generation as it was.
    pub fn filter(
        mut self,
        wanted: impl Fn(&R::Object, &R::Object) -> bool + Send + 'static,
    ) -> Self {
        self.filters.push(Box::new(wanted));
        self
    }

    /// Wakes an object when a `C` that it controls changes. A plain owner reference wakes nothing.
    pub fn owns<C: Object>(self) -> Self {
        self.source::<C>(|old, new| {
            old.into_iter()
                .chain(new)
                .filter_map(|child| controller_key::<R::Object>(child.metadata()))
                .collect()
        })
    }

    /// When a `W` changes, wakes the keys that `map` gives for its old state and for its new. `map` may read listers,
    /// and must not block.
    pub fn watches<W: Object, I>(self, map: impl Fn(&W) -> I + Send + 'static) -> Self
    where
        I: IntoIterator<Item = Key>,
    {
        self.watches_changes(move |old, new| {
            old.into_iter()
                .chain(new)
                .flat_map(&map)
                .collect::<Vec<_>>()
        })
    }

    /// As [`watches`](Self::watches), but `map` sees both states at once, so it can pass over changes that don't
    /// matter. A new object has no old state, and a deleted one no new.
    pub fn watches_changes<W: Object, I>(
        self,
        map: impl Fn(Option<&W>, Option<&W>) -> I + Send + 'static,
    ) -> Self
    where
        I: IntoIterator<Item = Key>,
    {
        self.source::<W>(move |old, new| {
            match [old, new].map(|entry| entry.and_then(Entry::decoded).map(Arc::as_ref)) {
                [None, None] => Vec::new(),
                [old, new] => map(old, new).into_iter().collect(),
            }
        })
    }

    /// Wakes each key that `keys` yields, for causes outside the cluster. Only the leader polls it.
    pub fn watches_stream(mut self, keys: impl Stream<Item = Key> + Send + 'static) -> Self {
        self.streams.push(keys.boxed());
        self
    }

    fn source<W: Object>(
        mut self,
        map: impl Fn(Option<&Entry<W>>, Option<&Entry<W>>) -> Vec<Key> + Send + 'static,
    ) -> Self {
        let subscribe = |informers: &InformerFactory, wakes: UnboundedSender<Wake>| {
            informers
                .informer::<W>()
                .subscribe(move |notice| match *notice {
                    Notice::Changed { old, new, .. } => {
                        let mut keys = map(old, new);
                        keys.dedup();
                        keys.into_iter()
                            .for_each(|key| send(&wakes, Wake::Key(key)));
                    }
                    Notice::Relisted => send(&wakes, Wake::All),
                });
        };
        let make_informer = |informers: &InformerFactory| drop(informers.informer::<W>());
        self.sources.push(Source {
            make_informer,
            subscribe: Box::new(subscribe),
        });
        self
    }
}

/// The queue is closed only when the controller has stopped, and then nobody needs to know.
fn send(wakes: &UnboundedSender<Wake>, wake: Wake) {
    let _ = wakes.send(wake);
}

/// What a change to the reconciled kind means for the queue.
fn own_wake<K: Object>(notice: &Notice<'_, K>, filters: &[Filter<K>]) -> Option<Wake> {
    let Notice::Changed { key, old, new } = *notice else {
        return Some(Wake::All);
    };
    let (Some(Entry::Decoded(old)), Some(Entry::Decoded(new))) = (old, new) else {
        return Some(Wake::Key(key.clone()));
    };
    let (before, after) = (old.meta(), new.meta());
    if before.resource_version == after.resource_version
        || before.deletion_timestamp != after.deletion_timestamp
    {
        return Some(Wake::Key(key.clone()));
    }
    let version = after.resource_version.clone().unwrap_or_default();
    filters
        .iter()
        .all(|wanted| wanted(old, new))
        .then(|| Wake::Updated(key.clone(), version))
}

/// A controller, whatever it reconciles.
pub(crate) trait Runnable: Send {
    fn name(&self) -> &str;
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
        self.sources
            .iter()
            .for_each(|source| (source.make_informer)(informers));
    }

    fn run(
        self: Box<Self>,
        services: Arc<Services>,
        metrics: Metrics,
        stop: CancellationToken,
    ) -> BoxFuture<'static, Result<()>> {
        let Self {
            name,
            reconciler,
            workers,
            timeout,
            backoff,
            hooks,
            filters,
            sources,
            streams,
        } = *self;
        let (sender, mut receiver) = unbounded_channel();
        for source in sources {
            (source.subscribe)(&services.informers, sender.clone());
        }
        let informer = services.informers.informer::<R::Object>();
        informer.subscribe(move |notice| {
            own_wake(notice, &filters)
                .into_iter()
                .for_each(|wake| send(&sender, wake))
        });
        let changes = futures::stream::poll_fn(move |cx| receiver.poll_recv(cx));
        let wakes = futures::stream::select(changes, streams.map(Wake::Key)).boxed();
        tracing::info!(controller = name, workers, "starting");
        let worker = Worker {
            name,
            reconciler,
            lister: informer.lister(),
            timeout,
            hooks,
            services,
            metrics,
        };
        queue::run(Arc::new(worker), wakes, workers, backoff, stop).boxed()
    }
}

impl<R: Reconciler> fmt::Debug for Controller<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Controller")
            .field("name", &self.name)
            .field("workers", &self.workers)
            .finish_non_exhaustive()
    }
}
