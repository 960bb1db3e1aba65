//! `#[serde(flatten)]`.
//!
//! A flattened field leaves no node of its own, so `spread` moves its fields, rules and constraints
//! up into the object that holds it. First, `narrow` restates each marker that would bind the
//! neighbours there, and `optional` makes an `Option` all there or not at all. `neighbours` warns of
//! flattened fields that serde itself mixes up.

mod narrow;
pub mod neighbours;
mod optional;
mod spread;

pub use self::optional::check_keyless;
pub use self::spread::{Company, flatten, spread};
