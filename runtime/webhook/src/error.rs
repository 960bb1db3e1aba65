//! The webhook's error. Once it runs, it logs its troubles and tries again instead.

use std::net::SocketAddr;

/// Why the webhook could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address is taken or not allowed.
    #[error("the conversion webhook can't listen on {addr}: {cause}")]
    Listen {
        /// The address that was asked for.
        addr: SocketAddr,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The API server would refuse the URL.
    #[error("the conversion webhook's URL `{url}` {fault}")]
    Url {
        /// The URL that was given.
        url: String,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// The certificates can't be read or made. The text names the file or the cause.
    #[error("the conversion webhook has no certificate: {0}")]
    Certificate(String),
}
