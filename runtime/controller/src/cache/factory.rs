//! Hands out one informer for each type, and runs their watches.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Client;
use kube::core::ObjectMeta;
use tokio::runtime::Handle;
use tokio::sync::watch::Sender;
use tokio_util::sync::CancellationToken;

use super::expect::{Expectation, Write};
use super::informer::Informer;
use super::lister::Lister;
use super::options::WatchOptions;
use super::store::{Progress, Store};
use crate::error::{Error, Result};
use crate::object::{Key, Object};
use crate::support::lock;

/// Keeps one watch and one cache for each type, however many ask for it.
///
/// Watches retry every failure, and outlive a restart of the server. They end at [`shutdown`](Self::shutdown), or
/// when the last clone of the factory is dropped.
#[derive(Clone)]
pub struct InformerFactory(Arc<Shared>);

struct Shared {
    client: Client,
    defaults: WatchOptions,
    stop: CancellationToken,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stores: Vec<Arc<dyn AnyStore>>,
    /// Where the watches run, once started.
    runtime: Option<Handle>,
}

impl InformerFactory {
    /// A factory whose informers watch what `defaults` says, unless [`informer_with`](Self::informer_with) makes them.
    #[must_use]
    pub fn new(client: Client, defaults: WatchOptions) -> Self {
        Self(Arc::new(Shared {
            client,
            defaults,
            stop: CancellationToken::new(),
            state: Mutex::default(),
        }))
    }

    /// The informer for `K`, made on first use. One that is made after [`start`](Self::start) starts at once.
    ///
    /// `PartialObjectMeta<K>` is a type of its own, for which the server sends metadata alone.
    #[must_use = "it is made either way; drop it if that is all you want"]
    pub fn informer<K: Object>(&self) -> Informer<K> {
        let mut state = lock(&self.0.state);
        state
            .find()
            .unwrap_or_else(|| self.add(&mut state, self.0.defaults.clone()))
    }

    /// Makes the informer for `K` with `options` in place of the factory's. Later calls of
    /// [`informer`](Self::informer) and all controllers share it.
    ///
    /// # Errors
    ///
    /// When `K` has an informer already.
    pub fn informer_with<K: Object>(&self, options: WatchOptions) -> Result<Informer<K>> {
        let mut state = lock(&self.0.state);
        if state.find::<K>().is_some() {
            let kind = K::kind(&());
            return Err(Error::new(format!(
                "{kind} has an informer already: call `informer_with` before other uses"
            )));
        }
        Ok(self.add(&mut state, options))
    }

    /// Short for `informer().lister()`.
    #[must_use]
    pub fn lister<K: Object>(&self) -> Lister<K> {
        self.informer().lister()
    }

    /// Starts the watches. Calling it again does nothing.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    pub fn start(&self) {
        let runtime = Handle::current();
        let mut state = lock(&self.0.state);
        if state.runtime.is_none() {
            for store in &state.stores {
                self.spawn(&runtime, store.clone());
            }
            state.runtime = Some(runtime);
        }
    }

    /// Waits until every cache holds its first list, and tells whether they do: not if the factory is shut down first.
    pub async fn wait_for_sync(&self) -> bool {
        let synced = async {
            while let Some(store) = self.unsynced_stores().pop() {
                // The store owns the sender, so this can't fail.
                let _ = store
                    .progress()
                    .subscribe()
                    .wait_for(|progress| progress.list_done > 0)
                    .await;
            }
        };
        self.0.stop.run_until_cancelled(synced).await.is_some()
    }

    /// Ends the watches for good. The caches keep what they hold.
    pub fn shutdown(&self) {
        self.0.stop.cancel();
    }

    /// The resources whose first list isn't in yet.
    pub(crate) fn unsynced(&self) -> Vec<String> {
        self.unsynced_stores()
            .iter()
            .map(|store| store.resource())
            .collect()
    }

    /// The cache of `K`, if it has one that is synced.
    pub(crate) fn cached<K: Object>(&self) -> Option<Lister<K>> {
        let informer = lock(&self.0.state).find::<K>();
        informer
            .filter(Informer::has_synced)
            .map(|informer| informer.lister())
    }

    /// What each cache of the resource will show of a write, whatever Rust type or version it holds.
    pub(crate) fn expect<K: Object>(&self, write: Write, meta: &ObjectMeta) -> Vec<Expectation> {
        let resource = resource::<K>();
        let state = lock(&self.0.state);
        let stores = state
            .stores
            .iter()
            .filter(|store| store.resource() == resource);
        stores
            .filter_map(|store| Expectation::new(store, write, meta))
            .collect()
    }

    pub(crate) fn stop_token(&self) -> CancellationToken {
        self.0.stop.clone()
    }

    fn unsynced_stores(&self) -> Vec<Arc<dyn AnyStore>> {
        lock(&self.0.state)
            .stores
            .iter()
            .filter(|store| store.progress().borrow().list_done == 0)
            .cloned()
            .collect()
    }

    fn add<K: Object>(&self, state: &mut State, options: WatchOptions) -> Informer<K> {
        let store = Arc::new(Store::<K>::new(options));
        if let Some(runtime) = &state.runtime {
            self.spawn(runtime, store.clone());
        }
        state.stores.push(store.clone());
        Informer(store)
    }

    fn spawn(&self, runtime: &Handle, store: Arc<dyn AnyStore>) {
        runtime.spawn(
            self.0
                .stop
                .clone()
                .run_until_cancelled_owned(store.watch(self.0.client.clone())),
        );
    }
}

impl State {
    fn find<K: Object>(&self) -> Option<Informer<K>> {
        self.stores
            .iter()
            .find_map(|store| {
                (store.clone() as Arc<dyn Any + Send + Sync>)
                    .downcast()
                    .ok()
            })
            .map(Informer)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

impl fmt::Debug for InformerFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InformerFactory")
            .field("defaults", &self.0.defaults)
            .finish_non_exhaustive()
    }
}

/// As kubectl spells it: `cronjobs.batch`.
fn resource<K: Object>() -> String {
    format!("{}.{}", K::plural(&()), K::group(&()))
        .trim_end_matches('.')
        .into()
}

/// A store, whatever its type.
pub(super) trait AnyStore: Any + Send + Sync {
    fn resource(&self) -> String;
    fn options(&self) -> &WatchOptions;
    fn progress(&self) -> &Sender<Progress>;
    /// Whether it has an object with this key that passes `test`.
    fn holds(&self, key: &Key, test: &dyn Fn(&ObjectMeta) -> bool) -> bool;
    fn watch(self: Arc<Self>, client: Client) -> BoxFuture<'static, ()>;
}

impl<K: Object> AnyStore for Store<K> {
    fn resource(&self) -> String {
        resource::<K>()
    }

    fn options(&self) -> &WatchOptions {
        &self.options
    }

    fn progress(&self) -> &Sender<Progress> {
        &self.progress
    }

    fn holds(&self, key: &Key, test: &dyn Fn(&ObjectMeta) -> bool) -> bool {
        self.read()
            .entries
            .get(key)
            .is_some_and(|entry| test(entry.metadata()))
    }

    fn watch(self: Arc<Self>, client: Client) -> BoxFuture<'static, ()> {
        async move { super::watch::run(client, &self).await }.boxed()
    }
}
