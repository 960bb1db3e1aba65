//! Passes requests on to the API server, or answers them with a 429.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::header::{CONTENT_TYPE, HOST, RETRY_AFTER};
use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kube::Client;
use kube::client::Body;
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;
use tokio::io::DuplexStream;
use tokio::sync::watch::Sender;
use tokio_rustls::TlsAcceptor;

use super::weather::Weather;
use crate::identity::Endpoint;

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone)]
pub(super) struct Gateway {
    acceptor: TlsAcceptor,
    /// It adds no credentials, since each request brings its own.
    server: Client,
    weather: Sender<Weather>,
}

impl Gateway {
    pub fn new(server: &Endpoint, weather: Sender<Weather>) -> io::Result<Self> {
        let mut config = server.config();
        config.default_retry = false;
        Ok(Self {
            acceptor: acceptor(server).map_err(io::Error::other)?,
            server: Client::try_from(config).map_err(io::Error::other)?,
            weather,
        })
    }

    /// Serves one connection. A failure closes it, which is how the client learns of that.
    pub async fn serve(self, stream: DuplexStream) {
        let Ok(stream) = self.acceptor.accept(stream).await else {
            return;
        };
        let service = service_fn(|request| self.answer(request));
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        let _ = connection.await;
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Response<Body>, Failure> {
        let (mut head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let retry_after = self.weather.borrow().retry_after;
        if let Some(wait) = retry_after {
            self.weather.send_modify(|weather| weather.throttled += 1);
            return Ok(too_many_requests(wait)?);
        }
        head.headers.remove(HOST);
        let request = Request::from_parts(head, Body::from(body));
        Ok(self.server.send(request).await?)
    }
}

fn acceptor(server: &Endpoint) -> Result<TlsAcceptor, Failure> {
    let key = PrivateKeyDer::from_pem_file(server.folder.join("server.key"))?;
    #[allow(deprecated, reason = "it takes the provider that the client does")]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![server.certificate.der().clone()], key)?;
    Ok(TlsAcceptor::from(Arc::new(config)))
}

fn too_many_requests(wait: Duration) -> http::Result<Response<Body>> {
    let seconds = wait.as_millis().div_ceil(1000);
    let status = json!({
        "apiVersion": "v1",
        "kind": "Status",
        "status": "Failure",
        "message": "the test's proxy is throttling",
        "reason": "TooManyRequests",
        "code": 429,
    });
    Response::builder()
        .status(StatusCode::TOO_MANY_REQUESTS)
        .header(CONTENT_TYPE, "application/json")
        .header(RETRY_AFTER, seconds.to_string())
        .body(Body::from(status.to_string().into_bytes()))
}
