//! client-go's count of requests to the API server.

use std::task::{Context, Poll};

use axum::http::{Request, Response};
use futures::FutureExt;
use futures::future::BoxFuture;
use kube::client::ClientBuilder;
use kube::{Client, Config};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;
use tower::Service;
use tower::layer::layer_fn;

use super::Labels;

/// A client whose requests are counted in `registry`.
pub(crate) fn counted_client(config: Config, registry: &mut Registry) -> kube::Result<Client> {
    let host = config
        .cluster_url
        .authority()
        .map_or("", |authority| authority.as_str());
    let host = host.rsplit('@').next().unwrap_or_default().to_owned();
    let requests = Family::default();
    registry.register(
        "rest_client_requests",
        "Requests to the API server",
        requests.clone(),
    );
    let layer = layer_fn(|inner| Counted {
        inner,
        host: host.clone(),
        requests: requests.clone(),
    });
    Ok(ClientBuilder::try_from(config)?.with_layer(&layer).build())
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
        let (method, host, requests) = (
            request.method().to_string(),
            self.host.clone(),
            self.requests.clone(),
        );
        let count = move |answer: &Result<S::Response, S::Error>| {
            let code = answer.as_ref().map_or("<error>".into(), |response| {
                response.status().as_str().into()
            });
            requests
                .get_or_create(&vec![("code", code), ("host", host), ("method", method)])
                .inc();
        };
        self.inner.call(request).inspect(count).boxed()
    }
}
