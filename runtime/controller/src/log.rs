//! The target of every event and span.

/// The path by which users know this crate, and so what they put in `RUST_LOG`. Left to itself,
/// `tracing` would take the crate's own name.
pub(crate) const LOG_TARGET: &str = "crdsmith::controller";

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::NamedTempFile;
    use walkdir::WalkDir;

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

    #[test]
    fn every_event_and_span_names_the_target() {
        let macros = ["error", "warn", "info", "debug", "trace", "event", "span"];
        let mut calls = 0;
        for entry in WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")) {
            let path = entry.unwrap().into_path();
            if path.is_dir() {
                continue;
            }
            let source = fs::read_to_string(&path).unwrap();
            for name in macros {
                for arguments in source.split(&format!("{name}!(")).skip(1) {
                    let has_target = arguments.trim_start().starts_with("target: LOG_TARGET,");
                    assert!(has_target, "{}: {arguments:.80}", path.display());
                    calls += 1;
                }
            }
        }
        assert!(calls > 0);
    }
}
