//! The value of an absent field, for all who need it.
//!
//! `values` writes the expressions, which the decoder and `new` use as they are. `fills` wraps them
//! in functions for the shape, since only the user's own code can run a `Default`. `derived` makes
//! `Default` of them, and `computed` the markers that serde's keys amount to. All come of the field's
//! one presence, so they can't disagree.

mod computed;
mod derived;
mod fills;
mod values;

pub use self::computed::{for_the_schema_alone, needed_by_serdes, serdes_marker};
pub use self::derived::{default_impl, replaces_derive};
pub use self::fills::{fill, rust_default};
pub use self::values::{
    checked_default, lit, needed_by_own, of_container, of_content, of_function, of_marker,
    own_json, when_absent,
};
