//! The way to one API server, and single requests over it.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http::header::{ACCEPT, HeaderValue};
use kube::api::GetParams;
use kube::core::request;
use kube::{Client, Config};
use tokio::runtime::Handle;

use crate::kind::Kind;
use crate::proxy;
use crate::stored::Stored;
use crate::transport::{Terms, Transport};

const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

/// A request, or why kube could not build it.
pub type Built = Result<http::Request<Vec<u8>>, request::Error>;

/// A client whose requests have a deadline, and wait when the server says to.
#[derive(Clone)]
pub struct Connection(Arc<Shared>);

struct Shared {
    plain: Client,
    transport: Arc<Transport>,
    /// Made on first use, since that takes a runtime.
    guarded: OnceLock<Client>,
}

impl Connection {
    /// Connects as `config` says.
    ///
    /// # Errors
    ///
    /// When kube can make no client of it.
    pub fn open(mut config: Config, terms: Terms) -> kube::Result<Self> {
        // kube's own retries tell nobody, and back off for up to a quarter of an hour.
        config.default_retry = false;
        proxy::follow_kubectl(&mut config);
        let client = Client::try_from(config.clone())?;
        Ok(Self::new(client, Some(config), terms))
    }

    /// Sends through a client that someone else has made.
    #[must_use]
    pub fn over(client: Client, terms: Terms) -> Self {
        Self::new(client, None, terms)
    }

    fn new(plain: Client, config: Option<Config>, terms: Terms) -> Self {
        Self(Arc::new(Shared {
            transport: Arc::new(Transport::new(plain.clone(), config, terms)),
            plain,
            guarded: OnceLock::new(),
        }))
    }

    /// A client that sends over it. Outside a runtime it is the plain one underneath.
    #[must_use]
    pub fn client(&self) -> &Client {
        let plain = &self.0.plain;
        if Handle::try_current().is_err() {
            return plain;
        }
        self.0.guarded.get_or_init(|| {
            let transport = self.0.transport.clone();
            let service = tower::service_fn(move |request| transport.clone().send(request));
            Client::new(service, plain.default_namespace()).with_valid_until(*plain.valid_until())
        })
    }

    pub(crate) fn patience(&self) -> Duration {
        self.0.transport.terms.patience
    }

    /// Sends a request whose answer is one object of `kind`.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn send(&self, kind: &Kind, request: Built) -> kube::Result<Stored> {
        let mut request = request.map_err(kube::Error::BuildRequest)?;
        if kind.is_metadata_only {
            let accepted = HeaderValue::from_static(METADATA);
            request.headers_mut().insert(ACCEPT, accepted);
        }
        let text = self.client().request_text(request).await?;
        Stored::new(text).map_err(kube::Error::SerdeError)
    }

    /// Reads one object, if it exists.
    ///
    /// # Errors
    ///
    /// When the request fails.
    pub async fn get(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        name: &str,
    ) -> kube::Result<Option<Stored>> {
        let request = kind.requests(namespace).get(name, &GetParams::default());
        if_found(self.send(kind, request).await)
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection").finish_non_exhaustive()
    }
}

/// Whether the server refused with this HTTP status.
#[must_use]
pub fn has_code(error: &kube::Error, code: u16) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == code)
}

/// Turns a 404 into `None`.
///
/// # Errors
///
/// Any other error.
pub fn if_found<T>(answer: kube::Result<T>) -> kube::Result<Option<T>> {
    match answer {
        Err(error) if has_code(&error, 404) => Ok(None),
        other => other.map(Some),
    }
}
