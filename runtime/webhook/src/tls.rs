//! A TLS listener whose certificate can change while it runs.
//!
//! rustls asks the [`Identity`] for a certificate at each handshake, so a new one serves from the
//! next connection on, and open connections are left alone.
//!
//! The API server never tries a review twice. So a connection that comes before the first
//! certificate waits for it, and one that came before the port closed is still served.

use std::future::pending;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use crdsmith_net::MAX_CONNECTIONS;
use rustls::crypto::CryptoProvider;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::sync::CancellationToken;

use crate::log::LOG_TARGET;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// A stream whose handshake is done, and its peer.
type Connection = (TlsStream<TcpStream>, SocketAddr);

/// The program's own choice if it made one, as kube's client does, and otherwise ring.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    if let Some(chosen) = CryptoProvider::get_default() {
        return chosen.clone();
    }
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but unlike aws-lc builds quickly anywhere"
    )]
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The certificate that new connections get.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity(watch::Sender<Option<Arc<CertifiedKey>>>);

impl Identity {
    pub fn set(&self, new: Arc<CertifiedKey>) {
        let cert = new.cert.clone();
        let old = self.0.send_replace(Some(new));
        if old.is_none_or(|old| old.cert != cert) {
            tracing::info!(target: LOG_TARGET, "the webhook has a new certificate");
        }
    }

    async fn exists(&self) {
        // This holds the sender, so the channel can't close.
        let _ = self.0.subscribe().wait_for(Option::is_some).await;
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.borrow().clone()
    }
}

/// Shakes hands concurrently, so that a client that stalls holds up no other.
pub(crate) struct Listener {
    /// `None` once the port is closed.
    socket: Option<TcpListener>,
    addr: SocketAddr,
    identity: Identity,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<Option<Connection>>,
    /// Cancel it to close the port.
    pub close: CancellationToken,
    /// It is cancelled once the port is closed, and every connection has been handed out.
    pub emptied: CancellationToken,
}

impl Listener {
    /// `socket` listens on `addr`.
    pub fn new(socket: TcpListener, addr: SocketAddr, identity: Identity) -> Result<Self, String> {
        let mut config = rustls::ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(identity.clone()));
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Self {
            socket: Some(socket),
            addr,
            identity,
            acceptor: TlsAcceptor::from(Arc::new(config)),
            handshakes: JoinSet::new(),
            close: CancellationToken::new(),
            emptied: CancellationToken::new(),
        })
    }

    fn shake_hands(&mut self, stream: TcpStream, peer: SocketAddr) {
        let acceptor = self.acceptor.clone();
        let identity = self.identity.clone();
        let in_time = timeout(HANDSHAKE_TIMEOUT, async move {
            identity.exists().await;
            handshake(acceptor, stream, peer).await
        });
        self.handshakes.spawn(async { in_time.await.ok()? });
    }

    /// Closing would reset the connections that the system holds for us, so it takes those first.
    fn close_port(&mut self) {
        let Some(Ok(socket)) = self.socket.take().map(TcpListener::into_std) else {
            return;
        };
        let held = std::iter::from_fn(|| socket.accept().ok()).take(MAX_CONNECTIONS);
        let held = Vec::from_iter(held);
        drop(socket);
        for (stream, peer) in held {
            let stream = stream.set_nonblocking(true).map(|()| stream);
            if let Ok(stream) = stream.and_then(TcpStream::from_std) {
                self.shake_hands(stream, peer);
            }
        }
    }
}

impl axum::serve::Listener for Listener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> Connection {
        while let Some(socket) = &mut self.socket {
            let has_room = self.handshakes.len() < MAX_CONNECTIONS;
            tokio::select! {
                (stream, peer) = axum::serve::Listener::accept(socket), if has_room => {
                    self.shake_hands(stream, peer);
                }
                Some(done) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = done {
                        return connection;
                    }
                }
                () = self.close.cancelled() => self.close_port(),
            }
        }
        while let Some(done) = self.handshakes.join_next().await {
            if let Ok(Some(connection)) = done {
                return connection;
            }
        }
        self.emptied.cancel();
        pending().await
    }

    fn local_addr(&self) -> io::Result<Self::Addr> {
        Ok(self.addr)
    }
}

async fn handshake(
    acceptor: TlsAcceptor,
    stream: TcpStream,
    peer: SocketAddr,
) -> Option<Connection> {
    // The API server converts one object at a time, so every delayed packet adds up.
    stream.set_nodelay(true).ok()?;
    match acceptor.accept(stream).await {
        Ok(stream) => Some((stream, peer)),
        Err(error) => {
            tracing::debug!(target: LOG_TARGET, %peer, "TLS handshake failed: {error}");
            None
        }
    }
}
