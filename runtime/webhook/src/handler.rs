//! The HTTP side of a conversion review.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, post};

use crdsmith_convert::review;

/// Ten times the largest request that the API server itself takes.
const MAX_BODY: usize = 32 << 20;
/// Larger reviews leave the async workers free.
const MAX_INLINE: usize = 256 << 10;
/// The API server has given up by then.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

type Refusal = (StatusCode, String);

/// Answers `ConversionReview`s by `POST`, for an axum router of your own: `.route("/convert", handler())`.
///
/// TLS and the CRDs' `caBundle` are then yours to arrange. It takes bodies of up to 32 MiB and 128 levels.
pub fn handler<S: Clone + Send + Sync + 'static>() -> MethodRouter<S> {
    post(|body: Body| async {
        answer(body)
            .await
            .inspect_err(|(_, why)| tracing::warn!("refused a request: {why}"))
    })
}

async fn answer(body: Body) -> Result<Response, Refusal> {
    let late = |_| {
        (
            StatusCode::REQUEST_TIMEOUT,
            "the body did not arrive in time".to_owned(),
        )
    };
    let body = tokio::time::timeout(READ_TIMEOUT, read(body))
        .await
        .map_err(late)??;
    let answer = if body.len() <= MAX_INLINE {
        review(&body)
    } else {
        let stopped = |_| {
            (
                StatusCode::SERVICE_UNAVAILABLE,
                "the server is stopping".to_owned(),
            )
        };
        tokio::task::spawn_blocking(move || review(&body))
            .await
            .map_err(stopped)?
    };
    let answer = answer.map_err(|error| {
        (
            StatusCode::BAD_REQUEST,
            format!("not a ConversionReview: {error}"),
        )
    })?;
    if let Some(failure) = &answer.failure {
        tracing::warn!("{failure}");
    }
    Ok(([(header::CONTENT_TYPE, "application/json")], answer.body).into_response())
}

async fn read(mut body: Body) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    loop {
        // The hint is what `Content-Length` still promises, so most large bodies are refused unread.
        if bytes.len() as u64 + body.size_hint().lower().min(MAX_BODY as u64 + 1) > MAX_BODY as u64
        {
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is over {} MiB", MAX_BODY >> 20),
            ));
        }
        let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await else {
            return Ok(bytes);
        };
        let frame = frame.map_err(|error| {
            (
                StatusCode::BAD_REQUEST,
                format!("can't read the body: {error}"),
            )
        })?;
        bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
    }
}
