//! The HTTP side of a conversion review.
//!
//! It hands the body to `crdsmith_convert`. Only a request that is no review gets an error status:
//! a conversion that fails is a 200 that says so.

use std::sync::Arc;

use axum::body::Body;
use axum::routing::{MethodRouter, post};
use crdsmith_convert::{Answer, review};
use tokio::task::spawn_blocking;

use crate::exchange::{Endpoint, Limits, Received, Refusal};
use crate::log::LOG_TARGET;
use crate::metrics::METRICS;

/// Ten times the largest request that the API server itself takes.
static LIMITS: Limits = Limits::new(32 << 20);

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
    let endpoint = Arc::new(Endpoint::new("/convert"));
    post(async move |body: Body| endpoint.respond(answer(body)).await)
}

/// The JSON that answers the review in `body`.
async fn answer(body: Body) -> Result<Vec<u8>, Refusal> {
    let Received { bytes, turn } = LIMITS.read(body).await?;
    let reviewed = match turn {
        None => review(&bytes),
        // A large one leaves the async workers free. Its turn goes along, since the work goes on
        // even if the client leaves.
        Some(turn) => {
            let reviewing = spawn_blocking(move || (review(&bytes), turn));
            reviewing.await.map_err(|_| Refusal::Stopping)?.0
        }
    };
    let answer = reviewed.map_err(Refusal::not("a ConversionReview"))?;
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
