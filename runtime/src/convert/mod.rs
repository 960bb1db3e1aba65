//! Conversion between the versions of a kind.
//!
//! It works on JSON, since server-side apply sends objects that no Rust type would decode. [`build`] compares a spoke's
//! shape with its hub's once, giving a [`plan`], and [`walk`] follows that for each object.

mod access;
pub mod asserts;
mod audit;
mod build;
mod error;
mod identity;
mod kept;
mod kinds;
mod link;
mod pairing;
mod place;
mod plan;
mod presence;
mod relocate;
mod review;
mod tagging;
mod verdicts;
#[cfg(feature = "testing")]
mod version;
mod walk;
pub mod with;

pub(crate) use audit::audit;
pub use error::ConversionError;
#[cfg(feature = "testing")]
pub(crate) use identity::same;
pub use kinds::{CRDSMITH_LINKS, crd_names};
pub use link::Link;
pub use plan::Side;
pub use relocate::{Part, Relocation};
pub use review::{Answer, review};
#[cfg(feature = "testing")]
pub(crate) use version::Version;
