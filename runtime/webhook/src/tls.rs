//! A TLS listener whose certificate can change while it runs.
//!
//! rustls asks the [`Identity`] for a certificate at each handshake, so a new one serves from the
//! next connection on, and open connections are left alone.

use std::net::SocketAddr;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use crdsmith_net::MAX_CONNECTIONS;
use rustls::crypto::CryptoProvider;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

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

/// The certificate that new connections get. Handshakes fail until there is one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity(Arc<RwLock<Option<Arc<CertifiedKey>>>>);

impl Identity {
    pub fn set(&self, new: Arc<CertifiedKey>) {
        let mut slot = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_none_or(|old| old.cert != new.cert) {
            tracing::info!(target: LOG_TARGET, "the conversion webhook has a new certificate");
            *slot = Some(new);
        }
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let slot = self.0.read().unwrap_or_else(PoisonError::into_inner);
        slot.clone()
    }
}

/// Shakes hands concurrently, so that a client that stalls holds up no other.
pub(crate) struct Listener {
    socket: TcpListener,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<Option<Connection>>,
}

impl Listener {
    pub fn new(socket: TcpListener, identity: Identity) -> Result<Self, String> {
        let mut config = rustls::ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(identity));
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Self {
            socket,
            acceptor: TlsAcceptor::from(Arc::new(config)),
            handshakes: JoinSet::new(),
        })
    }
}

impl axum::serve::Listener for Listener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> Connection {
        loop {
            let has_room = self.handshakes.len() < MAX_CONNECTIONS;
            tokio::select! {
                (stream, peer) = axum::serve::Listener::accept(&mut self.socket), if has_room => {
                    self.handshakes.spawn(handshake(self.acceptor.clone(), stream, peer));
                }
                Some(done) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = done {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<Self::Addr> {
        self.socket.local_addr()
    }
}

async fn handshake(
    acceptor: TlsAcceptor,
    stream: TcpStream,
    peer: SocketAddr,
) -> Option<Connection> {
    // The API server converts one object at a time, so every delayed packet adds up.
    stream.set_nodelay(true).ok()?;
    let in_time = timeout(HANDSHAKE_TIMEOUT, acceptor.accept(stream)).await;
    match in_time.ok()? {
        Ok(stream) => Some((stream, peer)),
        Err(error) => {
            tracing::debug!(target: LOG_TARGET, %peer, "TLS handshake failed: {error}");
            None
        }
    }
}
