//! Keeps a pass from taking a cache that has no list yet for an empty one.
//!
//! An informer may be made in the middle of a pass, and a lister's methods can neither wait nor
//! fail. So such a read blocks its thread until the list is in. Where there is no other thread to
//! fetch it, or it doesn't come, the read unwinds the pass, which is run again from its start.

use std::panic::{AssertUnwindSafe, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::task::block_in_place;
use tokio::time::timeout;

use super::feed::Feed;
use crate::error::{Error, Result};
use crate::log::LOG_TARGET;

/// How long a pass waits for a first list before it fails.
const PATIENCE: Duration = Duration::from_secs(10);

tokio::task_local! {
    /// It is set while a pass runs.
    static IN_PASS: ();
}

/// What unwinds a pass that has read this cache too early.
struct TooEarly(Arc<Feed>);

/// Runs a pass, in which every cache that is read has synced. `pass` may be called again.
pub(crate) async fn with_synced_caches<T, F>(mut pass: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    loop {
        // The call is inside the block, as it may read a cache before the first `await`.
        let attempt = IN_PASS.scope((), async { pass().await });
        let TooEarly(feed) = match AssertUnwindSafe(attempt).catch_unwind().await {
            Ok(result) => return result,
            Err(panic) => *panic
                .downcast()
                .unwrap_or_else(|other| resume_unwind(other)),
        };
        if timeout(PATIENCE, feed.synced()).await.is_err() {
            let resource = feed.kind.resource_name();
            return Err(Error::new(format!(
                "the cache of {resource} has not synced"
            )));
        }
    }
}

/// In a pass, returns only if the cache has synced. Elsewhere, and where unwinding would end the
/// process, it warns once if that is not so.
pub(super) fn before_reading(feed: &Arc<Feed>) {
    if feed.has_synced() {
        return;
    }
    let is_in_pass = IN_PASS.try_with(|()| ()).is_ok();
    if is_in_pass && block_until_synced(feed) {
        return;
    }
    if is_in_pass && cfg!(panic = "unwind") {
        resume_unwind(Box::new(TooEarly(feed.clone())));
    }
    if !feed.was_read_early.swap(true, Ordering::Relaxed) {
        tracing::warn!(
            target: LOG_TARGET,
            "the cache of {} was read before it had synced; call `wait_for_sync` first",
            feed.kind.resource_name()
        );
    }
}

fn block_until_synced(feed: &Feed) -> bool {
    let runtime = Handle::current();
    let wait = || runtime.block_on(timeout(PATIENCE, feed.synced())).is_ok();
    runtime.runtime_flavor() == RuntimeFlavor::MultiThread && block_in_place(wait)
}
