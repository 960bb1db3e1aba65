//! A span for generated code that lets rustc keep what it has cached of it.
//!
//! A token with the macro's own span changes after any edit above its item, and rustc then checks
//! its whole function again. One with the user's span changes only if the item does.
//!
//! All uses of a variable need the same span, because of the hygiene of `macro_rules!`.

use proc_macro2::Span;

use crate::driver;

/// The span for tokens that are made for what the user wrote at `origin`. rustc lints them as the
/// user's own.
pub fn span(origin: Span) -> Span {
    // clippy would take them for the user's, and `allow` can't lift a lint that they forbid.
    if driver::is_named("clippy-driver") {
        return Span::call_site();
    }
    origin
}
