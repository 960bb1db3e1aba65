//! Conversion between the versions of a kind.
//!
//! It works on JSON, since server-side apply sends objects that no Rust type would decode. [`build`] compares a spoke's
//! shape with its hub's once, giving a [`plan`], and [`walk`] follows that for each object.
#![allow(missing_docs)]

mod access;
pub mod asserts;
mod audit;
mod build;
pub mod crd;
mod error;
mod identity;
mod kept;
mod kinds;
mod link;
mod pairing;
mod place;
mod plan;
mod relocate;
mod review;
mod tagging;
#[cfg(feature = "testing")]
pub mod testing;
mod verdicts;
#[cfg(feature = "testing")]
mod version;
mod walk;
pub mod with;

pub use crdsmith_schema::with::Side;
pub use error::ConversionError;
pub use kinds::{CRDSMITH_LINKS, crd_names};
pub use link::Link;
pub use relocate::{Part, Relocation};
pub use review::{Answer, review};
