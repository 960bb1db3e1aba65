//! Keeps RoleBindings in the namespaces that a template selects.
//!
//! `api` declares the kinds. `decide` works out what should happen, in pure functions. `operator`
//! watches the cluster, asks `decide`, and sends the requests.

pub mod api;
mod decide;
mod name;
mod operator;

pub use operator::{Args, run};

// The generators write this crate's `config/` and `docs/` beside its `Cargo.toml`.
crdsmith::output_root!();
