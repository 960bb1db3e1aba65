//! What a user's code said when it panicked, for the Event or the answer that reports that.

use std::any::Any;

/// The message of a caught panic.
#[must_use]
pub fn panic_text(panic: &(dyn Any + Send)) -> &str {
    if let Some(text) = panic.downcast_ref::<String>() {
        return text;
    }
    panic.downcast_ref().copied().unwrap_or("no message")
}
