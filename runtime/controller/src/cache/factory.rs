//! Hands out one informer for each type, and runs their watches.
//!
//! One lock covers both the list of stores and whether the factory has started, so each store's
//! watch is spawned exactly once: by `start`, or when the store is made after that.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex};

use kube::Client;
use kube::core::ObjectMeta;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::any_store::{AnyStore, resource_name};
use super::expect::{Expectation, Write};
use super::informer::Informer;
use super::lister::Lister;
use super::options::WatchOptions;
use super::store::{Progress, Store};
use crate::error::{Error, Result};
use crate::object::Object;
use crate::support::lock;

/// Keeps one watch and one cache for each type, however many ask for it.
///
/// Watches retry every failure, and outlive a restart of the server. They end at
/// [`shutdown`](Self::shutdown), or when the last clone of the factory is dropped.
///
/// ```
/// use crdsmith::controller::{InformerFactory, Key, ResourceExt, WatchOptions};
/// use crdsmith_envtest::ControlPlane;
/// use k8s_openapi::api::core::v1::Namespace;
///
/// # #[tokio::main]
/// # async fn main() {
/// let Some(plane) = ControlPlane::start_or_skip() else { return };
/// let factory = InformerFactory::new(plane.client(), WatchOptions::default());
///
/// let namespaces = factory.informer::<Namespace>();
/// let by_initial = namespaces.index(|namespace| [namespace.name_any()[..1].to_owned()]);
/// let (sender, added) = std::sync::mpsc::channel();
/// namespaces.on_add(move |namespace| _ = sender.send(namespace.name_any()));
///
/// factory.start();
/// assert!(factory.wait_for_sync().await);
///
/// assert!(namespaces.lister().get(&Key::cluster("default")).is_some());
/// assert_eq!(by_initial.get("d")[0].name_any(), "default");
/// assert!(added.try_iter().any(|name| name == "default"));
/// # }
/// ```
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
    /// A factory whose informers watch what `defaults` says, unless
    /// [`informer_with`](Self::informer_with) makes them.
    #[must_use]
    pub fn new(client: Client, defaults: WatchOptions) -> Self {
        Self(Arc::new(Shared {
            client,
            defaults,
            stop: CancellationToken::new(),
            state: Mutex::default(),
        }))
    }

    /// The informer for `K`, made on first use. One that is made after [`start`](Self::start)
    /// starts at once.
    ///
    /// `PartialObjectMeta<K>` is a type of its own, for which the server sends metadata alone.
    #[must_use = "it is made either way; drop it if that is all you want"]
    pub fn informer<K: Object>(&self) -> Informer<K> {
        let mut state = lock(&self.0.state);
        match state.find() {
            Some(informer) => informer,
            None => self.add(&mut state, self.0.defaults.clone()),
        }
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
        if state.runtime.is_some() {
            return;
        }
        for store in &state.stores {
            self.spawn_watch(&runtime, store.clone());
        }
        state.runtime = Some(runtime);
    }

    /// Waits until every cache holds its first list, and tells whether they do: not if the factory
    /// is shut down first.
    pub async fn wait_for_sync(&self) -> bool {
        let synced = async {
            // Asked anew each time, as informers may be added meanwhile.
            while let Some(store) = self.unsynced_stores().pop() {
                let mut progress = store.progress().subscribe();
                // The store owns the sender, so this can't fail.
                let _ = progress.wait_for(Progress::has_synced).await;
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
        let stores = self.unsynced_stores();
        stores.iter().map(|store| store.resource_name()).collect()
    }

    /// The cache of `K`, if it has one that is synced.
    pub(crate) fn cached<K: Object>(&self) -> Option<Lister<K>> {
        let informer = lock(&self.0.state).find::<K>()?;
        informer.has_synced().then(|| informer.lister())
    }

    /// What each cache of the resource will show of a write, whatever Rust type or version it
    /// holds.
    pub(crate) fn expect<K: Object>(&self, write: Write, meta: &ObjectMeta) -> Vec<Expectation> {
        let written = resource_name::<K>();
        let state = lock(&self.0.state);
        state
            .stores
            .iter()
            .filter(|store| store.resource_name() == written)
            .filter_map(|store| Expectation::new(store, write, meta))
            .collect()
    }

    /// Cancelling it is a [`shutdown`](Self::shutdown).
    pub(crate) fn stop_token(&self) -> CancellationToken {
        self.0.stop.clone()
    }

    fn unsynced_stores(&self) -> Vec<Arc<dyn AnyStore>> {
        let state = lock(&self.0.state);
        state
            .stores
            .iter()
            .filter(|store| !store.progress().borrow().has_synced())
            .cloned()
            .collect()
    }

    fn add<K: Object>(&self, state: &mut State, options: WatchOptions) -> Informer<K> {
        let store = Arc::new(Store::<K>::new(options));
        if let Some(runtime) = &state.runtime {
            self.spawn_watch(runtime, store.clone());
        }
        state.stores.push(store.clone());
        Informer(store)
    }

    fn spawn_watch(&self, runtime: &Handle, store: Arc<dyn AnyStore>) {
        let watch = store.watch(self.0.client.clone());
        runtime.spawn(self.stop_token().run_until_cancelled_owned(watch));
    }
}

impl State {
    fn find<K: Object>(&self) -> Option<Informer<K>> {
        self.stores.iter().find_map(|store| {
            let store: Arc<dyn Any + Send + Sync> = store.clone();
            store.downcast().ok().map(Informer)
        })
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
