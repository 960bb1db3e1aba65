//! The webhook's error. Once it runs, it logs its troubles and tries again instead.

use std::net::SocketAddr;

/// Why the webhook could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address is taken or not allowed.
    #[error("the webhook can't listen on {addr}: {cause}")]
    Listen {
        /// The address that was asked for.
        addr: SocketAddr,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The API server would refuse the URL.
    #[error("the webhook's URL `{url}` {fault}")]
    Url {
        /// The URL that was given.
        url: String,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// The certificates can't be read or made. The text names the file or the cause.
    #[error("the webhook has no certificate: {0}")]
    Certificate(String),
    /// An admission hook has no handler, or two. The text names it and its place.
    #[error("{0}")]
    Hook(String),
}
