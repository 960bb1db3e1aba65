//! A module for each command, with its `Args` and its `run`.
//!
//! None imports another: what two of them need is in `check`, `deploy` or `io`.

pub mod compat;
pub mod crds;
pub mod deploy;
pub mod docs;
pub mod import;
pub mod local;
pub mod migrate;
#[cfg(feature = "cli")]
pub mod port;
pub mod rbac;
#[cfg(feature = "cli")]
pub mod scaffold;
pub mod validate;
pub mod webhooks;
