//! Runs a reconciler by hand, with no manager, queue or watch of its own.

use std::sync::Arc;

use crdsmith_net::{Connection, Kind, Terms};
use kube::Client;

use crate::cache::{Entry, InformerFactory, WatchOptions};
use crate::context::{Context, Services};
use crate::error::Result;
use crate::events;
use crate::object::Key;
use crate::reconcile::{Action, Reconciler, dispatch};

impl Context {
    /// A context for a test, as a manager of this name would make it. Its caches start when they
    /// are first asked for.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use crdsmith::controller::{Action, Context, Key, Reconciler, Result};
    /// use crdsmith_envtest::ControlPlane;
    /// use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
    /// use serde_json::json;
    ///
    /// struct Furnisher;
    ///
    /// impl Reconciler for Furnisher {
    ///     type Object = Namespace;
    ///
    ///     async fn reconcile(&self, namespace: Arc<Namespace>, ctx: &Context) -> Result<Action> {
    ///         let metadata = json!({ "namespace": namespace.metadata.name, "name": "settings" });
    ///         ctx.apply::<ConfigMap>(&*namespace, json!({ "metadata": metadata })).await?;
    ///         Ok(Action::done())
    ///     }
    /// }
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<()> {
    /// let Some(plane) = ControlPlane::start_or_skip() else { return Ok(()) };
    /// let ctx = Context::for_test("furnisher", plane.client());
    ///
    /// assert_eq!(ctx.run_pass(&Furnisher, &Key::cluster("default")).await?, Action::done());
    /// let settings = ctx.get::<ConfigMap>(&Key::namespaced("default", "settings")).await?;
    /// assert!(settings.is_some());
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    #[must_use]
    pub fn for_test(name: &str, client: Client) -> Self {
        let connection = Connection::over(client, Terms::default());
        let (events, publisher) = events::channel(connection.clone(), name, name);
        tokio::spawn(publisher.run());
        let informers =
            InformerFactory::within(connection.clone(), WatchOptions::default(), Vec::new());
        informers.start();
        Self::new(Arc::new(Services {
            name: name.into(),
            connection,
            informers,
            events,
        }))
    }

    /// Runs one pass of `reconciler` over the object with this key, as the server has it now, and
    /// waits until the pass's Events are sent. It calls the method that a controller would, and
    /// like one it first waits for the caches to show this context's earlier writes.
    ///
    /// It is for a context from [`for_test`](Self::for_test), whose example runs it.
    ///
    /// # Errors
    ///
    /// The pass's own, or when the object can't be read.
    pub async fn run_pass<R: Reconciler>(&self, reconciler: &R, key: &Key) -> Result<Action> {
        self.begin(self.end()).await;
        let services = self.services();
        let kind = Kind::of::<R::Object>();
        let stored = services
            .connection
            .get(&kind, key.namespace(), key.name())
            .await?;
        let entry = stored.map(|stored| Entry::of(&stored, |_| {}, |_| {}));
        let result = dispatch(reconciler, key, entry, self).await;
        services.events.flush().await;
        result
    }
}
