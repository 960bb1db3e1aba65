//! The HTTP side of one hook.
//!
//! A handler that fails, panics or takes too long gives a refusal that says so. Only a request that
//! is no review, or that comes too early, gets an error status, for the failure policy to judge.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::Uri;
use axum::routing::{MethodRouter, post};
use crdsmith_schema::admission::Hook;
use futures::FutureExt;
use serde::de::IgnoredAny;
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::answer::Answer;
use super::call::{Call, Setting};
use super::review::{Review, Subject};
use crate::exchange::{Endpoint, Limits, Refusal};
use crate::log::LOG_TARGET;

const KIND: &str = "an AdmissionReview";
/// An update holds two objects, each of up to 1.5 MiB when stored, and JSON may spell those longer.
static LIMITS: Limits = Limits::new(16 << 20);
/// The share of the server's patience that a handler gets. The rest is for the refusal to arrive.
const SHARE: f64 = 0.9;

/// One hook, ready to answer.
pub struct Route {
    /// The name of the webhook configuration that calls it.
    pub(crate) configuration: String,
    setting: Setting,
    call: Box<dyn Call>,
}

impl Route {
    pub(super) fn new(configuration: String, setting: Setting, call: Box<dyn Call>) -> Self {
        Self {
            configuration,
            setting,
            call,
        }
    }

    pub(crate) fn hook(&self) -> &'static Hook {
        self.setting.hook
    }

    /// The JSON that answers the review in `body`, however long that takes.
    ///
    /// # Errors
    ///
    /// When `body` is no review.
    pub async fn review(&self, body: &str) -> serde_json::Result<Vec<u8>> {
        let (subject, answer) = self.call.call(body, &self.setting).await?;
        Ok(match answer {
            Ok(answer) => answer.write(self.hook(), &subject),
            Err(failure) => self.fail(&subject, format!("failed: {failure}")),
        })
    }

    pub(crate) fn into_service(self) -> MethodRouter {
        let endpoint = Arc::new(Endpoint::new(&self.hook().path()));
        let route = Arc::new(self);
        post(async move |request: Request| endpoint.respond(route.answer(request)).await)
    }

    async fn answer(self: Arc<Self>, request: Request) -> Result<Vec<u8>, Refusal> {
        let allowance = patience(request.uri(), self.hook()).mul_f64(SHARE);
        let deadline = Instant::now() + allowance;
        let came_early = self.setting.gate.clone().now_or_never().is_none();
        let received = LIMITS.read(request.into_body()).await?;
        let body = String::from_utf8(received.bytes).map_err(Refusal::not(KIND))?;
        let body = Arc::new(body);

        // On a thread of its own, a handler that panics or blocks takes nothing else along, even in
        // a pod with one worker.
        let abandoned = CancellationToken::new();
        let _abandon = abandoned.clone().drop_guard();
        let reviewing = spawn_blocking({
            let route = self.clone();
            let body = body.clone();
            move || Handle::current().block_on(abandoned.run_until_cancelled(route.review(&body)))
        });
        let fault = match timeout_at(deadline, reviewing).await {
            Ok(Ok(answer)) => return answer.ok_or(Refusal::Stopping)?.map_err(Refusal::not(KIND)),
            Ok(Err(lost)) => match lost.try_into_panic() {
                Ok(panic) => format!("panicked: {}", crdsmith_net::panic_text(&*panic)),
                Err(_) => return Err(Refusal::Stopping),
            },
            // The wait for the caches took some of its time, or all.
            Err(_) if came_early => return Err(Refusal::Starting),
            Err(_) => format!("timed out after {allowance:?}"),
        };
        let review = Review::<IgnoredAny>::read(&body).map_err(Refusal::not(KIND))?;
        Ok(self.fail(&review.subject, fault))
    }

    fn fail(&self, subject: &Subject, what: String) -> Vec<u8> {
        let hook = self.hook();
        tracing::error!(target: LOG_TARGET, object = subject.name, "{} {what}", hook.name());
        Answer::Failed(what).write(hook, subject)
    }
}

/// How long the server will wait. It says so in the query, since its configuration may have been
/// edited.
fn patience(uri: &Uri, hook: &Hook) -> Duration {
    let stated = uri.query().and_then(|query| {
        let seconds = query.strip_prefix("timeout=")?.strip_suffix('s')?;
        seconds.parse::<u8>().ok()
    });
    Duration::from_secs(stated.unwrap_or(hook.timeout_seconds).into())
}
