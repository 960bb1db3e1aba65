//! The HTTP side of a conversion review.
//!
//! It reads the body, within limits of size and time, and hands it to `crdsmith_convert`. Only a
//! request that is no review gets an error status: a conversion that fails is a 200 that says so.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};
use crdsmith_convert::{Answer, review};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::log::LOG_TARGET;
use crate::metrics::{InFlight, METRICS};

/// Ten times the largest request that the API server itself takes.
const MAX_BODY: usize = 32 << 20;
/// A larger review takes one of the [`TURNS`], and leaves the async workers free.
const MAX_INLINE: usize = 256 << 10;
/// The API server has given up by then.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// The large reviews that may be in memory at once. The others wait unread, and no small one waits.
static TURNS: Semaphore = Semaphore::const_new(2);

/// Answers `ConversionReview`s by `POST`, for an axum router of your own.
///
/// TLS and the CRDs' `caBundle` are then yours to arrange. It takes bodies of up to 32 MiB, and
/// works on two of over 256 KiB at a time.
///
/// ```
/// use axum::{Router, body::Body, http::Request};
/// use tower::ServiceExt;
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let app: Router = Router::new().route("/convert", crdsmith::webhook::handler());
///
/// let review = r#"{
///     "apiVersion": "apiextensions.k8s.io/v1",
///     "kind": "ConversionReview",
///     "request": { "uid": "42", "desiredAPIVersion": "ops.example.com/v1", "objects": [] }
/// }"#;
/// let response = app.oneshot(Request::post("/convert").body(Body::from(review))?).await?;
///
/// let body = axum::body::to_bytes(response.into_body(), usize::MAX).await?;
/// let answer: serde_json::Value = serde_json::from_slice(&body)?;
/// assert_eq!(answer["response"]["uid"], "42");
/// assert_eq!(answer["response"]["result"]["status"], "Success");
/// # Ok(())
/// # }
/// ```
pub fn handler<S: Clone + Send + Sync + 'static>() -> MethodRouter<S> {
    post(respond)
}

/// Why a request got no answer to a review.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the body did not arrive in time")]
    Late,
    #[error("the body is over {} MiB", MAX_BODY >> 20)]
    TooLarge,
    #[error("can't read the body: {0}")]
    Unreadable(axum::Error),
    #[error("not a ConversionReview: {0}")]
    NotAReview(serde_json::Error),
    #[error("the server is stopping")]
    Stopping,
}

impl Refusal {
    fn status(&self) -> StatusCode {
        match self {
            Self::Late => StatusCode::REQUEST_TIMEOUT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Unreadable(_) | Self::NotAReview(_) => StatusCode::BAD_REQUEST,
            Self::Stopping => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// A whole body, and its turn if it is large.
struct Received {
    bytes: Vec<u8>,
    turn: Option<SemaphorePermit<'static>>,
}

async fn respond(body: Body) -> Response {
    let request = InFlight::begin();
    let response = match answer(body).await {
        Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
        Err(refusal) => {
            tracing::warn!(target: LOG_TARGET, "refused a request: {refusal}");
            (refusal.status(), refusal.to_string()).into_response()
        }
    };
    request.end(response.status());
    response
}

/// The JSON that answers the review in `body`.
async fn answer(body: Body) -> Result<Vec<u8>, Refusal> {
    let in_time = timeout(READ_TIMEOUT, read(body)).await;
    let Received { bytes, turn } = in_time.map_err(|_| Refusal::Late)??;
    let reviewed = match turn {
        None => review(&bytes),
        // The turn goes along, since the work goes on even if the client leaves.
        Some(turn) => {
            let reviewing = spawn_blocking(move || (review(&bytes), turn));
            reviewing.await.map_err(|_| Refusal::Stopping)?.0
        }
    };
    let answer = reviewed.map_err(Refusal::NotAReview)?;
    report(&answer);
    Ok(answer.body)
}

fn report(answer: &Answer) {
    if let Some(failure) = &answer.failure {
        METRICS.failures.inc();
        tracing::warn!(target: LOG_TARGET, "{failure}");
    }
    for object in &answer.crowded {
        METRICS.crowded.inc();
        tracing::warn!(
            target: LOG_TARGET,
            "what {object} keeps in annotations is near their limit of 256 KiB, past which it \
             fails the lists and watches of that version"
        );
    }
}

/// Reads the whole body. axum's `to_bytes` would read up to the limit before it refused one.
async fn read(mut body: Body) -> Result<Received, Refusal> {
    let mut bytes = Vec::new();
    let mut turn = None;
    loop {
        // The hint is what `Content-Length` still promises, so most large bodies are judged unread.
        let promised = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let length = promised.saturating_add(bytes.len());
        if length > MAX_BODY {
            return Err(Refusal::TooLarge);
        }
        if length > MAX_INLINE && turn.is_none() {
            turn = Some(TURNS.acquire().await.map_err(|_| Refusal::Stopping)?);
        }
        bytes.reserve(promised);
        let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await else {
            return Ok(Received { bytes, turn });
        };
        let frame = frame.map_err(Refusal::Unreadable)?;
        if let Some(data) = frame.data_ref() {
            bytes.extend_from_slice(data);
        }
    }
}
