//! A TLS listener whose certificate can change while it runs.

use std::net::SocketAddr;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// The program's own choice if it made one, as kube's client does, and otherwise ring.
fn provider() -> Arc<CryptoProvider> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but unlike aws-lc it builds quickly anywhere"
    )]
    CryptoProvider::get_default()
        .cloned()
        .unwrap_or_else(|| Arc::new(rustls::crypto::ring::default_provider()))
}

/// The certificate that new connections get. Handshakes fail until there is one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Identity(Arc<RwLock<Option<Arc<CertifiedKey>>>>);

impl Identity {
    pub(crate) fn set(&self, new: Arc<CertifiedKey>) {
        let mut slot = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_none_or(|old| old.cert != new.cert) {
            tracing::info!("the conversion webhook has a new certificate");
            *slot = Some(new);
        }
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

/// Reads the certificates in the PEM file `name`, of which there must be at least one.
pub(crate) fn certificates(name: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>() {
        Ok(chain) if !chain.is_empty() => Ok(chain),
        _ => Err(format!("`{name}` is not a PEM certificate")),
    }
}

/// Reads a PEM chain and its key, and checks that they belong together.
pub(crate) fn pair(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>, String> {
    let chain = certificates("tls.crt", chain)?;
    let key =
        PrivateKeyDer::from_pem_slice(key).map_err(|_| "`tls.key` is not a PEM private key")?;
    let pair = CertifiedKey::from_der(chain, key, &provider());
    pair.map(Arc::new)
        .map_err(|error| format!("`tls.crt` and `tls.key` are not a usable pair: {error}"))
}

/// Shakes hands concurrently, so that a client that stalls holds up no other.
pub(crate) struct Listener {
    socket: TcpListener,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl Listener {
    pub(crate) fn new(socket: TcpListener, identity: Identity) -> Result<Self, String> {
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

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            tokio::select! {
                (stream, peer) = axum::serve::Listener::accept(&mut self.socket) => {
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
) -> Option<(TlsStream<TcpStream>, SocketAddr)> {
    // The API server converts one object at a time, so every delayed packet adds up.
    stream.set_nodelay(true).ok()?;
    let stream = tokio::time::timeout(HANDSHAKE_TIMEOUT, acceptor.accept(stream))
        .await
        .ok()?;
    Some((
        stream
            .inspect_err(|error| tracing::debug!(%peer, "TLS handshake failed: {error}"))
            .ok()?,
        peer,
    ))
}
