//! Values to try a rule on.
//!
//! A rule can tell few values apart: those around the constants that it names, which are its
//! `landmarks`. `scalars` makes those. A `domain` combines them for just the parts that the rule
//! reads, which are its `demand`, and `complete` fills in what else the schema requires.

mod complete;
mod demand;
mod domain;
mod landmarks;
mod scalars;

pub(super) use self::complete::complete;
pub(super) use self::demand::Demand;
pub(super) use self::domain::{Defaults, Domain};
pub(super) use self::landmarks::Landmarks;
pub(super) use self::scalars::{UNPARSED, is_finite, is_plain_text, numbers};
