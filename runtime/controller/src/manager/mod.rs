//! Puts an operator together.

mod http;
mod lease;
mod lifecycle;
mod options;
mod process;

use std::fmt;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use crdsmith_rules::names::is_dns_label;
use futures::FutureExt;
use futures::future::BoxFuture;
use kube::{Client, Config};
use prometheus_client::registry::Registry;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use self::http::{Check, Endpoints};
pub use self::options::Options;
use super::cache::InformerFactory;
use super::context::{Context, Memory, Services};
use super::error::{Error, Result};
use super::events::{self, Publisher};
use super::metrics::counted_client;
use super::reconcile::{Controller, Reconciler, Runnable, supervise};
use super::support::Backoff;

/// Work for the leader, which should end when the token is cancelled.
type Task = Box<dyn FnOnce(CancellationToken) -> BoxFuture<'static, Result<()>> + Send>;

/// Runs an operator: its caches, probes and conversion webhook on every replica, and its controllers
/// and tasks on the leader.
pub struct Manager {
    options: Options,
    identity: String,
    services: Arc<Services>,
    publisher: Publisher,
    listener: Option<TcpListener>,
    endpoints: Endpoints,
    controllers: Vec<Box<dyn Runnable>>,
    tasks: Vec<Task>,
}

impl Manager {
    /// A manager for an operator's `main`. It connects as `KUBECONFIG` or `~/.kube/config` says, or else as its pod's
    /// service account. Unless the program has set a `tracing` subscriber, it logs to standard error at the level in
    /// `RUST_LOG`.
    ///
    /// `name` is the operator's, such as `backup-operator`. It names the Lease, the field manager, the source of Events
    /// and the default system namespace.
    ///
    /// Unless the program has chosen a rustls provider, it makes ring the process's.
    ///
    /// # Errors
    ///
    /// When there is no usable configuration, and as for [`with_client`](Self::with_client).
    pub async fn new(name: &str, options: Options) -> Result<Self> {
        process::init_tracing();
        // rustls panics when a dependency has enabled its other provider too and nobody has chosen.
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but it is what kube uses here"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let config = Config::infer()
            .await
            .map_err(|error| Error::from(error).context("no cluster to talk to"))?;
        let mut registry = Registry::default();
        let mut manager = Self::with_client(name, options, counted_client(config, &mut registry)?)?;
        manager.endpoints.registry = registry;
        Ok(manager)
    }

    /// A manager that uses `client`, doesn't count its requests, and leaves logging alone.
    ///
    /// # Errors
    ///
    /// When `name` isn't a DNS label, the options contradict each other, or `--http-addr` can't be bound.
    pub fn with_client(name: &str, options: Options, client: Client) -> Result<Self> {
        if !is_dns_label(name) {
            return Err(Error::new(format!(
                "the operator's name {name:?} must be a DNS label, like `my-operator`"
            )));
        }
        options.check()?;
        let bind = |addr| {
            TcpListener::bind(addr)
                .map_err(|e| Error::from(e).context(format!("--http-addr {addr}")))
        };
        let listener = options.http_addr.map(bind).transpose()?;
        let identity = process::identity(name);
        let (events, publisher) = events::channel(client.clone(), name, &identity);
        let informers = InformerFactory::new(client.clone(), options.watch.clone());
        Ok(Self {
            options,
            identity,
            services: Arc::new(Services {
                name: name.into(),
                client,
                informers,
                events,
            }),
            publisher,
            listener,
            endpoints: Endpoints::default(),
            controllers: Vec::new(),
            tasks: Vec::new(),
        })
    }

    /// The client.
    #[must_use]
    pub fn client(&self) -> &Client {
        &self.services.client
    }

    /// The caches that the controllers share. The manager starts them, and no controller runs until all have synced.
    #[must_use]
    pub fn informers(&self) -> &InformerFactory {
        &self.services.informers
    }

    /// `--system-namespace`, or else `<name>-system`. It is never the kubeconfig's namespace.
    #[must_use]
    pub fn system_namespace(&self) -> String {
        self.options
            .system_namespace
            .clone()
            .unwrap_or_else(|| crdsmith_schema::rbac::system_namespace(&self.services.name))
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

    /// Runs `task` on the leader once the caches have synced, and drops it at shutdown. If it fails or panics, the
    /// manager stops with that error.
    pub fn add_task(
        &mut self,
        name: &str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> &mut Self {
        let name = format!("task {name}");
        let task = async {
            supervise(Duration::MAX, task)
                .await
                .map_err(|error| error.context(name))
        };
        self.tasks.push(Box::new(|stop| {
            stop.run_until_cancelled_owned(task)
                .map(|end| end.unwrap_or(Ok(())))
                .boxed()
        }));
        self
    }

    /// Runs `task` on the leader once the caches have synced, and again `period` after each run. A run that fails or
    /// panics is logged, and retried sooner. A run is dropped at shutdown.
    pub fn add_periodic_task<F>(
        &mut self,
        name: &str,
        period: Duration,
        task: impl Fn(Context) -> F + Send + Sync + 'static,
    ) -> &mut Self
    where
        F: Future<Output = Result<()>> + Send,
    {
        let services = self.services.clone();
        let backoff = Backoff {
            first: Duration::from_secs(1),
            longest: period,
        };
        let repeat = async move {
            let (mut memory, mut failures) = (Memory::default(), 0);
            loop {
                let ctx = Context::begin(services.clone(), memory).await;
                let result = supervise(Duration::MAX, async { task(ctx.clone()).await }).await;
                memory = ctx.end();
                let delay;
                (delay, failures) = match result {
                    Ok(()) => (period, 0),
                    Err(error) => {
                        tracing::error!("failed, and will try again: {error}");
                        (backoff.delay(failures), failures.saturating_add(1))
                    }
                };
                tokio::time::sleep(delay).await;
                memory.tidy();
            }
        };
        self.add_task(name, repeat.instrument(tracing::info_span!("task", name)))
    }

    /// Makes `/readyz` fail while `check` does. It fails anyway until the caches have synced and conversions
    /// are served.
    pub fn add_ready_check(
        &mut self,
        name: &str,
        check: impl Fn() -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.endpoints.readiness.push(Check {
            name: name.into(),
            test: Box::new(check),
        });
        self
    }

    /// Makes `/healthz` fail while `check` does.
    pub fn add_health_check(
        &mut self,
        name: &str,
        check: impl Fn() -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.endpoints.health.push(Check {
            name: name.into(),
            test: Box::new(check),
        });
        self
    }

    /// Runs until SIGTERM or Ctrl-C.
    ///
    /// # Errors
    ///
    /// As for [`run_until`](Self::run_until).
    pub async fn run(self) -> Result<()> {
        self.run_until(process::termination()?).await
    }

    /// Runs until `shutdown` ends. Then it starts no more passes, lets the running ones finish, sends the waiting
    /// Events and releases the Lease. Dropping the future stops everything at once instead, as a crash would.
    ///
    /// # Errors
    ///
    /// When the Lease is lost, a task fails, the webhook can't start, two controllers have one name, or passes
    /// outlast `--graceful-shutdown-timeout`. The process should then exit.
    pub async fn run_until(self, shutdown: impl Future<Output = ()>) -> Result<()> {
        lifecycle::run(self, shutdown).await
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
