//! What the evaluator borrows from its caller.

/// The check that rules share with a schema's `format`.
#[derive(Clone, Copy)]
pub struct Host {
    /// Whether `text` is valid in an OpenAPI format, such as `uuid`.
    pub has_format: fn(format: &str, text: &str) -> bool,
}
