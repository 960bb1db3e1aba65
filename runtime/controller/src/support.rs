//! Small things that several parts of the runtime share.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Locks `mutex`. Users' code never runs halfway through a change to what it guards, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls a user's function, and logs its panic rather than lose the watch or the worker that called it.
pub(crate) fn contain<T>(what: &str, call: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(call))
        .map_err(|panic| tracing::error!("{what} panicked: {}", panic_text(&*panic)))
        .ok()
}

pub(crate) fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}

/// Cuts `text` to at most `limit` bytes, and shows that it did.
pub(crate) fn shorten(mut text: String, limit: usize) -> String {
    const MARK: &str = "...";
    if text.len() > limit {
        text.truncate(text.floor_char_boundary(limit - MARK.len()));
        text.push_str(MARK);
    }
    text
}

/// A delay that doubles with each failure in a row.
#[derive(Clone, Copy)]
pub(crate) struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

impl Backoff {
    /// The delay after a failure that `earlier` others came before.
    pub fn delay(self, earlier: u32) -> Duration {
        self.first
            .saturating_mul(2u32.saturating_pow(earlier))
            .min(self.longest)
    }
}
