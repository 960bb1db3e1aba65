//! The target of every event and span.

/// The path by which users know this crate, and so what they put in `RUST_LOG`. Left to itself,
/// `tracing` would take the crate's own name.
pub(crate) const LOG_TARGET: &str = "crdsmith::controller";

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;

    use crate::support::contain;

    #[test]
    fn a_filter_on_the_users_path_lets_events_through() {
        let file = NamedTempFile::new().unwrap();
        let subscriber = tracing_subscriber::fmt()
            .with_env_filter("crdsmith::controller=debug")
            .with_writer(file.reopen().unwrap())
            .with_ansi(false)
            .finish();

        tracing::subscriber::with_default(subscriber, || contain("a hook", || panic!("oops")));

        let logged = fs::read_to_string(file.path()).unwrap();
        let expected = "ERROR crdsmith::controller: a hook panicked: oops\n";
        assert!(logged.ends_with(expected), "{logged}");
    }
}
