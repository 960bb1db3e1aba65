//! The operator's binary on a real control plane, installed from `config/` and with no rights but its generated roles.

mod admission;
mod cleanup;
mod cluster;
mod failover;
mod metrics;
mod network;
mod odd;
#[cfg(feature = "s3")]
mod s3;
mod scheduling;
mod store;
mod uninstall;
