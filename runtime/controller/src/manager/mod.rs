//! Puts an operator together, and runs it.
//!
//! The `builder` gathers its parts, and `lifecycle` starts and stops them in order. Every replica
//! runs the `webhook`, the caches and the `http` endpoints. The one that holds the `lease` also
//! runs the controllers and the other `tasks`.

mod builder;
mod http;
mod lease;
mod lifecycle;
mod options;
mod process;
mod tasks;
#[cfg(feature = "webhook")]
mod webhook;

pub use self::builder::Manager;
pub use self::options::Options;
