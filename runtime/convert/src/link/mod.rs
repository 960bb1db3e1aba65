//! Converts whole objects between the versions that are linked into this program.
//!
//! The macro makes a [`Link`] for each spoke's root, and the linker collects them. A route from any
//! version to any other is at most two [`Hop`]s: up to the hub, and down from it.

mod needs;
mod registry;
mod roots;
mod route;

pub(crate) use self::needs::need_along;
pub use self::registry::crd_names;
pub(crate) use self::registry::links;
pub use self::roots::Link;
pub(crate) use self::route::{Hop, convert_to, route};
