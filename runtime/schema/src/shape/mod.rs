//! The static description of a type: the one source of its schema, its checks and its conversion.
//!
//! Shapes are plain data that `const` code can walk. Expansions write them as literals, and only
//! they and crdsmith's own crates name them, so the layout may change in any release.
//!
//! A [`Shape`] says what the Rust type is, and holds its [`Marker`]s as they were written. A
//! [`View`](view::View) puts the two together, to answer what the schema will say of one value.
//!
//! rustc interprets `const` code, and a call is what costs most there. That is why loops here take
//! slices apart with patterns, and why some small steps have no function of their own.

pub(crate) mod facts;
pub mod follow;
pub(crate) mod foreign;
mod impls;
pub(crate) mod integer;
pub mod lookup;
mod marker;
mod model;
mod parts;
pub mod presence;
#[cfg(test)]
pub(crate) mod samples;
mod site;
pub mod view;

pub use self::marker::{allows, find};
pub use self::model::{
    Body, Field, Fill, Item, Lit, Marker, Payload, Ref, Shape, Tagging, Unsupported, Variant,
    Warning,
};
pub use self::site::Site;

/// A type that has a shape.
#[diagnostic::on_unimplemented(
    note = "add `#[custom_resource]` to `{Self}`, or mark the field `schema_as` or `schemaless`"
)]
pub trait HasShape {
    /// The type's shape.
    const SHAPE: Ref;
    /// Its `Default`, for a generic field that can't ask for that trait.
    const DEFAULT: Option<Fill> = None;
}
