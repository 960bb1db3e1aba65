//! Puts an operator together, and runs it.
//!
//! The `builder` gathers its parts, and `lifecycle` starts and stops them in order. Every replica
//! runs the `webhook` with its `admission` hooks, the caches and the `http` endpoints. The one that holds the `lease`, by its
//! `record`, also runs the controllers and most other `tasks`.

#[cfg(feature = "webhook")]
mod admission;
mod builder;
mod home;
mod http;
mod lease;
mod lifecycle;
mod options;
mod own_flags;
mod process;
mod record;
mod tasks;
#[cfg(feature = "webhook")]
mod webhook;

pub use self::builder::Manager;
pub use self::options::{LogEncoding, Options};
