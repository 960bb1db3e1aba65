//! The target of every event.

/// The path by which users know this crate, and so what they put in `RUST_LOG`. Left to itself,
/// `tracing` would take the crate's own name.
pub(crate) const LOG_TARGET: &str = "crdsmith::webhook";

#[cfg(test)]
mod tests {
    use std::fs;

    use axum::body::Body;
    use axum::http::Request;
    use tempfile::NamedTempFile;
    use tower::ServiceExt;

    use crate::handler::handler;

    #[tokio::test]
    async fn a_filter_on_the_users_path_lets_events_through() {
        let file = NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt()
            .with_env_filter("crdsmith::webhook=debug")
            .with_writer(file.reopen().unwrap())
            .with_ansi(false)
            .finish();
        let _logging = tracing::subscriber::set_default(subscriber);

        let request = Request::post("/").body(Body::empty()).unwrap();
        handler::<()>().oneshot(request).await.unwrap();

        let logged = fs::read_to_string(file.path()).unwrap();
        let expected = "WARN crdsmith::webhook: refused a request";
        assert!(logged.contains(expected), "{logged}");
    }
}
