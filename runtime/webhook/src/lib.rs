//! The conversion webhook: it serves every linked kind that has `convert` markers.
//!
//! [`serve`] is the one call that most programs need. [`Server`] also tells its address and when it is ready, and
//! [`handler`] mounts in an axum router of your own. Run it on every replica, leader or not.
//!
//! Unless certificates come from a folder, it needs `get`, `create` and `update` on its Secret. Unless they come from a
//! folder and there is no URL, it needs `list`, `watch` and `patch` on the CRDs that [`crd_names`] gives.

mod crds;
mod folder;
mod handler;
mod keeper;
mod options;
mod secret;
mod tls;

use std::future::IntoFuture;
use std::net::SocketAddr;
use std::time::Duration;

use kube::Client;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use handler::handler;
use keeper::Keeper;
pub use options::Options;

/// How long requests in flight get to finish after the shutdown signal.
const DRAIN: Duration = Duration::from_secs(5);

/// Why the webhook could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address is taken or not allowed.
    #[error("the conversion webhook can't listen on {addr}: {cause}")]
    Listen {
        /// The address that was asked for.
        addr: SocketAddr,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The API server would refuse the URL.
    #[error("the conversion webhook's URL `{url}` {fault}")]
    Url {
        /// The URL that was given.
        url: String,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// The certificates can't be read or made. The text names the file or the cause.
    #[error("the conversion webhook has no certificate: {0}")]
    Certificate(String),
}

/// The names of the CRDs that the webhook converts for, sorted. With none, there is no need to run it.
#[must_use]
pub fn crd_names() -> Vec<String> {
    crdsmith_convert::crd_names()
}

/// Serves conversions until `shutdown` completes. Self-made certificates are kept in a Secret in `namespace`.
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
    Server::bind(client, namespace, options)
        .await?
        .run(shutdown)
        .await;
    Ok(())
}

/// A webhook that has its port and is about to run.
pub struct Server {
    listener: tls::Listener,
    addr: SocketAddr,
    keeper: Keeper,
}

impl Server {
    /// Checks the options and takes the port. Self-made certificates are kept in a Secret in `namespace`.
    ///
    /// # Errors
    ///
    /// When the port can't be had, the URL is one that the API server refuses, or the certificate folder holds no usable
    /// pair. Trouble with the cluster is not an error: [`run`](Self::run) logs it and tries again.
    pub async fn bind(client: Client, namespace: &str, options: &Options) -> Result<Self, Error> {
        let identity = tls::Identity::default();
        let keeper = Keeper::new(client, namespace, options, identity.clone())?;
        let failed = |cause| Error::Listen {
            addr: options.addr,
            cause,
        };
        let socket = TcpListener::bind(options.addr).await.map_err(failed)?;
        let addr = socket.local_addr().map_err(failed)?;
        Ok(Self {
            listener: tls::Listener::new(socket, identity).map_err(Error::Certificate)?,
            addr,
            keeper,
        })
    }

    /// The address that it listens on.
    #[must_use]
    pub fn local_addr(&self) -> SocketAddr {
        self.addr
    }

    /// A handle that tells when conversions are served.
    #[must_use]
    pub fn readiness(&self) -> Readiness {
        Readiness(self.keeper.subscribe())
    }

    /// Serves on every path, and keeps certificates and CRDs up to date, until `shutdown` completes.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        tracing::info!(addr = %self.addr, "serving conversions");
        let stop = CancellationToken::new();
        // Also when this future is dropped, so that no connection outlives it.
        let _stop_on_drop = stop.drop_guard_ref();
        let app = axum::Router::new().fallback_service(handler::<()>());
        let server =
            axum::serve(self.listener, app).with_graceful_shutdown(stop.clone().cancelled_owned());
        let rest = async {
            tokio::select! {
                () = self.keeper.run() => {}
                () = shutdown => {}
            }
            stop.cancel();
            tokio::time::sleep(DRAIN).await;
        };
        tokio::select! {
            _ = server.into_future() => {}
            () = rest => {}
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server")
            .field("addr", &self.addr)
            .finish_non_exhaustive()
    }
}

/// Whether a [`Server`] serves conversions: it has a certificate, and has seen each installed CRD trust it.
#[derive(Clone, Debug)]
pub struct Readiness(watch::Receiver<bool>);

impl Readiness {
    /// Whether it is ready now. Once true, it stays so until the server stops.
    #[must_use]
    pub fn is_ready(&self) -> bool {
        self.0.has_changed().is_ok() && *self.0.borrow()
    }

    /// Waits until it is ready. Gives `false` if the server stops first.
    pub async fn wait(&self) -> bool {
        self.0.clone().wait_for(|ready| *ready).await.is_ok()
    }
}
