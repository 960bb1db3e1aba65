//! A controller's settings.
//!
//! Nothing here touches a cache: the methods only gather what to watch and how to run.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crdsmith_net::Backoff;
use futures::stream::{BoxStream, SelectAll};
use futures::{Stream, StreamExt};

use super::pass::Hooks;
use super::reconciler::{Action, Reconciler};
use super::wakes::{Filter, Mapper, Source};
use crate::cache::{Entry, Informer};
use crate::error::Result;
use crate::object::{Cacheable, Key, Object};
use crate::owner::controller_key;

/// Runs a [`Reconciler`] over the objects of its kind. Give it to
/// [`Manager::add`](crate::Manager::add), as the example of [`Manager`](crate::Manager) does.
///
/// Any change to an object wakes it, apart from a status write that this controller made through
/// its [`Context`](crate::Context). Wakes of one key merge, and no key runs twice at once.
///
/// ```
/// use crdsmith::controller::{Controller, Key, ResourceExt};
/// use k8s_openapi::api::apps::v1::Deployment;
/// use k8s_openapi::api::core::v1::{ConfigMap, Secret};
/// # use crdsmith::controller::{Action, Context, Reconciler, Result};
/// # struct Notes;
/// # impl Reconciler for Notes {
/// #     type Object = Deployment;
/// #     async fn reconcile(&self, _: std::sync::Arc<Deployment>, _: &Context) -> Result<Action> {
/// #         Ok(Action::done())
/// #     }
/// # }
///
/// /// The Deployment that a Secret's label names.
/// fn user_of(secret: &Secret) -> Option<Key> {
///     let name = secret.labels().get("example.com/deployment")?;
///     Some(Key::namespaced(secret.namespace()?, name))
/// }
///
/// let controller = Controller::new("notes", Notes)
///     .owns::<ConfigMap>()
///     .watches(user_of)
///     .filter(|old: &Deployment, new: &Deployment| old.labels() != new.labels())
///     .workers(4);
///
/// assert_eq!(format!("{controller:?}"), r#"Controller { name: "notes", workers: 4, .. }"#);
/// ```
#[must_use = "a controller does nothing until it is added to a manager"]
pub struct Controller<R: Reconciler> {
    pub(super) name: String,
    pub(super) reconciler: R,
    pub(super) workers: usize,
    pub(super) timeout: Duration,
    pub(super) backoff: Backoff,
    pub(super) hooks: Hooks,
    /// Where its objects are, if not in the shared cache of their type.
    pub(super) informer: Option<Informer<R::Object>>,
    pub(super) filters: Vec<Filter<R::Object>>,
    pub(super) sources: Vec<Source>,
    pub(super) streams: SelectAll<BoxStream<'static, Key>>,
}

