//! client-go's count of requests to the API server, and how often that throttled or stalled.

use std::sync::Arc;
use std::time::Duration;

use axum::http::Uri;
use crdsmith_net::{Sighting, Terms};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::registry::Registry;

use super::families::register;

/// The terms of a connection whose requests are counted in `registry`. A client doesn't tell its
/// `server`.
pub(crate) fn register_requests(
    registry: &mut Registry,
    server: Option<&Uri>,
    patience: Duration,
) -> Terms {
    let host = server.map_or("", host_and_port).to_owned();
    let requests = register::<Counter>(
        registry,
        "rest_client_requests",
        "Requests to the API server",
    );
    let throttled = Counter::<u64>::default();
    let help = "Requests that waited, as the server said to send them again later";
    registry.register("crdsmith_client_throttled", help, throttled.clone());
    let stalls = Counter::<u64>::default();
    let help = "Requests and watches that were given up, as the server fell silent";
    registry.register("crdsmith_client_stalls", help, stalls.clone());

    let observer = Arc::new(move |sighting: Sighting<'_>| match sighting {
        Sighting::Throttled => _ = throttled.inc(),
        Sighting::Stalled => _ = stalls.inc(),
        Sighting::Sent(method, status) => {
            let code = status.as_ref().map_or("<error>", |status| status.as_str());
            let labels = vec![
                ("code", code.to_owned()),
                ("host", host.clone()),
                ("method", method.to_string()),
            ];
            requests.get_or_create(&labels).inc();
        }
    });
    Terms { patience, observer }
}

/// The URL's authority without any user name and password, which have no business in a label.
fn host_and_port(url: &Uri) -> &str {
    let authority = url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or_default()
}
