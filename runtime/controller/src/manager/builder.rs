//! The manager, and what is added to it before it runs.
//!
//! Nothing here asks the cluster for anything. Only the HTTP port is taken at once, so that its
//! number is known.

use std::fmt;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use crdsmith_net::Connection;
use crdsmith_rules::names::is_dns_label;
use crdsmith_schema::rbac::system_namespace;
use kube::{Client, Config};
use prometheus_client::registry::Registry;
use tracing::Instrument;

use super::http::{self, Check, Endpoints};
use super::options::Options;
use super::tasks::{self, Periodic};
use super::{home, process};
use crate::cache::InformerFactory;
use crate::context::{Context, Services};
use crate::error::{Error, Result};
use crate::events::{self, Publisher};
use crate::log::LOG_TARGET;
use crate::metrics::{register_caches, register_requests};
use crate::reconcile::{Controller, Reconciler, Runnable};
use crate::support::Task;

/// Runs an operator: its caches, probes and webhook on every replica, and its
/// controllers and tasks on the leader.
///
/// An operator's `main` calls [`new`](Self::new) and [`run`](Self::run). A test brings its own
/// client, and says when to stop:
///
/// ```
/// use std::sync::Arc;
///
/// use crdsmith::controller::{Action, Context, Controller, Manager, Options, Reconciler};
/// use crdsmith::controller::{ResourceExt, Result};
/// use crdsmith_envtest::ControlPlane;
/// use k8s_openapi::api::core::v1::Namespace;
/// use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
///
/// struct RollCall(UnboundedSender<String>);
///
/// impl Reconciler for RollCall {
///     type Object = Namespace;
///
///     async fn reconcile(&self, namespace: Arc<Namespace>, _: &Context) -> Result<Action> {
///         self.0.send(namespace.name_any())?;
///         Ok(Action::done())
///     }
/// }
///
/// # #[tokio::main]
/// # async fn main() -> Result<()> {
/// let Some(plane) = ControlPlane::start_or_skip() else { return Ok(()) };
/// let (sender, mut names) = unbounded_channel();
///
/// let mut manager = Manager::with_client("roll-call", Options::default(), plane.client())?;
/// manager.add(Controller::new("namespace", RollCall(sender)));
/// assert_eq!(manager.system_namespace(), "roll-call-system");
///
/// let default_is_reconciled = async { while names.recv().await.unwrap() != "default" {} };
/// manager.run_until(default_is_reconciled).await
/// # }
/// ```
pub struct Manager {
    pub(super) options: Options,
    /// What this replica calls itself in the Lease and in Events.
    pub(super) identity: String,
    pub(super) services: Arc<Services>,
    pub(super) publisher: Publisher,
    pub(super) listener: Option<TcpListener>,
    pub(super) endpoints: Endpoints,
    pub(super) controllers: Vec<Box<dyn Runnable>>,
    pub(super) tasks: Vec<Task>,
    /// Those that every replica runs.
    pub(super) replica_tasks: Vec<Task>,
    #[cfg(feature = "webhook")]
    pub(super) hooks: crdsmith_webhook::admission::Hooks,
}

impl Manager {
    /// A manager for an operator's `main`. It connects as `KUBECONFIG` or `~/.kube/config` says, or
    /// else as its pod's service account. Unless the program has set a `tracing` subscriber, it
    /// logs to standard error at the level in `RUST_LOG`.
    ///
    /// `name` is the operator's, such as `backup-operator`. It names the Lease, the field manager,
    /// the source of Events and the default system namespace.
    ///
    /// The client and the webhook use the process's rustls provider. Unless the program has
    /// installed one, that becomes ring.
    ///
    /// ```no_run
    /// use crdsmith::controller::rustls::crypto::CryptoProvider;
    /// use crdsmith::controller::{Manager, Options, Result};
    ///
    /// async fn run_with(provider: CryptoProvider) -> Result<()> {
    ///     provider.install_default().expect("nothing has used TLS yet");
    ///     Manager::new("my-operator", Options::default()).await?.run().await
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// When there is no usable configuration, or the server can't be asked which
    /// [`system_namespace`](Self::system_namespace) to use. Also as for
    /// [`with_client`](Self::with_client).
    pub async fn new(name: &str, mut options: Options) -> Result<Self> {
        process::init_tracing(options.log_encoding);
        process::init_rustls();
        let config = Config::infer()
            .await
            .map_err(|error| Error::from(error).context("no cluster to talk to"))?;
        let mut registry = Registry::default();
        let server = Some(&config.cluster_url);
        let terms = register_requests(&mut registry, server, options.kube_api_timeout);
        let connection = Connection::open(config, terms)?;
        if options.system_namespace.is_none() {
            options.system_namespace = home::choose(name, &options, &connection).await?;
        }
        Self::over(name, options, connection, registry)
    }

    /// A manager that sends through `client`, and takes nothing from the process: it leaves logging
    /// alone, and ignores its pod's namespace. It sees a 429 only if the client's `default_retry` is
    /// off.
    ///
    /// # Errors
    ///
    /// When `name` isn't a DNS label, the options contradict each other, or `--http-addr` can't be
    /// bound.
    pub fn with_client(name: &str, options: Options, client: Client) -> Result<Self> {
        let mut registry = Registry::default();
        let terms = register_requests(&mut registry, None, options.kube_api_timeout);
        Self::over(name, options, Connection::over(client, terms), registry)
    }

