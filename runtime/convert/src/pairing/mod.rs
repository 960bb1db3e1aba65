//! What in a spoke goes with what in its hub.
//!
//! The compile-time checks and the plan both ask here, so they can't disagree. [`relation`] takes
//! one step into two types. Where both are under `#[custom_resource]` it gives an [`ItemPair`],
//! which pairs their variants, and whose [`FieldLists`] pair their fields. All go by Rust names.
//! A field's [`Role`] may give it a `path` into the hub's structs, and `claims` asks the other way:
//! what accounts for a field of the hub's. A `bridge` pairs a list with what is none. Nothing is
//! judged here: that is for `verdicts`.

mod bridge;
mod claims;
mod items;
mod lookup;
mod path;
mod relation;
mod role;

pub(crate) use self::bridge::{Bridge, FirstOf, KeyedBy, Unkeyed};
pub(crate) use self::claims::{Claim, Wanted};
pub(crate) use self::items::{FieldLists, ItemPair};
pub(crate) use self::lookup::{
    HubOnly, as_struct, field_named, hub_of, is_newtype, last_name, variant_named, variants, within,
};
pub(crate) use self::path::{
    Reached, Scope, Target, below, is_always_set, is_required, may_be_none,
};
pub(crate) use self::relation::{Relation, relation};
pub(crate) use self::role::{HubPaths, Role};
