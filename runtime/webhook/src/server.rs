//! Starts and stops the webhook.
//!
//! A server is two things that run side by side: axum, which answers reviews over TLS, and the
//! keeper, which supplies the certificate and points its callers at it. All they share is the slot
//! that holds the certificate.

use std::fmt;
use std::future::{pending, ready};
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use crdsmith_net::{Connection, Terms};
use kube::Client;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::admission::{Hooks, Route};
use crate::error::Error;
use crate::handler::handler;
use crate::keeper::Keeper;
use crate::log::LOG_TARGET;
use crate::options::Options;
use crate::tls;

/// How long requests in flight get to finish after the shutdown signal, unless a hook may take
/// longer.
const DRAIN: Duration = Duration::from_secs(5);

/// Serves conversions until `shutdown` completes. Self-made certificates are kept in a Secret in
/// `namespace`.
///
/// It is [`Server::bind`] and then [`Server::run`], as in the example of [`Server`].
///
/// ```
/// use crdsmith::kube::Client;
/// use crdsmith::webhook::{Error, Options, serve};
///
/// async fn convert_until_ctrl_c(client: Client, options: &Options) -> Result<(), Error> {
///     let ctrl_c = async { _ = tokio::signal::ctrl_c().await };
///     serve(client, "backup-system", options, ctrl_c).await
/// }
/// ```
///
/// # Errors
///
/// As [`Server::bind`].
pub async fn serve(
    client: Client,
    namespace: &str,
    options: &Options,
    shutdown: impl Future<Output = ()>,
) -> Result<(), Error> {
    let server = Server::bind(client, namespace, options).await?;
    server.run(shutdown).await;
    Ok(())
}

