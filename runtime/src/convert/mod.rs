//! Conversion between the versions of a kind.

mod error;
mod kinds;
mod review;

pub use error::ConversionError;
pub use kinds::{SPOKES, Spoke, crd_names};
pub use review::{Answer, review};
