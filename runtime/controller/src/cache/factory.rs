//! Hands out one informer for each type, and runs their watches.
//!
//! One lock covers both the list of stores and whether the factory has started, so each store's
//! watch is spawned exactly once: by `start`, or when the store is made after that.

use std::fmt;
use std::sync::{Arc, Mutex};

use crdsmith_net::{Connection, Kind, Terms};
use kube::Client;
use kube::core::{ApiResource, DynamicObject};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::any_store::{AnyStore, downcast};
use super::feed::Feed;
use super::informer::Informer;
use super::lister::Lister;
use super::options::WatchOptions;
use super::store::Store;
use super::survey::Survey;
use crate::error::{Error, Result};
use crate::object::{Cacheable, Object};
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
    connection: Connection,
    defaults: WatchOptions,
    /// The namespaces of each informer whose options name none. Empty means all.
    namespaces: Vec<String>,
    stop: CancellationToken,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    stores: Vec<Arc<dyn AnyStore>>,
    /// Those that everyone who asks for their type gets.
    shared: Vec<Arc<dyn AnyStore>>,
    /// Where the watches run, once started.
    runtime: Option<Handle>,
}

impl InformerFactory {
    /// A factory whose informers watch what `defaults` says, unless
    /// [`informer_with`](Self::informer_with) makes them.
    #[must_use]
    pub fn new(client: Client, defaults: WatchOptions) -> Self {
        let connection = Connection::over(client, Terms::default());
        Self::within(connection, defaults, Vec::new())
    }

    pub(crate) fn within(
        connection: Connection,
        defaults: WatchOptions,
        namespaces: Vec<String>,
    ) -> Self {
        Self(Arc::new(Shared {
            connection,
            defaults,
            namespaces,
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
            None => self.add_shared(&mut state, self.0.defaults.clone()),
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
                "{kind} has an informer already: call `informer_with` before other uses, or make \
                 a `separate_informer`"
            )));
        }
        Ok(self.add_shared(&mut state, options))
    }

    /// Makes one more informer for `K`, which nothing shares. A controller takes it by
    /// [`watches_from`](crate::Controller::watches_from) and its like.
    ///
    /// ```
    /// use crdsmith::controller::{Informer, InformerFactory, WatchOptions};
    /// use k8s_openapi::api::core::v1::Secret;
    ///
    /// fn certificates_and_tokens(informers: &InformerFactory) -> [Informer<Secret>; 2] {
    ///     ["kubernetes.io/tls", "kubernetes.io/service-account-token"].map(|type_| {
    ///         informers.separate_informer(WatchOptions::default().fields(format!("type={type_}")))
    ///     })
    /// }
    /// ```
    #[must_use]
    pub fn separate_informer<K: Object>(&self, options: WatchOptions) -> Informer<K> {
        self.add(&mut lock(&self.0.state), Kind::of::<K>(), options)
    }

    /// Makes an informer for a kind that has no Rust type. A cluster-scoped one needs
    /// [`all_namespaces`](WatchOptions::all_namespaces) under `--watch-namespace`. The example of
    /// [`optional`](WatchOptions::optional) makes one.
    #[must_use]
    pub fn dynamic_informer(
        &self,
        resource: &ApiResource,
        options: WatchOptions,
    ) -> Informer<DynamicObject> {
        self.add(&mut lock(&self.0.state), Kind::dynamic(resource), options)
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
            while let Some(store) = self.survey().unsynced_store() {
                store.feed().synced().await;
            }
        };
        self.0.stop.run_until_cancelled(synced).await.is_some()
    }

    /// Ends the watches for good. The caches keep what they hold.
    pub fn shutdown(&self) {
        self.0.stop.cancel();
    }

    /// The caches that there are now.
    pub(crate) fn survey(&self) -> Survey {
        Survey::of(lock(&self.0.state).stores.clone())
    }

    /// Cancelling it is a [`shutdown`](Self::shutdown).
    pub(crate) fn stop_token(&self) -> CancellationToken {
        self.0.stop.clone()
    }

    fn add_shared<K: Object>(&self, state: &mut State, options: WatchOptions) -> Informer<K> {
        let informer = self.add(state, Kind::of::<K>(), options);
        state.shared.push(informer.0.clone());
        informer
    }

    fn add<K: Cacheable>(
        &self,
        state: &mut State,
        kind: Kind,
        mut options: WatchOptions,
    ) -> Informer<K> {
        if options.namespaces.is_none() {
            options = options.namespaces(&self.0.namespaces);
        }
        let store = Arc::new(Store::<K>::new(Feed::new(kind, options)));
        if let Some(runtime) = &state.runtime {
            self.spawn_watch(runtime, store.clone());
        }
        state.stores.push(store.clone());
        Informer(store)
    }

    fn spawn_watch(&self, runtime: &Handle, store: Arc<dyn AnyStore>) {
        let watch = store.watch(self.0.connection.clone());
        runtime.spawn(self.stop_token().run_until_cancelled_owned(watch));
    }
}

impl State {
    fn find<K: Object>(&self) -> Option<Informer<K>> {
        self.shared.iter().find_map(downcast).map(Informer)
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
