//! Admission hooks, as their markers declare them.
//!
//! The generator, the webhook and the test harness must agree on each one's name, route and rule.
//! So a `hook` is data, and all three derive those from it here. Its `target` is the kind that it
//! is asked about, and an operator's hooks make up its `configuration`.

mod configuration;
mod declared;
mod hook;
mod target;

pub use self::configuration::{Address, NAMESPACE_LABEL, configurations};
pub use self::declared::{DeclaredDefaulter, DeclaredValidator};
pub use self::hook::{Condition, Hook, Phase, Requirement, hooks};
pub use self::target::Target;
