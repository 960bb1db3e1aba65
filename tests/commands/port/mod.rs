//! `port`, with kube-derive itself as the oracle.

mod files;
mod oracle;
mod random;
mod setup;
mod support;
