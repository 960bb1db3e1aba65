//! A module for each command, with its `Args` and its `run`.
//!
//! None imports another: what two of them need is in `check` or `io`.

pub mod compat;
pub mod crds;
pub mod docs;
pub mod import;
#[cfg(feature = "cluster")]
pub mod migrate;
pub mod rbac;
pub mod validate;
pub mod webhooks;
