//! What the manager takes from its process: signals, logging and an identity.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};

use kube::runtime::events::Reporter;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

/// Logs to standard error at the level in `RUST_LOG`, or `info`, unless the program has its own subscriber.
pub(super) fn init_tracing() {
    let filter = EnvFilter::builder()
        .with_default_directive(LevelFilter::INFO.into())
        .from_env_lossy();
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr);
    let _ = logs.with_ansi(io::stderr().is_terminal()).try_init();
}

/// The host's name, which in a cluster is the pod's, and a random part that tells one run from the next.
pub(super) fn identity(operator: &str) -> String {
    let host = Reporter::from(operator)
        .instance
        .unwrap_or_else(|| operator.into());
    format!(
        "{host}_{:016x}",
        RandomState::new().hash_one(std::process::id())
    )
}

/// Starts to listen for SIGTERM and Ctrl-C, and returns a future that ends at the first of them.
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_shutdown()?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
