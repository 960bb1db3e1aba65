//! client-go's count of requests to the API server.
//!
//! A tower layer around the client counts each request when its answer or its failure arrives.

use std::task::{Context, Poll};

use axum::http::{Request, Response, Uri};
use futures::FutureExt;
use futures::future::BoxFuture;
use kube::client::ClientBuilder;
use kube::{Client, Config};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;
use tower::Service;
use tower::layer::layer_fn;

use super::families::{Labels, register};

/// A client whose requests are counted in `registry`.
pub(crate) fn counted_client(config: Config, registry: &mut Registry) -> kube::Result<Client> {
    let host = host_and_port(&config.cluster_url).to_owned();
    let help = "Requests to the API server";
    let requests = register(registry, "rest_client_requests", help);
    let layer = layer_fn(|inner| Counted {
        inner,
        host: host.clone(),
        requests: requests.clone(),
    });
    Ok(ClientBuilder::try_from(config)?.with_layer(&layer).build())
}

/// The URL's authority without any user name and password, which have no business in a label.
fn host_and_port(url: &Uri) -> &str {
    let authority = url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or_default()
}

struct Counted<S> {
    inner: S,
    host: String,
    requests: Family<Labels, Counter>,
}

impl<S, In, Out> Service<Request<In>> for Counted<S>
where
    S: Service<Request<In>, Response = Response<Out>, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let method = request.method().to_string();
        let host = self.host.clone();
        let requests = self.requests.clone();
        let count = move |answer: &Result<S::Response, S::Error>| {
            let code = match answer {
                Ok(response) => response.status().as_str().to_owned(),
                Err(_) => "<error>".to_owned(),
            };
            let labels = vec![("code", code), ("host", host), ("method", method)];
            requests.get_or_create(&labels).inc();
        };
        self.inner.call(request).inspect(count).boxed()
    }
}
