//! What in a spoke goes with what in its hub.
//!
//! The compile-time checks and the plan both ask here, so they can't disagree. [`relation`] takes
//! one step into two types. Where both are under `#[custom_resource]` it gives an [`ItemPair`],
//! which pairs their variants, and whose [`FieldLists`] pair their fields. All go by Rust names.
//! Nothing is judged here: that is for `verdicts`.

mod items;
mod lookup;
mod relation;

pub(crate) use self::items::{FieldLists, ItemPair};
pub(crate) use self::lookup::{
    HubOnly, field_named, hub_of, is_newtype, last_name, variant_named, variants,
};
pub(crate) use self::relation::{Relation, relation};
