//! What every route does with a request: it reads the body within limits of size and time, answers
//! in JSON or with an error status, and counts that.

use std::fmt::Display;
use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::log::LOG_TARGET;
use crate::metrics::RouteMetrics;

/// A larger body takes a turn.
const MAX_WITHOUT_TURN: usize = 256 << 10;
/// The API server has given up by then.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// Why a request got no answer to a review.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("the body did not arrive in time")]
    Late,
    #[error("the body is over {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("can't read the body: {0}")]
    Unreadable(axum::Error),
    #[error("not {0}: {1}")]
    NotAReview(&'static str, String),
    #[error("the operator is starting, and its caches have not synced")]
    Starting,
    #[error("the server is stopping")]
    Stopping,
}

impl Refusal {
    /// For a body that is not of this kind, which comes with its article.
    pub fn not<E: Display>(kind: &'static str) -> impl Fn(E) -> Self {
        move |cause| Self::NotAReview(kind, cause.to_string())
    }

    fn status(&self) -> StatusCode {
        match self {
            Self::Late => StatusCode::REQUEST_TIMEOUT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unreadable(_) | Self::NotAReview(..) => StatusCode::BAD_REQUEST,
            Self::Starting | Self::Stopping => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// One route, as the metrics know it.
pub(crate) struct Endpoint(RouteMetrics);

impl Endpoint {
    pub fn new(path: &str) -> Self {
        Self(RouteMetrics::of(path))
    }

    /// The response with the JSON that `answer` gives.
    pub async fn respond(
        &self,
        answer: impl Future<Output = Result<Vec<u8>, Refusal>>,
    ) -> Response {
        let request = self.0.begin();
        let response = match answer.await {
            Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
            Err(refusal) => {
                tracing::warn!(target: LOG_TARGET, "refused a request: {refusal}");
                (refusal.status(), refusal.to_string()).into_response()
            }
        };
        request.end(response.status());
        response
    }
}

/// How much memory one kind of review may take. Each kind has turns of its own, since an admission
/// hook that holds one may read an object that must be converted.
pub(crate) struct Limits {
    max_body: usize,
    /// The large reviews that may be in memory at once. The others wait unread, and no small one
    /// waits.
    turns: Semaphore,
}

/// A whole body, and its turn if it is large.
pub(crate) struct Received {
    pub bytes: Vec<u8>,
    pub turn: Option<SemaphorePermit<'static>>,
}

impl Limits {
    pub const fn new(max_body: usize) -> Self {
        let turns = Semaphore::const_new(2);
        Self { max_body, turns }
    }

    pub async fn read(&'static self, body: Body) -> Result<Received, Refusal> {
        let in_time = timeout(READ_TIMEOUT, self.read_all(body)).await;
        in_time.map_err(|_| Refusal::Late)?
    }

    /// axum's `to_bytes` would read up to the limit before it refused a body.
    async fn read_all(&'static self, mut body: Body) -> Result<Received, Refusal> {
        let mut bytes = Vec::new();
        let mut turn = None;
        loop {
            // The hint is what `Content-Length` still promises, so most large bodies are judged
            // unread.
            let promised = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
            let length = promised.saturating_add(bytes.len());
            if length > self.max_body {
                return Err(Refusal::TooLarge(self.max_body));
            }
            if length > MAX_WITHOUT_TURN && turn.is_none() {
                turn = Some(self.turns.acquire().await.map_err(|_| Refusal::Stopping)?);
            }
            bytes.reserve(promised);
            let next = poll_fn(|context| Pin::new(&mut body).poll_frame(context));
            let Some(frame) = next.await else {
                return Ok(Received { bytes, turn });
            };
            let frame = frame.map_err(Refusal::Unreadable)?;
            if let Some(data) = frame.data_ref() {
                bytes.extend_from_slice(data);
            }
        }
    }
}
