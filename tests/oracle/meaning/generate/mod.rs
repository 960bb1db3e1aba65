//! Makes a case from a seed, by pairing containers, presences, serde's forms and markers.
//!
//! Types are built from the inside out, so each choice can see what its content allows: a `Default`
//! for `optional`, an object for `flatten`. That keeps nearly every program valid. Cases are small,
//! since a disagreement is shown as it is found.

mod case;
mod enums;
mod generator;
mod moves;
mod names;
mod presence;
mod spoke;
mod structs;
mod types;

pub use case::{Case, Home};
