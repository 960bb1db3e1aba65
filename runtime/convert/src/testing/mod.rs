//! Checks for your own tests.
//!
//! [`check_round_trips`] makes random objects from each version's schema, and sees that each comes
//! back unchanged from every other version.

mod difference;
mod round_trip;
mod sample;
mod size;
mod text;
mod version;

pub use self::round_trip::{RoundTripError, check_round_trips};
