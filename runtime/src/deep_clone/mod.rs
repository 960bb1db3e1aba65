//! Copies that share nothing with their source: the trait, and its impls for other crates' types.

mod definition;
pub mod foreign;
mod kubernetes;
mod standard;

pub use self::definition::DeepClone;
