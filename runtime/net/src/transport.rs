//! Sends one request: notices when the server falls silent, and waits when it says to.
//!
//! The deadline is on silence and not on the whole, so a long answer that keeps coming is never
//! cut off. A watch may rightly be silent, but only until the time at which it asked to end.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::RETRY_AFTER;
use http::{Method, Request, Response, StatusCode, Uri};
use http_body_util::BodyExt;
use kube::client::{Body, DynBody};
use kube::{Client, Config};
use tokio::time::{sleep, timeout};
use tower::BoxError;
use tower_http::timeout::{TimeoutBody, TimeoutError};

const LOG_TARGET: &str = "crdsmith::client";
/// How often a request is sent again because the server said to, as in client-go.
const RETRIES: usize = 10;
/// The wait after a 429 that names none.
const USUAL_WAIT: Duration = Duration::from_secs(1);
/// No `Retry-After` holds a request for longer.
const LONGEST_WAIT: Duration = Duration::from_mins(5);

/// How a connection deals with its server.
#[derive(Clone)]
pub struct Terms {
    /// How long the server may be silent.
    pub patience: Duration,
    /// Hears what becomes of each request.
    pub observer: Arc<dyn Fn(Sighting<'_>) + Send + Sync>,
}

impl Terms {
    /// Longer than the 30 seconds that a webhook may take.
    pub const PATIENCE: Duration = Duration::from_secs(45);
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            patience: Self::PATIENCE,
            observer: Arc::new(|_| {}),
        }
    }
}

impl fmt::Debug for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terms({:?})", self.patience)
    }
}

/// Something that became of a request.
#[derive(Debug)]
pub enum Sighting<'a> {
    /// It was sent, and got an answer with this status, or none.
    Sent(&'a Method, Option<StatusCode>),
    /// The server said to send it again later.
    Throttled,
    /// The server fell silent.
    Stalled,
}

#[derive(Debug, thiserror::Error)]
#[error("the API server has been silent for {0:?}")]
struct Silence(Duration);

pub(crate) struct Transport {
    pub terms: Terms,
    client: Mutex<Client>,
    /// What the client was made from, if we made it.
    config: Option<Config>,
}

impl Transport {
    pub fn new(client: Client, config: Option<Config>, terms: Terms) -> Self {
        Self {
            terms,
            client: Mutex::new(client),
            config,
        }
    }

