//! The webhook: it converts every linked kind that has `convert` markers, and serves the
//! [`admission`] hooks that it is given.
//!
//! [`serve`] is the one call that most programs need. [`Server`] also tells its address and when it
//! is ready, and [`handler`] mounts in an axum router of your own. Run it on every replica, leader
//! or not. Everything here logs under the target `crdsmith::webhook`.
//!
//! Unless certificates come from a folder, it needs `get`, `create` and `update` on its Secret.
//! Unless they come from a folder and there is no URL, it needs `list`, `watch` and `patch` on the
//! CRDs that [`crd_names`] gives, and on its hooks' configurations.

pub mod admission;
mod callers;
mod certificates;
mod error;
mod exchange;
mod handler;
mod keeper;
mod log;
mod metrics;
mod names;
mod options;
mod server;
mod tls;

pub use self::error::Error;
pub use self::handler::handler;
pub use self::metrics::register_metrics;
pub use self::names::crd_names;
pub use self::options::Options;
pub use self::server::{Readiness, Server, serve};