/// A webhook that has its port and is about to run.
///
/// ```
/// use crdsmith::webhook::{Error, Options, Server};
/// use crdsmith_envtest::ControlPlane;
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Error> {
/// let Some(plane) = ControlPlane::start_or_skip() else { return Ok(()) };
/// let mut options = Options::default();
/// options.addr = ([127, 0, 0, 1], 0).into();
///
/// let server = Server::bind(plane.client(), "default", &options).await?;
/// assert_ne!(server.local_addr().port(), 0);
/// let readiness = server.readiness();
/// assert!(!readiness.is_ready());
///
/// // This one stops as soon as it has its certificate.
/// server.run(async { assert!(readiness.wait().await) }).await;
/// assert!(!readiness.is_ready());
/// # Ok(())
/// # }
/// ```
pub struct Server {
    listener: tls::Listener,
    addr: SocketAddr,
    keeper: Keeper,
    routes: Vec<Route>,
}

impl Server {
    /// Checks the options and takes the port. Self-made certificates are kept in a Secret in
    /// `namespace`.
    ///
    /// # Errors
    ///
    /// When the port can't be had, the URL is one that the API server refuses, or the certificate
    /// folder holds no usable pair. Trouble with the cluster is not an error: [`run`](Self::run)
    /// logs it and tries again.
    pub async fn bind(client: Client, namespace: &str, options: &Options) -> Result<Self, Error> {
        let connection = Connection::over(client, Terms::default());
        Self::bind_routes(connection, namespace, options, Vec::new()).await
    }

    /// As [`bind`](Self::bind), for a server that also answers for `hooks`. Their page has an
    /// example.
    ///
    /// # Errors
    ///
    /// As `bind`, and as [`Hooks::check`].
    pub async fn bind_with(
        client: Client,
        namespace: &str,
        options: &Options,
        hooks: Hooks,
    ) -> Result<Self, Error> {
        hooks.check()?;
        let connection = Connection::over(client, Terms::default());
        let routes = hooks.into_routes(&connection);
        Self::bind_routes(connection, namespace, options, routes).await
    }

    async fn bind_routes(
        connection: Connection,
        namespace: &str,
        options: &Options,
        routes: Vec<Route>,
    ) -> Result<Self, Error> {
        let identity = tls::Identity::default();
        let keeper = Keeper::new(connection, namespace, options, &routes, identity.clone())?;
        let cannot_listen = |cause| Error::Listen {
            addr: options.addr,
            cause,
        };
        let socket = TcpListener::bind(options.addr)
            .await
            .map_err(cannot_listen)?;
        let addr = socket.local_addr().map_err(cannot_listen)?;
        let listener = tls::Listener::new(socket, addr, identity).map_err(Error::Certificate)?;
        Ok(Self {
            listener,
            addr,
            keeper,
            routes,
        })
    }

    /// The address that it listens on.
    #[must_use]
    pub fn local_addr(&self) -> SocketAddr {
        self.addr
    }

    /// A handle that tells when reviews are served.
    #[must_use]
    pub fn readiness(&self) -> Readiness {
        Readiness(self.keeper.subscribe())
    }

    /// Serves each hook on its path and conversions on every other, and keeps certificates, CRDs
    /// and configurations up to date, until `shutdown` completes.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        self.run_leaving(pending(), shutdown).await;
    }

    /// As [`run`](Self::run), for a pod. Its Service takes some seconds to drop it, so it should
    /// serve on for those. Once `leaving` has completed each answer closes its connection, so that
    /// the API server moves to another replica.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use tokio_util::sync::CancellationToken;
    ///
    /// async fn serve(server: crdsmith::webhook::Server, sigterm: CancellationToken) {
    ///     let a_while_later = async {
    ///         sigterm.cancelled().await;
    ///         tokio::time::sleep(Duration::from_secs(5)).await;
    ///     };
    ///     server.run_leaving(sigterm.cancelled(), a_while_later).await;
    /// }
    /// ```
    pub async fn run_leaving(
        self,
        leaving: impl Future<Output = ()>,
        shutdown: impl Future<Output = ()>,
    ) {
        tracing::info!(target: LOG_TARGET, addr = %self.addr, "serving the webhook");
        let timeouts = self.routes.iter().map(|route| route.hook().timeout_seconds);
        let drain = DRAIN.max(Duration::from_secs(timeouts.max().unwrap_or(0).into()));
        let is_leaving = CancellationToken::new();
        let app = router(self.routes, is_leaving.clone());
        let close = self.listener.close.clone();
        let emptied = self.listener.emptied.clone();
        let serving = crdsmith_net::serve(self.listener, app, emptied);
        let keep = async {
            let take_leave = async {
                leaving.await;
                is_leaving.cancel();
            };
            tokio::join!(self.keeper.run(), take_leave)
        };
        let keep_then_drain = async {
            tokio::select! {
                _ = keep => {}
                () = shutdown => {}
            }
            close.cancel();
            tokio::time::sleep(drain).await;
        };
        // It ends with the last request, or when the time for requests is up.
        tokio::select! {
            () = serving => {}
            () = keep_then_drain => {}
        }
    }
}

fn router(routes: Vec<Route>, leaving: CancellationToken) -> Router {
    let mut router = Router::new().fallback_service(handler::<()>());
    for route in routes {
        router = router.route(&route.hook().path(), route.into_service());
    }
    router.layer(map_response(move |mut response: Response| {
        if leaving.is_cancelled() {
            let close = HeaderValue::from_static("close");
            response.headers_mut().insert(header::CONNECTION, close);
        }
        ready(response)
    }))
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("addr", &self.addr)
            .finish_non_exhaustive()
    }
}

/// Whether a [`Server`] serves reviews: it has a certificate, and has seen each installed CRD and
/// webhook configuration trust it.
#[derive(Clone, Debug)]
pub struct Readiness(watch::Receiver<bool>);

impl Readiness {
    /// Whether it is ready now. Once true, it stays so until the server stops.
    #[must_use]
    pub fn is_ready(&self) -> bool {
        // This fails once the keeper, which holds the sender, is gone.
        let is_running = self.0.has_changed().is_ok();
        is_running && *self.0.borrow()
    }

    /// Waits until it is ready. Gives `false` if the server stops first.
    pub async fn wait(&self) -> bool {
        self.0.clone().wait_for(|ready| *ready).await.is_ok()
    }
}