    pub async fn send(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> Result<Response<Box<DynBody>>, BoxError> {
        let silence = self.allowed_silence(request.uri());
        let response = self.send_until_admitted(request).await?;
        let noticed = move |error: BoxError| {
            if error.is::<TimeoutError>() {
                self.notice(silence)
            } else {
                error
            }
        };
        Ok(response.map(|body| {
            let timed = TimeoutBody::new(silence, body).map_err(noticed);
            Box::new(timed.boxed_unsync()) as Box<DynBody>
        }))
    }

    async fn send_until_admitted(
        &self,
        request: Request<Body>,
    ) -> Result<Response<Body>, BoxError> {
        let (head, body) = request.into_parts();
        for _ in 0..RETRIES {
            let Some(body) = body.try_clone() else { break };
            let response = self
                .send_once(Request::from_parts(head.clone(), body))
                .await?;
            let Some(wait) = asked_wait(&response) else {
                return Ok(response);
            };
            tracing::warn!(
                target: LOG_TARGET,
                method = %head.method,
                path = head.uri.path(),
                "the API server answered {}, so the request waits for {wait:?}",
                response.status(),
            );
            (self.terms.observer)(Sighting::Throttled);
            drop(response);
            sleep(wait).await;
        }
        self.send_once(Request::from_parts(head, body)).await
    }

    async fn send_once(&self, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        let method = request.method().clone();
        let client = self.client().clone();
        let patience = self.terms.patience;
        let answer = match timeout(patience, client.send(request)).await {
            Ok(answer) => answer.map_err(BoxError::from),
            Err(_) => Err(self.notice(patience)),
        };
        let status = answer.as_ref().ok().map(Response::status);
        (self.terms.observer)(Sighting::Sent(&method, status));
        answer
    }

    /// How long the body of the answer may pause.
    fn allowed_silence(&self, uri: &Uri) -> Duration {
        let patience = self.terms.patience;
        let is_set = |name: &str| matches!(parameter(uri, name), Some("true" | "1"));
        if is_set("watch") {
            let seconds = parameter(uri, "timeoutSeconds").and_then(|text| text.parse().ok());
            let length = seconds.filter(|seconds| *seconds > 0);
            let length = length.map_or(Duration::MAX, Duration::from_secs);
            return length.saturating_add(patience / 3);
        }
        // A log that is followed, and whatever a pod serves, may pause for as long as it likes.
        let is_relayed = uri.path().split('/').skip(5).any(|step| step == "proxy");
        if is_set("follow") || is_relayed {
            return Duration::MAX;
        }
        patience
    }

    /// Reports a silence, and gives its error. What silenced one connection has likely silenced the
    /// idle ones in the pool too, so the client is made anew.
    fn notice(&self, length: Duration) -> BoxError {
        let silence = Silence(length);
        tracing::warn!(target: LOG_TARGET, "gave up a request, as {silence}");
        (self.terms.observer)(Sighting::Stalled);
        if let Some(config) = &self.config
            && let Ok(fresh) = Client::try_from(config.clone())
        {
            *self.client() = fresh;
        }
        silence.into()
    }

    fn client(&self) -> MutexGuard<'_, Client> {
        self.client.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn parameter<'a>(uri: &'a Uri, name: &str) -> Option<&'a str> {
    let mut pairs = uri.query()?.split('&');
    pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

/// How long to wait before sending the request again, if the answer asks for that.
fn asked_wait(response: &Response<Body>) -> Option<Duration> {
    let header = response.headers().get(RETRY_AFTER);
    let seconds = header.and_then(|header| header.to_str().ok()?.parse().ok());
    let named = seconds.map(|seconds| Duration::from_secs(seconds).min(LONGEST_WAIT));
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => Some(named.unwrap_or(USUAL_WAIT)),
        status => named.filter(|_| status.is_server_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_429_or_a_failure_with_retry_after_is_sent_again() {
        let wait = |status: u16, header: &str| {
            let response = Response::builder()
                .status(status)
                .header(RETRY_AFTER, header);
            asked_wait(&response.body(Body::empty()).unwrap()).map(|wait| wait.as_secs())
        };
        assert_eq!(wait(429, "7"), Some(7));
        assert_eq!(wait(429, "soon"), Some(1));
        assert_eq!(wait(429, "99999999999"), Some(300));
        assert_eq!(wait(503, "2"), Some(2));
        assert_eq!(wait(503, ""), None);
        assert_eq!(wait(200, "2"), None);
    }

    #[tokio::test]
    async fn only_what_runs_on_may_be_silent_for_long() {
        let config = Config::new(Uri::from_static("http://127.0.0.1:1"));
        let transport = Transport::new(config.try_into().unwrap(), None, Terms::default());
        let seconds = |uri| transport.allowed_silence(&Uri::from_static(uri)).as_secs();
        assert_eq!(seconds("/api/v1/namespaces/proxy/pods?limit=5"), 45);
        assert_eq!(seconds("/api/v1/pods?&watch=true&timeoutSeconds=30"), 45);
        assert_eq!(seconds("/api/v1/pods?watch=true"), u64::MAX);
        assert_eq!(
            seconds("/api/v1/namespaces/a/pods/b/log?follow=true"),
            u64::MAX
        );
        assert_eq!(
            seconds("/api/v1/namespaces/a/pods/b/proxy/events"),
            u64::MAX
        );
    }
}
