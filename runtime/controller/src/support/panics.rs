//! Runs users' code so that its panic doesn't take the caller along.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crdsmith_net::panic_text;
use futures::FutureExt;

use crate::error::Result;
use crate::log::LOG_TARGET;

/// Why supervised work gave no result of its own.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Interrupted {
    #[error("panicked: {0}")]
    Panicked(String),
    #[error("timed out after {0:?}")]
    TimedOut(Duration),
}

/// Calls a user's function, and logs its panic rather than lose the watch or the worker that
/// called it.
pub(crate) fn contain<T>(what: &str, call: impl FnOnce() -> T) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(value) => Some(value),
        Err(panic) => {
            tracing::error!(target: LOG_TARGET, "{what} panicked: {}", panic_text(&*panic));
            None
        }
    }
}

/// Turns a panic in `work`, or its running past `timeout`, into an [`Interrupted`] error.
pub(crate) async fn supervise<T>(
    timeout: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match tokio::time::timeout(timeout, AssertUnwindSafe(work).catch_unwind()).await {
        Ok(Ok(result)) => result,
        Ok(Err(panic)) => Err(Interrupted::Panicked(panic_text(&*panic).into()).into()),
        Err(_) => Err(Interrupted::TimedOut(timeout).into()),
    }
}