    fn over(
        name: &str,
        options: Options,
        connection: Connection,
        mut registry: Registry,
    ) -> Result<Self> {
        if !is_dns_label(name) {
            return Err(Error::new(format!(
                "the operator's name {name:?} must be a DNS label, like `my-operator`"
            )));
        }
        options.check()?;
        let listener = options.http_addr.map(http::bind).transpose()?;
        let identity = process::identity(name);
        let (events, publisher) = events::channel(connection.clone(), name, &identity);
        let namespaces = options.watch_namespaces.clone();
        let informers =
            InformerFactory::within(connection.clone(), options.watch.clone(), namespaces);
        register_caches(&mut registry, &informers);
        let services = Services {
            name: name.into(),
            connection,
            informers,
            events,
        };
        Ok(Self {
            options,
            identity,
            services: Arc::new(services),
            publisher,
            listener,
            endpoints: Endpoints {
                registry,
                ..Endpoints::default()
            },
            controllers: Vec::new(),
            tasks: Vec::new(),
            replica_tasks: Vec::new(),
            #[cfg(feature = "webhook")]
            hooks: crdsmith_webhook::admission::Hooks::new(name),
        })
    }

    /// The client.
    #[must_use]
    pub fn client(&self) -> &Client {
        self.services.connection.client()
    }

    /// The caches that the controllers share. The manager starts them, and no controller runs until
    /// all have synced.
    #[must_use]
    pub fn informers(&self) -> &InformerFactory {
        &self.services.informers
    }

    /// `--system-namespace`, or else the pod's own. It is `<name>-system` outside a pod, and for one
    /// that may use its Lease or its Secret only there. It is never the kubeconfig's namespace.
    #[must_use]
    pub fn system_namespace(&self) -> String {
        match &self.options.system_namespace {
            Some(namespace) => namespace.clone(),
            None => system_namespace(&self.services.name),
        }
    }

    /// Where the probes and metrics are served, with the real port if the flag's was 0.
    #[must_use]
    pub fn http_addr(&self) -> Option<SocketAddr> {
        self.listener.as_ref()?.local_addr().ok()
    }

    /// The registry behind `/metrics`, for the operator's own metrics.
    pub fn registry(&mut self) -> &mut Registry {
        &mut self.endpoints.registry
    }

    /// Adds a controller.
    pub fn add<R: Reconciler>(&mut self, controller: Controller<R>) -> &mut Self {
        self.controllers.push(Box::new(controller));
        self
    }

    /// Runs `task` on the leader once the caches have synced, and drops it at shutdown. If it fails
    /// or panics, the manager stops with that error.
    pub fn add_task(
        &mut self,
        name: &str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> &mut Self {
        self.tasks.push(tasks::dropped_at_shutdown(name, task));
        self
    }

    /// As [`add_task`](Self::add_task), but every replica runs it, whether it leads or not.
    ///
    /// ```
    /// use crdsmith::controller::Manager;
    /// use k8s_openapi::api::core::v1::Node;
    ///
    /// fn count_nodes(manager: &mut Manager) {
    ///     let nodes = manager.informers().lister::<Node>();
    ///     manager.add_replica_task("count", async move {
    ///         println!("{} nodes", nodes.list().len());
    ///         Ok(())
    ///     });
    /// }
    /// ```
    pub fn add_replica_task(
        &mut self,
        name: &str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> &mut Self {
        let informers = self.informers().clone();
        let once_synced = async move {
            informers.wait_for_sync().await;
            task.await
        };
        self.replica_tasks
            .push(tasks::dropped_at_shutdown(name, once_synced));
        self
    }

    /// Serves `routes` at `--http-addr`, on every replica. The probes and `/metrics` come first.
    ///
    /// ```
    /// use crdsmith::controller::Manager;
    /// use crdsmith::controller::axum::{Router, routing::get};
    ///
    /// fn serve_version(manager: &mut Manager) {
    ///     manager.add_routes(Router::new().route("/version", get("1.2.3")));
    /// }
    /// ```
    ///
    /// # Panics
    ///
    /// When one overlaps with a route that was added before, as `Router::merge` does.
    pub fn add_routes(&mut self, routes: Router) -> &mut Self {
        let earlier = self.endpoints.routes.take().unwrap_or_default();
        self.endpoints.routes = Some(earlier.merge(routes));
        self
    }

    /// Runs `task` on the leader once the caches have synced, and again `period` after each run. A
    /// run that fails or panics is logged, and retried sooner. A run is dropped at shutdown.
    pub fn add_periodic_task<F>(
        &mut self,
        name: &str,
        period: Duration,
        task: impl Fn(Context) -> F + Send + Sync + 'static,
    ) -> &mut Self
    where
        F: Future<Output = Result<()>> + Send,
    {
        let mut periodic = Periodic::new(self.services.clone(), period);
        let runs = async move {
            loop {
                periodic.run_and_wait(&task).await;
            }
        };
        let span = tracing::info_span!(target: LOG_TARGET, "task", name);
        self.add_task(name, runs.instrument(span))
    }

    /// Makes `/readyz` fail while `check` does. It fails anyway until the caches have synced and
    /// the webhook is served, and while the server keeps refusing the Lease.
    pub fn add_ready_check(
        &mut self,
        name: &str,
        check: impl Fn() -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.endpoints.readiness.push(Check::new(name, check));
        self
    }

    /// Makes `/healthz` fail while `check` does.
    pub fn add_health_check(
        &mut self,
        name: &str,
        check: impl Fn() -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.endpoints.health.push(Check::new(name, check));
        self
    }
}

impl fmt::Debug for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manager")
            .field("identity", &self.identity)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