impl<R: Reconciler> Controller<R> {
    /// A controller with one worker. `name` labels its logs and metrics, and must be unique in its
    /// manager.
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
            informer: None,
            filters: Vec::new(),
            sources: Vec::new(),
            streams: SelectAll::new(),
        }
    }

    /// How many keys may run at once; at least one.
    pub fn workers(mut self, workers: usize) -> Self {
        self.workers = workers.max(1);
        self
    }

    /// How long a pass may take before it is cut off and counts as failed. The default is ten
    /// minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The delay after an object's first failure, and the most that it doubles to. A success resets
    /// it. The defaults are controller-runtime's: 5 ms and 1,000 s.
    pub fn backoff(mut self, first: Duration, longest: Duration) -> Self {
        self.backoff = Backoff { first, longest };
        self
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

    /// Lets an update of the reconciled kind through only if `wanted(old, new)`. New objects,
    /// deletions, the start of a deletion and resyncs always pass.
    ///
    /// Don't go by `generation` alone for a kind that converts: a write through another version can
    /// change the spec and leave the generation as it was.
    pub fn filter(
        mut self,
        wanted: impl Fn(&R::Object, &R::Object) -> bool + Send + 'static,
    ) -> Self {
        self.filters.push(Box::new(wanted));
        self
    }

    /// Wakes an object when a `C` that it controls changes. A plain owner reference wakes nothing.
    pub fn owns<C: Object>(mut self) -> Self {
        let source = Source::shared::<C>(controllers_of::<R::Object, C>);
        self.sources.push(source);
        self
    }

    /// When a `W` changes, wakes the keys that `map` gives for its old state and for its new. `map`
    /// may read listers, and must not block.
    pub fn watches<W: Object, I>(self, map: impl Fn(&W) -> I + Send + 'static) -> Self
    where
        I: IntoIterator<Item = Key>,
    {
        self.watches_changes(of_each_state(move |state| Vec::from_iter(map(state))))
    }

    /// As [`watches`](Self::watches), but `map` sees both states at once, so it can pass over
    /// changes that don't matter. A new object has no old state, and a deleted one no new.
    pub fn watches_changes<W: Object, I>(
        mut self,
        map: impl Fn(Option<&W>, Option<&W>) -> I + Send + 'static,
    ) -> Self
    where
        I: IntoIterator<Item = Key>,
    {
        let map = of_decoded(move |old, new| Vec::from_iter(map(old, new)));
        self.sources.push(Source::shared::<W>(map));
        self
    }

    /// Reconciles the objects of `informer`, in place of those in the shared cache of their type.
    ///
    /// ```
    /// use crdsmith::controller::{Controller, Expression, Manager, Reconciler, WatchOptions};
    /// use k8s_openapi::api::core::v1::{ConfigMap, Secret};
    ///
    /// fn add_shard(manager: &mut Manager, shard: &str, logic: impl Reconciler<Object = ConfigMap>) {
    ///     let label = Expression::Equal("example.com/shard".into(), shard.into());
    ///     let of_shard = WatchOptions::default().labels(label);
    ///     let maps = manager.informers().separate_informer(of_shard.clone());
    ///     let secrets = manager.informers().separate_informer::<Secret>(of_shard);
    ///     manager.add(Controller::new(shard, logic).objects_from(&maps).owns_from(&secrets));
    /// }
    /// ```
    pub fn objects_from(mut self, informer: &Informer<R::Object>) -> Self {
        self.informer = Some(informer.clone());
        self
    }

    /// As [`owns`](Self::owns), for the objects of a separate or a dynamic informer.
    pub fn owns_from<C: Cacheable>(mut self, informer: &Informer<C>) -> Self {
        let source = Source::given(informer, controllers_of::<R::Object, C>);
        self.sources.push(source);
        self
    }

    /// As [`watches`](Self::watches), for the objects of a separate or a dynamic informer.
    pub fn watches_from<W: Cacheable, I>(
        mut self,
        informer: &Informer<W>,
        map: impl Fn(&W) -> I + Send + 'static,
    ) -> Self
    where
        I: IntoIterator<Item = Key>,
    {
        let map = of_each_state(move |state| Vec::from_iter(map(state)));
        let source = Source::given(informer, of_decoded(map));
        self.sources.push(source);
        self
    }

    /// Wakes each key that `keys` yields, for causes outside the cluster. Only the leader polls it.
    pub fn watches_stream(mut self, keys: impl Stream<Item = Key> + Send + 'static) -> Self {
        self.streams.push(keys.boxed());
        self
    }
}

/// The keys that `map` gives for the old state and for the new.
fn of_each_state<W>(map: impl Fn(&W) -> Vec<Key>) -> impl Fn(Option<&W>, Option<&W>) -> Vec<Key> {
    move |old, new| old.into_iter().chain(new).flat_map(&map).collect()
}

/// Shows `map` only the states that decode.
fn of_decoded<W: Cacheable>(
    map: impl Fn(Option<&W>, Option<&W>) -> Vec<Key> + Send + 'static,
) -> impl Mapper<W> {
    move |old: Option<&Entry<W>>, new: Option<&Entry<W>>| {
        let old = old.and_then(Entry::decoded).map(Arc::as_ref);
        let new = new.and_then(Entry::decoded).map(Arc::as_ref);
        if old.is_none() && new.is_none() {
            return Vec::new();
        }
        map(old, new)
    }
}

/// The `O` that controlled a child, and the one that does now. The child needn't decode.
fn controllers_of<O: Object, C: Cacheable>(
    old: Option<&Entry<C>>,
    new: Option<&Entry<C>>,
) -> Vec<Key> {
    let states = old.into_iter().chain(new);
    states
        .filter_map(|child| controller_key::<O>(child.metadata()))
        .collect()
}

impl<R: Reconciler> fmt::Debug for Controller<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Controller")
            .field("name", &self.name)
            .field("workers", &self.workers)
            .finish_non_exhaustive()
    }
}
