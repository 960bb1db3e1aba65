//! What the manager takes from its process: signals, logging, a TLS provider, an identity and a
//! namespace.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::{env, fs};

use kube::runtime::events::Reporter;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

use super::options::LogEncoding;

/// Where a pod's service account has the name of its namespace.
const NAMESPACE_FILE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

/// Logs to standard error at the level in `RUST_LOG`, or `info`, unless the program has its own
/// subscriber.
pub(super) fn init_tracing(encoding: LogEncoding) {
    let filter = EnvFilter::builder()
        .with_default_directive(LevelFilter::INFO.into())
        .from_env_lossy();
    let builder = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr);
    let _ = match encoding {
        LogEncoding::Text => builder.with_ansi(io::stderr().is_terminal()).try_init(),
        LogEncoding::Json => builder
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .try_init(),
    };
}

/// The namespace of the pod that this runs in, if any.
pub(super) fn pod_namespace() -> Option<String> {
    let named = env::var("POD_NAMESPACE")
        .ok()
        .filter(|name| !name.is_empty());
    let name = named.or_else(|| fs::read_to_string(NAMESPACE_FILE).ok())?;
    Some(name.trim().to_owned())
}

/// Makes ring the provider, unless the program has chosen. rustls panics when a dependency has
/// enabled its other provider too and nobody has.
pub(super) fn init_rustls() {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but it is what kube uses here"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// The host's name, which in a cluster is the pod's, and a random part that tells one run from the
/// next.
pub(super) fn identity(operator: &str) -> String {
    let host = Reporter::from(operator).instance;
    let host = host.as_deref().unwrap_or(operator);
    let random = RandomState::new().hash_one(std::process::id());
    format!("{host}_{random:016x}")
}

/// Starts to listen for SIGTERM and Ctrl-C, and returns a future that ends at the first of them.
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    use tokio::signal::unix::{SignalKind, signal};
    #[cfg(windows)]
    use tokio::signal::windows::{ctrl_c, ctrl_shutdown};

    #[cfg(unix)]
    let mut interrupt = signal(SignalKind::interrupt())?;
    #[cfg(unix)]
    let mut terminate = signal(SignalKind::terminate())?;

    #[cfg(windows)]
    let mut interrupt = ctrl_c()?;
    #[cfg(windows)]
    let mut terminate = ctrl_shutdown()?;

    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
