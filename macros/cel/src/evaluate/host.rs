//! What the evaluator borrows from its caller.

use std::sync::Arc;

use regex::Regex;

/// The checks that rules share with a schema's `pattern` and `format`.
#[derive(Clone, Copy)]
pub struct Host {
    /// Compiles a pattern in Go's syntax, or says why it can't. It is called for each match, so it
    /// should keep a cache.
    pub regex: fn(pattern: &str) -> Result<Arc<Regex>, String>,
    /// Whether `text` is valid in an OpenAPI format, such as `uuid`.
    pub has_format: fn(format: &str, text: &str) -> bool,
}
